"""A rater's standing in studies, and the export and erasure of what they did there."""

import uuid
from typing import Annotated

from django.http import HttpResponseBase
from django.utils import timezone
from django.utils.translation import gettext as _
from rest_framework.generics import get_object_or_404
from typing_extensions import TypedDict

from raters.models import ExamAttempt
from raters.pool import people
from studies.enrollment import own_data, privacy
from studies.models import Study
from studies.review import standing
from studies.work import participants
from studies.work.access import study_or_404
from tenancy.models import Member, Role
from tenancy.operations.actions import Actions, Button
from tenancy.operations.answers import Done
from tenancy.operations.inputs import ReasonInput

actions = Actions(study_id=study_or_404)


class Erasure(TypedDict):
    erased: bool


class DecisionMade(TypedDict):
    decision: uuid.UUID


@actions.get("raters/<slug:rater>/data/", "rater-data", role=Role.MANAGER, button=Button("rater-data"))
def download_rater_data(member: Member, rater: str) -> Annotated[HttpResponseBase, "application/json"]:
    """The file that the rater can download themselves, less their demographics."""
    return own_data.download(people.rater_or_404(rater), actor=str(member))


@actions.add("raters/<slug:rater>/erase/")
def erase_rater(member: Member, rater: str) -> Done[Erasure]:
    """Answers with `erased`, which is false while they are still owed money."""
    erased = privacy.ask_for_erasure(people.rater_or_404(rater), timezone.now(), actor=str(member))
    return Done(
        _("{rater} is erased.").format(rater=rater)
        if erased
        else _("{rater} will be erased once they are paid.").format(rater=rater),
        {"erased": erased},
    )


@actions.add("studies/<uuid:study_id>/raters/<slug:rater>/pause/", ReasonInput)
def pause_rater(member: Member, study: Study, rater: str, reason: str) -> Done[DecisionMade]:
    """The rater reads the reason. Answers with the `decision`."""
    sanction = standing.pause(participants.participant_or_404(study, rater), reason, actor=str(member))
    return Done(_("{rater} is paused.").format(rater=rater), {"decision": sanction.pk})


@actions.add("qualifications/<uuid:qualification_id>/revoke/", ReasonInput)
def revoke_qualification(member: Member, qualification_id: uuid.UUID, reason: str) -> Done[DecisionMade]:
    """The rater reads the reason. Answers with the `decision`."""
    sanction = standing.revoke_qualification(
        get_object_or_404(ExamAttempt, pk=qualification_id), reason, actor=str(member)
    )
    return Done(
        _("Their pass is revoked. They take the exam again before any further task."), {"decision": sanction.pk}
    )


@actions.add("decisions/<uuid:decision_id>/lift/", ReasonInput)
def lift_decision(member: Member, decision_id: uuid.UUID, reason: str) -> Done:
    """Undoes a pause, an exclusion or a revocation, and upholds any open appeal against it."""
    standing.lift(standing.sanction_or_404(decision_id), reason, timezone.now(), actor=str(member))
    return Done(_("The decision is lifted, and the rater has back what it took."))


@actions.add("decisions/<uuid:decision_id>/refuse-appeal/", ReasonInput)
def refuse_appeal(member: Member, decision_id: uuid.UUID, reason: str) -> Done:
    standing.refuse_appeal(standing.sanction_or_404(decision_id), reason, actor=str(member))
    return Done(_("The appeal is refused."))
