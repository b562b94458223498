"""Showing a rater a unit again, in the reverse order, to see whether they agree with themselves."""

import uuid
from typing import Any

from django.db.models import QuerySet

from juryroom.core import chance
from juryroom.core.database.prepared import PreparedQuery
from studies.design.checks import REPEAT_GAP, repeat_is_due
from studies.models import Judgment, Participant, Purpose

LOOK_BACK = 200


@PreparedQuery
def _recent_answers(rater_id: uuid.UUID, study_id: uuid.UUID) -> QuerySet[Any, Any]:
    answers = Judgment.objects.final().filter(rater=rater_id, study=study_id, unit__isnull=False).order_by("-pk")
    return answers.values_list("pk", "unit", "purpose", "state", "rubric_hash", "unit__withdrawn")[:LOOK_BACK]


def repeat_due(participant: Participant) -> Judgment | None:
    """Returns the earlier answer whose unit comes next."""
    study = participant.study
    if not repeat_is_due(participant.seed, participant.worked, participant.repeated, study.protocol.repeat_rate):
        return None
    recent = _recent_answers.all(participant.rater_id, study.pk)
    repeated = {unit for _, unit, purpose, *_ in recent if purpose == Purpose.REPEAT}
    work = [(pk, unit, rest) for pk, unit, purpose, *rest in recent if purpose == Purpose.WORK][REPEAT_GAP:]
    fit = [pk for pk, unit, rest in work if rest == ["answered", study.rubric_hash, False] and unit not in repeated]
    return Judgment.objects.only("unit", "order").get(pk=chance.source().choice(fit)) if fit else None
