"""Showing a rater a unit again, in the reverse order, to see whether they agree with themselves."""

import random

from studies.design.checks import REPEAT_GAP, repeat_is_due
from studies.models import Judgment, Participant, Purpose

LOOK_BACK = 200


def repeat_due(participant: Participant) -> Judgment | None:
    """The earlier answer whose unit comes next."""
    study = participant.study
    if not repeat_is_due(participant.seed, participant.worked, participant.repeated, study.protocol.repeat_rate):
        return None
    own = Judgment.objects.filter(rater_id=participant.rater_id, study=study, unit__withdrawn=False)
    recent = list(own.only("unit", "order", "purpose", "state", "rubric_hash").order_by("-pk")[:LOOK_BACK])
    repeated = {one.unit_id for one in recent if one.purpose == Purpose.REPEAT}
    work = [one for one in recent if one.purpose == Purpose.WORK][REPEAT_GAP:]
    fit = [one for one in work if (one.state, one.rubric_hash) == ("answered", study.rubric_hash)]
    return random.choice([one for one in fit if one.unit_id not in repeated] or [None])
