"""Links, the public page and Prolific, in the console and by the API."""

from typing import Any

from django.utils import timezone
from django.utils.translation import gettext as _
from rest_framework import serializers
from typing_extensions import TypedDict

from juryroom.core.errors import Refusal
from raters.models import Rater
from raters.pool.invitations import MAX_AT_ONCE, invitation_url
from studies.enrollment import inviting, prolific, sign_up
from studies.enrollment.lists import read_invitees
from studies.models import Study
from studies.operations.base import study_actions
from studies.operations.editables import PROLIFIC
from tenancy.models import Job, Member
from tenancy.operations.answers import Created, Done
from tenancy.operations.inputs import Input

actions = study_actions()
RATER = "raters/<slug:rater>"


class ProlificInput(Input):
    prolific_study = serializers.CharField(help_text="The study's id on Prolific.")
    token = serializers.CharField(default="", allow_blank=True, help_text="If empty, the stored one is kept.")
    currency = serializers.CharField(help_text="That of the study on Prolific. It must be the protocol's.")

    def get_fields(self) -> dict[str, serializers.Field]:
        # An f-string would translate `who`, and the API is described in English.
        return super().get_fields() | {
            ending: serializers.CharField(default="", allow_blank=True, help_text=f"The code for: {who.english}" + ".")
            for ending, who in prolific.ENDINGS.items()
        }


class ApprovalInput(Input):
    raters = serializers.ListField(child=serializers.CharField(), default=list, help_text="If empty, all who wait.")


class InvitationsInput(Input):
    count = serializers.IntegerField(default=None, min_value=1, max_value=MAX_AT_ONCE)
    names = serializers.ListField(
        child=serializers.CharField(),
        default=list,
        max_length=MAX_AT_ONCE,
        help_text="Names, addresses, or `Name <address>`.",
    )
    raters = serializers.ListField(
        child=serializers.CharField(), default=list, max_length=MAX_AT_ONCE, help_text="Pseudonyms from the pool."
    )
    file = serializers.FileField(default=None, help_text="A list with the column `email` or `name`.")
    encoding = serializers.CharField(default="", allow_blank=True, help_text="Of the file, such as cp1252.")
    population = serializers.ChoiceField(Rater.Population.values, default="", help_text="Else the protocol's.")
    group = serializers.CharField(default="", allow_blank=True, max_length=100)
    send = serializers.BooleanField(default=True, help_text="False keeps the links from being mailed.")


class Invitations(TypedDict):
    urls: list[str | None]
    raters: list[str]  # The pseudonym behind each link.
    mailed: int
    notes: list[str]


class Link(TypedDict):
    url: str | None


@actions.post("invitations/", "invitations", InvitationsInput)
def invite_raters(
    member: Member, study: Study, population: str, group: str, send: bool, **who: Any
) -> Created[Invitations]:
    """Makes one link for each new rater. With a mail server, those with an address are sent theirs."""
    people = read_invitees(**who)
    if who["count"] and len(people) != who["count"]:
        raise Refusal("Give either `count`, or the people.")
    invited = inviting.invite(study, people, population, group, send=send, actor=str(member))
    urls = [invitation_url(invitation) for invitation in invited.invitations]
    raters = [str(invitation.rater) for invitation in invited.invitations]
    return Created(Invitations(urls=urls, raters=raters, mailed=invited.mailed, notes=invited.notes))


@actions.add(f"{RATER}/revoke/")
def revoke_link(member: Member, study: Study, rater: str) -> Done:
    """The link stops working. Their answers and pay stay."""
    inviting.revoke(study, rater, timezone.now(), actor=str(member))
    return Done(_("The link of {rater} no longer works.").format(rater=rater))


@actions.add(f"{RATER}/reissue/")
def reissue_link(member: Member, study: Study, rater: str) -> Done[Link]:
    """Answers with `url`. The old link stops working."""
    invitation = inviting.reissue(study, rater, actor=str(member))
    return Done(
        _("{rater} has a new link, and the old one no longer works.").format(rater=rater),
        {"url": invitation_url(invitation)},
    )


@actions.add(f"{RATER}/approve/")
def approve_sign_up(member: Member, study: Study, rater: str) -> Done:
    sign_up.decide(study, rater, timezone.now(), admit=True, actor=str(member))
    return Done(_("{rater} is admitted.").format(rater=rater))


@actions.add(f"{RATER}/decline/")
def decline_sign_up(member: Member, study: Study, rater: str) -> Done:
    sign_up.decide(study, rater, timezone.now(), admit=False, actor=str(member))
    return Done(_("{rater} is declined.").format(rater=rater))


@actions.add("sign-up/open/")
def open_sign_up(member: Member, study: Study) -> Done[Link]:
    """Answers with the public page's `url`."""
    sign_up.open_page(study, actor=str(member))
    return Done(_("Anyone with the public page’s address can now sign up."), {"url": sign_up.page_url(study)})


@actions.add("sign-up/close/")
def close_sign_up(member: Member, study: Study) -> Done:
    """Its address is gone for good."""
    sign_up.close_page(study, actor=str(member))
    return Done(_("The public page is closed. Those who signed up keep their links."))


@actions.add("prolific/connect/", ProlificInput, edits=PROLIFIC)
def connect_prolific(
    member: Member, study: Study, prolific_study: str, token: str, currency: str, **codes: str
) -> Done:
    """Checks the token and the codes with Prolific."""
    prolific.connect(study, prolific_study, token, currency, codes, actor=str(member))
    return Done(_("The study is connected. Give Prolific its entry address as the study’s URL."))


@actions.add("prolific/sync/")
def sync_prolific(member: Member, study: Study) -> Job:
    """Reads each submission's status. Those who returned theirs, or timed out, give their task back."""
    return prolific.request_job(study, "sync", actor=str(member))


@actions.add("prolific/approve/", ApprovalInput)
def approve_on_prolific(member: Member, study: Study, raters: list[str]) -> Job:
    """Approves those who wait for review and have answered anything, but never twice for the same work."""
    return prolific.request_job(study, "approve", raters, actor=str(member))


@actions.add("prolific/pay/")
def pay_on_prolific(member: Member, study: Study) -> Job:
    """Pays as a bonus whatever raters have earned beyond the reward."""
    return prolific.request_job(study, "pay", actor=str(member))
