"""A rater's record and standing, in the console and by the API."""

import re
import uuid
from typing import Any

from django.utils import timezone
from rest_framework import serializers
from rest_framework.generics import get_object_or_404

from juryroom.core.wording import say
from raters.models import ExamAttempt, Rater
from raters.pool import people
from studies.enrollment import privacy
from studies.operations.editables import RATER
from studies.review import standing
from studies.work import participants
from studies.work.access import study_or_404
from tenancy.api.base import Input
from tenancy.models import Member, Role
from tenancy.operations.actions import Actions, Done, ReasonInput
from tenancy.organizations.editables import RETENTION

actions = Actions()


class RaterInput(Input):
    name = serializers.CharField(required=False, allow_blank=True)
    email = serializers.CharField(required=False, allow_blank=True)
    paypal = serializers.CharField(required=False, allow_blank=True)
    languages = serializers.ListField(child=serializers.CharField(allow_blank=True), required=False, max_length=50)
    population = serializers.ChoiceField(Rater.Population.values, required=False)
    is_reviewer = serializers.BooleanField(required=False)


class CredentialInput(Input):
    name = serializers.CharField()


class RetentionInput(Input):
    days = serializers.IntegerField()


@actions.add("raters/<slug:rater>/edit/", RaterInput, edits=RATER)
def edit_rater(member: Member, rater: str, **changes: Any) -> Done:
    """Changes the fields that are given."""
    if "languages" in changes:
        changes["languages"] = re.split("[,，、]", ",".join(changes["languages"]))
    people.edit_rater(people.rater_or_404(rater), changes, actor=str(member))
    return Done(say("Saved."))


@actions.add("raters/<slug:rater>/credentials/verify/", CredentialInput)
def verify_credential(member: Member, rater: str, name: str) -> Done:
    """Records that you have checked it."""
    people.verify_credential(people.rater_or_404(rater), name, actor=str(member))
    return Done(say("The credential is on record, as verified by you."))


@actions.add("raters/<slug:rater>/credentials/withdraw/", CredentialInput)
def withdraw_credential(member: Member, rater: str, name: str) -> Done:
    people.withdraw_credential(people.rater_or_404(rater), name, actor=str(member))
    return Done(say("The credential is withdrawn."))


@actions.add("raters/<slug:rater>/erase/")
def erase_rater(member: Member, rater: str) -> Done:
    """Answers with `erased`, which is false while they are still owed money."""
    erased = privacy.ask_for_erasure(people.rater_or_404(rater), timezone.now(), actor=str(member))
    return Done(
        say("{rater} is erased.", rater=rater)
        if erased
        else say("{rater} will be erased once they are paid.", rater=rater),
        {"erased": erased},
    )


@actions.add("pool/retention/", RetentionInput, Role.OWNER, edits=RETENTION)
def set_retention(member: Member, days: int) -> Done:
    """How long an idle rater's contact details are kept."""
    people.keep_contacts_for(member.organization_id, days, actor=str(member))
    return Done(say("Contact details are now erased after {days:,} idle days.", days=days))


@actions.add("studies/<uuid:study_id>/raters/<slug:rater>/pause/", ReasonInput)
def pause_rater(member: Member, study_id: uuid.UUID, rater: str, reason: str) -> Done:
    """The rater reads the reason. Answers with the `decision`."""
    sanction = standing.pause(participants.participant_or_404(study_or_404(study_id), rater), reason, actor=str(member))
    return Done(say("{rater} is paused.", rater=rater), {"decision": sanction.pk})


@actions.add("qualifications/<uuid:qualification_id>/revoke/", ReasonInput)
def revoke_qualification(member: Member, qualification_id: uuid.UUID, reason: str) -> Done:
    """The rater reads the reason. Answers with the `decision`."""
    sanction = standing.revoke_qualification(
        get_object_or_404(ExamAttempt, pk=qualification_id), reason, actor=str(member)
    )
    return Done(
        say("The qualification is revoked. They are examined again before any further task."), {"decision": sanction.pk}
    )


@actions.add("decisions/<uuid:decision_id>/lift/", ReasonInput)
def lift_decision(member: Member, decision_id: uuid.UUID, reason: str) -> Done:
    """Undoes a pause, an exclusion or a revocation, and upholds any open appeal against it."""
    standing.lift(standing.sanction_or_404(decision_id), reason, timezone.now(), actor=str(member))
    return Done(say("The decision is lifted, and what it took is restored."))


@actions.add("decisions/<uuid:decision_id>/refuse-appeal/", ReasonInput)
def refuse_appeal(member: Member, decision_id: uuid.UUID, reason: str) -> Done:
    standing.refuse_appeal(standing.sanction_or_404(decision_id), reason, actor=str(member))
    return Done(say("The appeal is refused."))
