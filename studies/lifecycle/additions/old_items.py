"""Having a few of a leaderboard's old items judged again, which shows whether its present raters see them alike."""

import random
from collections import defaultdict
from collections.abc import Sequence

from django.db.models import F
from django.db.models.functions import Coalesce

from juryroom.core.chunks import batched
from studies.lifecycle.additions.further import add_slots
from studies.models import Study, Unit

# The present raters are those who gave the latest judgments.
LATEST = 200
# An item needs this many of them who have not seen it, or its slot might wait for ever.
FREE_RATERS = 2
LOOKED_AT = 3


def items_to_judge_again(study: Study, units: Sequence[int], count: int, rng: random.Random) -> list[int]:
    """Returns up to `count` of these units, at random: finished ones, which the present raters can still take."""
    present = set(study.judgments.work().order_by("-pk").values_list("rater", flat=True)[:LATEST])
    chosen: list[int] = []
    for batch in batched(rng.sample(units, min(len(units), LOOKED_AT * count)), 500):
        seen_by = defaultdict(set)
        for unit, rater in study.judgments.filter(unit__in=batch).values_list("unit", "rater"):
            seen_by[unit].add(rater)
        unfit = set(study.slots.filter(unit__in=batch, filled=False).values_list("unit", flat=True))
        unfit.update(study.units.filter(pk__in=batch, withdrawn=True).values_list("pk", flat=True))
        chosen += [unit for unit in batch if unit not in unfit and len(present - seen_by[unit]) >= FREE_RATERS]
    return chosen[:count]


def ask_again(study: Study, units: Sequence[int]) -> int:
    """Asks for one more judgment of each unit. Call it inside `change_study`."""
    wanted = Coalesce(F("wanted"), study.protocol.design.judgments_per_unit) + 1
    for batch in batched(units, 500):
        Unit.objects.filter(pk__in=batch).update(wanted=wanted)
    return add_slots(study, units, each=1)
