"""Taking a faulty gold item out of use, or a reported unit."""

import re
from datetime import datetime

from django.db import transaction
from django.http import Http404
from django.utils.translation import gettext as _

from juryroom.core.errors import Conflict
from juryroom.core.messages import Text
from raters.pool import people
from raters.work import exams
from studies.enrollment.names import scrub_for_record
from studies.formats.unit_names import unit_name
from studies.models import Gold, Participant, Retirement, Slot, Study, Task, Unit
from studies.work import gold_tasks, participants
from studies.work.locking import change_study

Stage = Participant.Stage


def gold_or_404(study: Study, name: str) -> Gold:
    named = re.fullmatch("gold-([0-9a-f]{12})", name)
    if named and (item := study.gold.filter(digest__startswith=named[1]).first()):
        return item
    raise Http404(_("This study has no such gold item."))


@transaction.atomic
def retire_gold(study: Study, item: Gold, reason: Text, now: datetime, *, actor: str) -> int:
    """Retires a gold item, which then counts as right in every exam. Returns how many raters pass because of that."""
    reason = scrub_for_record(study, reason, "reason")
    people.lock_pool(study.organization_id)
    everyone = [
        participants.lock(participant) for participant in Participant.objects.filter(study=study).order_by("rater")
    ]
    with change_study(study, "study.retire_gold", actor=actor, item=str(item)) as study:
        others = study.gold.filter(use=item.use, retirement=None).exclude(pk=item.pk)
        if study.is_draft or not item.use or Retirement.objects.filter(gold=item).exists():
            raise Conflict(_("This gold item is not in use."))
        if item.use == Gold.Use.EXAM and study.is_running and not others.exists():
            raise Conflict(_("This is the exam's last item. Without it, nobody could be examined."))
        Retirement.objects.create(
            organization_id=study.organization_id, study=study, gold=item, reason=reason, author=actor
        )
    return sum(_rescore(participant, item, now) for participant in everyone)


def withdraw_unit(study: Study, unit_id: int, *, actor: str) -> None:
    """Shows the unit to no further rater. The answers that it has stay."""
    with change_study(study, "study.withdraw_unit", actor=actor, unit=unit_name(unit_id)):
        Slot.objects.filter(unit=unit_id, filled=False).update(filled=True, holder=None)
        Unit.objects.filter(pk=unit_id).update(withdrawn=True, review_free_at=None)


def _rescore(participant: Participant, item: Gold, now: datetime) -> bool:
    """Rescores a rater's exams without the retired item. Returns whether that admits them."""
    if participant.pending and Task.objects.filter(pk=participant.pending, gold=item).exists():
        participants.put_down(participant)
        participant.pending = None
    rescued = exams.forgive(participant.rater, participant.study_id, participant.study.protocol.exam, item.pk)
    # An attempt from before their last pass, or before a pause, says nothing of where they stand now.
    cutoffs = [participant.pause.created_at] if participant.pause else []
    cutoffs += [participant.qualification.finished_at] if participant.qualification else []
    rescued = [attempt for attempt in rescued if all(attempt.finished_at >= cutoff for cutoff in cutoffs)]
    admitted = bool(rescued) and participant.stage not in (Stage.WORK, Stage.FINISHED)
    if admitted:
        participants.put_down(participant)
        gold_tasks.admit(participant, rescued[-1], now)
        participant.feedback_on = None
    else:
        gold_tasks.replace_item(participant, item.pk, now)
    participant.save()
    return admitted
