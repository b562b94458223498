"""The two ways to see a sealed study's results: unsealing it, or ending one's own rating in it."""

from django.db import transaction
from django.utils import timezone

from juryroom.core.errors import Conflict
from juryroom.core.messages import Message
from studies.enrollment import joining
from studies.enrollment.names import scrub_for_record
from studies.models import Participant, Study
from studies.work.locking import change_study, lock_study


@transaction.atomic
def stop_rating(study: Study, member: str) -> None:
    for participant in Participant.objects.filter(study=study, member=member):
        joining.leave(participant, timezone.now())


@transaction.atomic
def unseal(study: Study, reason: str, *, actor: str) -> Study:
    reason = scrub_for_record(study, reason, "reason")
    if (study := lock_study(study)).is_draft:
        raise Conflict(Message("A draft has nothing to unseal. Edit `analysis.sealed` in its protocol."))
    if study.sealed:
        with change_study(study, "study.unseal", actor=actor, reason=reason) as study:
            study.sealed, study.unsealed_at, study.unsealing_reason = False, timezone.now(), reason
    return study
