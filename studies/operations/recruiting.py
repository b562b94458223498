"""Links, the public page and Prolific, in the console and by the API."""

import uuid

from django.utils import timezone
from rest_framework import serializers

from juryroom.core.wording import say
from raters.pool.invitations import invitation_url
from studies.enrollment import inviting, prolific, sign_up
from studies.operations.editables import PROLIFIC
from studies.work.access import study_or_404
from tenancy.api.base import Input
from tenancy.models import Job, Member
from tenancy.operations.actions import Actions, Done

actions = Actions()
STUDY = "studies/<uuid:study_id>"
RATER = f"{STUDY}/raters/<slug:rater>"


class ProlificInput(Input):
    prolific_study = serializers.CharField(help_text="The study's id on Prolific.")
    token = serializers.CharField(default="", allow_blank=True, help_text="If empty, the stored one is kept.")
    currency = serializers.CharField(help_text="That of the study on Prolific. It must be the protocol's.")

    def get_fields(self) -> dict[str, serializers.Field]:
        # An f-string would translate `who`, and the API is described in English.
        return super().get_fields() | {
            ending: serializers.CharField(default="", allow_blank=True, help_text="The code for: " + who + ".")
            for ending, who in prolific.ENDINGS.items()
        }


class ApprovalInput(Input):
    raters = serializers.ListField(child=serializers.CharField(), default=list, help_text="If empty, all who wait.")


@actions.add(f"{RATER}/revoke/")
def revoke_link(member: Member, study_id: uuid.UUID, rater: str) -> Done:
    """The link stops working. Their answers and pay stay."""
    inviting.revoke(study_or_404(study_id), rater, timezone.now(), actor=str(member))
    return Done(say("The link of {rater} no longer works.", rater=rater))


@actions.add(f"{RATER}/reissue/")
def reissue_link(member: Member, study_id: uuid.UUID, rater: str) -> Done:
    """Answers with `url`. The old link stops working."""
    invitation = inviting.reissue(study_or_404(study_id), rater, actor=str(member))
    return Done(
        say("{rater} has a new link, and the old one no longer works.", rater=rater),
        {"url": invitation_url(invitation)},
    )


@actions.add(f"{RATER}/approve/")
def approve_sign_up(member: Member, study_id: uuid.UUID, rater: str) -> Done:
    sign_up.decide(study_or_404(study_id), rater, timezone.now(), admit=True, actor=str(member))
    return Done(say("{rater} is admitted.", rater=rater))


@actions.add(f"{RATER}/decline/")
def decline_sign_up(member: Member, study_id: uuid.UUID, rater: str) -> Done:
    sign_up.decide(study_or_404(study_id), rater, timezone.now(), admit=False, actor=str(member))
    return Done(say("{rater} is declined.", rater=rater))


@actions.add(f"{STUDY}/sign-up/open/")
def open_sign_up(member: Member, study_id: uuid.UUID) -> Done:
    """Answers with the public page's `url`."""
    sign_up.open_page(study := study_or_404(study_id), actor=str(member))
    return Done(say("Anyone with the public page’s address can now sign up."), {"url": sign_up.page_url(study)})


@actions.add(f"{STUDY}/sign-up/close/")
def close_sign_up(member: Member, study_id: uuid.UUID) -> Done:
    """Its address is gone for good."""
    sign_up.close_page(study_or_404(study_id), actor=str(member))
    return Done(say("The public page is closed. Those who signed up keep their links."))


@actions.add(f"{STUDY}/prolific/connect/", ProlificInput, edits=PROLIFIC)
def connect_prolific(
    member: Member, study_id: uuid.UUID, prolific_study: str, token: str, currency: str, **codes: str
) -> Done:
    """Checks the token and the codes with Prolific."""
    prolific.connect(study_or_404(study_id), prolific_study, token, currency, codes, actor=str(member))
    return Done(say("The study is connected. Give Prolific its entry address as the study’s URL."))


@actions.add(f"{STUDY}/prolific/sync/")
def sync_prolific(member: Member, study_id: uuid.UUID) -> Job:
    """Reads each submission's status. Those who returned theirs, or timed out, give their task back."""
    return prolific.request(study_or_404(study_id), "sync", actor=str(member))


@actions.add(f"{STUDY}/prolific/approve/", ApprovalInput)
def approve_on_prolific(member: Member, study_id: uuid.UUID, raters: list[str]) -> Job:
    """Approves those who wait for review and have answered anything, but never twice for the same work."""
    return prolific.request(study_or_404(study_id), "approve", raters, actor=str(member))


@actions.add(f"{STUDY}/prolific/pay/")
def pay_on_prolific(member: Member, study_id: uuid.UUID) -> Job:
    """Pays as a bonus whatever raters have earned beyond the reward."""
    return prolific.request(study_or_404(study_id), "pay", actor=str(member))
