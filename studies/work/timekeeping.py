"""Active time on each kind of page. A page with JavaScript reports its own, and the server's clock caps that."""

import uuid
from datetime import datetime

from django.db import transaction

from juryroom.core.database import prepared
from raters.work import active_time
from studies.models import Participant, Task
from studies.work import participants

MOST_READING = 600
# A page that has been reporting does so this often, so an answer that comes with no report lacks no more.
HEARTBEAT = 15
RATER_TOTALS = (
    *("counted_until", "day_started_at", "day_seconds", "day_hours", "last_answer_at", "active_at"),
    *("batch_answers", "batch_size", "break_minutes", "break_study"),
    *("week_began", "week_seconds", "week_before_seconds"),
)
PARTICIPANT_TOTALS = (
    *("active_ms", "accrued", "earned", "posted", "pending", "reserved_until", "rubric_hash"),
    *("answered", "worked", "repeated", "skipped", "samples_owed", "unwatched"),
    *("last_task", "last_fields", "last_answer_at", "taken_back", "clarifications_seen"),
)


@transaction.atomic
def heartbeat(participant: Participant, task_id: uuid.UUID, reported: float, now: datetime) -> bool:
    """Counts only for the rater's one open task, so that a forgotten tab takes no time from the one in use."""
    participant = participants.lock(participant)
    task = participants.open_task(participant)
    if not (task and task.pk == task_id == participant.pending and participant.study.is_running):
        return False
    count_task(participant, task, now, reported)
    prepared.update(task, ("seconds",))
    save_totals(participant)
    return True


def count_task(participant: Participant, task: Task, now: datetime, reported: float | None) -> None:
    """Adds to the task's seconds, up to the length of a lease. The caller saves."""
    most = participant.study.protocol.design.lease_minutes * 60 - (task.seconds or 0)
    if reported is not None or task.seconds is not None:
        most = min(most, HEARTBEAT if reported is None else reported)
    task.seconds = round((task.seconds or 0) + _count(participant, task.served_at, now, most), 3)


def count_reading(participant: Participant, since: datetime, now: datetime, reported: float | None) -> None:
    """Counts time on the instructions or on feedback. The caller saves the participant."""
    _count(participant, since, now, min(MOST_READING, MOST_READING if reported is None else reported))
    participant.rater.save()


def save_totals(participant: Participant) -> None:
    """Saves what time and answers change, on the participant and on its rater."""
    prepared.update(participant.rater, RATER_TOTALS)
    prepared.update(participant, PARTICIPANT_TOTALS)


def _count(participant: Participant, since: datetime, now: datetime, most: float) -> float:
    protocol = participant.study.protocol
    return active_time.count_work(participant, protocol.pay, protocol.breaks, since=since, now=now, most=most)
