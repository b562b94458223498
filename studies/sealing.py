"""Who may see what a study has found so far."""

from django.db import transaction
from django.utils import timezone

from studies import assignment
from studies.drafts import changing, locked
from studies.models import Participant, Study
from studies.names import on_record
from studies.people import joining
from tenancy.refusals import Conflict
from tenancy.wording import say

SEALED = say("The study is sealed, so estimates and labels stay hidden until it is closed or unsealed.")
STILL_RATING = say(
    "You are rating in this study, so estimates and labels stay hidden from you until you finish or stop."
)


def seal_on(study: Study, member: str) -> str | None:
    """Why this member gets the sealed view, if they do."""
    return SEALED if study.sealed else STILL_RATING if is_still_rating(study, member) else None


def require_unsealed(study: Study, member: str) -> None:
    if reason := seal_on(study, member):
        raise Conflict(reason)


def require_done_rating(study: Study, member: str) -> None:
    """For views that name no system, but show what other raters said."""
    if is_still_rating(study, member):
        raise Conflict(STILL_RATING)


def is_still_rating(study: Study, member: str) -> bool:
    """Someone who is paused, or has failed, may yet come back."""
    own = Participant.objects.filter(study=study, member=member).exclude(stage=Participant.Stage.FINISHED)
    return study.is_running and any(map(assignment.work_remains, own.select_related("study", "rater")))


@transaction.atomic
def stop_rating(study: Study, member: str) -> None:
    for participant in Participant.objects.filter(study=study, member=member):
        joining.leave(participant, timezone.now())


@transaction.atomic
def unseal(study: Study, reason: str, *, actor: str) -> Study:
    reason = on_record(study, reason, "reason")
    if (study := locked(study)).is_draft:
        raise Conflict(say("A draft has nothing to unseal. Edit `analysis.sealed` in its protocol."))
    if study.sealed:
        with changing(study, "study.unseal", actor=actor, reason=reason) as study:
            study.sealed, study.unsealed_at, study.unsealing_reason = False, timezone.now(), reason
    return study
