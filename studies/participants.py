"""Finding and locking a rater's place in a study, and putting down the task that they hold."""

from django.http import Http404

from raters import pool
from raters.models import Invitation
from studies import assignment
from studies.models import Participant, Study, Task


def find_participant(invitation: Invitation) -> Participant | None:
    return Participant.objects.select_related("study").filter(invitation=invitation).first()


def participant_or_404(study: Study, pseudonym: str) -> Participant:
    found = Participant.objects.select_related("study", "rater").filter(study=study, rater=pool.rater_or_404(pseudonym))
    if participant := found.first():
        return participant
    raise Http404("That rater has not joined this study.")


def lock(participant: Participant) -> Participant:
    """A fresh copy, under the rater's lock. Take it before the study's, and several in the order of the raters' ids."""
    rater = pool.locked(participant.rater_id)
    fresh = Participant.objects.select_related("study", "invitation", "qualification").get(pk=participant.pk)
    fresh.rater = fresh.invitation.rater = rater
    return fresh


def open_task(participant: Participant) -> Task | None:
    """The rater's one open task, which may belong to another study."""
    return Task.objects.filter(rater_id=participant.rater_id, state=Task.State.OPEN).first()


def put_down(participant: Participant) -> None:
    """Frees what they hold in this study. The caller saves the participant."""
    if (task := open_task(participant)) and task.participant_id == participant.pk:
        assignment.release(task)
    participant.reserved_until = None
