"""Finding and locking a rater's place in a study, and putting down the task that they hold."""

import copy
import uuid
from datetime import datetime
from functools import lru_cache
from typing import Any

from django.db.models import F, QuerySet
from django.http import Http404
from django.utils.translation import gettext as _

from juryroom.core.database.prepared import Given, Prepared
from raters.models import Invitation
from raters.pool import people
from studies.models import Participant, Study, Task
from studies.work import assignment
from tenancy import links
from tenancy.models.scoping import within


def _with_version() -> QuerySet[Participant]:
    return Participant.objects.annotate(revision=F("study__revision"), changed_at=F("study__changed_at"))


_by_invitation = Prepared[Participant](
    lambda: _with_version().filter(invitation=Given("invitation")).only("study", "rater")
)
# The secret is what picks the organization.
_by_link = Prepared[Participant](
    lambda: (
        _with_version()
        .filter(invitation__digest=Given("digest", "text"), invitation__revoked=False)
        .select_related("invitation")
        .only("organization", "study", "rater", "invitation")
    ),
    scoped=False,
)
_fresh = Prepared[Participant](
    lambda: _with_version().select_related("invitation", "qualification").filter(pk=Given("pk"))
)
_open_task = Prepared[Task](lambda: Task.objects.filter(rater=Given("rater", "uuid"), state=Task.State.OPEN))


def find_participant(invitation: Invitation) -> Participant | None:
    """With its study. Other fields are read only if they are asked for, so lock it, or take a fresh copy."""
    participant = _by_invitation.first(invitation=invitation.pk)
    return participant and _with_study(participant)


def behind_link(secret: str) -> Participant | None:
    """As `find_participant`, with its invitation. It needs no organization in scope."""
    if participant := _by_link.first(digest=links.digest(secret)):
        with within(participant.organization_id):
            return _with_study(participant)
    return None


def participant_or_404(study: Study, pseudonym: str) -> Participant:
    found = Participant.objects.select_related("study", "rater").filter(
        study=study, rater=people.rater_or_404(pseudonym)
    )
    if participant := found.first():
        return participant
    raise Http404(_("That rater has not joined this study."))


def lock(participant: Participant) -> Participant:
    """A fresh copy, under the rater's lock. Take it before the study's, and several in the order of the raters' ids."""
    rater, found = people.locked(participant.rater_id), fresh(participant)
    found.rater = found.invitation.rater = rater
    return found


def fresh(participant: Participant) -> Participant:
    if (found := _fresh.first(pk=participant.pk)) is None:
        raise Participant.DoesNotExist
    return _with_study(found)


def open_task(participant: Participant) -> Task | None:
    """The rater's one open task, which may belong to another study."""
    return _open_task.first(rater=participant.rater_id)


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
    _ = study.protocol, study.plan
    return study
