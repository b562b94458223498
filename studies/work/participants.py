"""Finding and locking a rater's place in a study, and putting down the task that they hold."""

import copy
import uuid
from datetime import datetime
from functools import lru_cache
from typing import Any

from django.db.models import Exists, F, OuterRef, QuerySet
from django.http import Http404
from django.utils.translation import gettext as _
from django_scopes import scopes_disabled

from juryroom.core.database.prepared import PreparedQuery
from raters.models import Invitation
from raters.pool import people
from raters.pool.invitations import THROUGH
from studies.models import Participant, Study, Task
from studies.work import assignment
from tenancy import links
from tenancy.models.scoping import within


def _with_version() -> QuerySet[Participant]:
    return Participant.objects.annotate(revision=F("study__revision"), changed_at=F("study__changed_at"))


@PreparedQuery
def _by_invitation(invitation_id: int) -> QuerySet[Participant]:
    return _with_version().filter(invitation=invitation_id).only("study", "rater")


@PreparedQuery
def _by_link(digest: str) -> QuerySet[Participant]:
    with scopes_disabled():  # The secret is what picks the organization.
        linked = _with_version().filter(invitation__digest=digest, invitation__revoked=False)
    return linked.select_related("invitation").only("organization", "study", "rater", "invitation")


@PreparedQuery
def _by_id(participant_id: int) -> QuerySet[Participant]:
    open_tasks = Task.objects.filter(rater=OuterRef("rater"), state=Task.State.OPEN)
    whole: QuerySet[Any] = _with_version().select_related("invitation", "qualification").filter(pk=participant_id)
    return whole.annotate(had_open_task=Exists(open_tasks))


@PreparedQuery
def _open_task_of(rater_id: uuid.UUID) -> QuerySet[Task]:
    return Task.objects.filter(rater=rater_id, state=Task.State.OPEN)


def find_participant(invitation: Invitation) -> Participant | None:
    """Loads only its study. For its other fields, lock it or take a fresh copy."""
    participant = _by_invitation.first(invitation.pk)
    return participant and _with_study(participant)


def behind_link(secret: str) -> Participant | None:
    """Works as `find_participant` does, and loads the invitation too. It needs no organization in scope."""
    if THROUGH not in secret and (participant := _by_link.first(links.digest(secret))):
        with within(participant.organization_id):
            return _with_study(participant)
    return None


def participant_or_404(study: Study, pseudonym: str) -> Participant:
    rater = people.rater_or_404(pseudonym)
    if participant := rater.participants.select_related("study").filter(study=study).first():
        return participant
    raise Http404(_("That rater has not joined this study."))


def lock(participant: Participant) -> Participant:
    """Returns a fresh copy under the rater's lock. Take that before the study's, and several in the order of ids."""
    rater = people.lock_rater(participant.rater_id)
    participant = fresh(participant)
    participant.rater = participant.invitation.rater = rater
    return participant


def fresh(participant: Participant) -> Participant:
    if (current := _by_id.first(participant.pk)) is None:
        raise Participant.DoesNotExist
    return _with_study(current)


def open_task(participant: Participant) -> Task | None:
    """Returns the rater's one open task, which may belong to another study."""
    return _open_task_of.first(participant.rater_id)


def put_down(participant: Participant) -> None:
    """Frees what they hold in this study. The caller saves the participant."""
    if (task := open_task(participant)) and task.participant_id == participant.pk:
        assignment.release(task)
    participant.reserved_until = None


def _with_study(participant: Any) -> Participant:
    participant.study = copy.copy(_study_at(participant.study_id, participant.revision, participant.changed_at))
    return participant


@lru_cache(maxsize=256)
def _study_at(study_id: uuid.UUID, revision: int, changed_at: datetime) -> Study:
    """Every change to a study gives it a new revision, so its protocol is read and checked only then."""
    study = Study.objects.get(pk=study_id)
    _ = study.protocol, study.plan, study.clarifications_sent
    return study
