"""How each gold item fares, and which ones good raters keep missing."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from scipy import special

from analytics.stats.drift import Cusum, cusum_for, honest_accuracy
from studies.design.gold_dealing import most_hidden_gold
from studies.design.plan import Plan
from studies.protocol.schema import Protocol

FEWEST_OTHER_ITEMS = 3
# Faulty items pull everyone down, so a good rater may be this far below the pass mark.
LEEWAY = 0.1
CHANCE = 0.01


@dataclass(frozen=True)
class ItemRecord:
    raters: int = 0
    hits: int = 0
    good_raters: int = 0
    good_hits: int = 0
    suspect: bool = False


def drift_rule(protocol: Protocol, plan: Plan) -> Cusum | None:
    """The one that both the results and the live alarm use."""
    volume = most_hidden_gold(plan.most_units, protocol.checks.hidden_gold, plan.hidden_gold)
    return cusum_for(protocol.exam.pass_mark, volume) if volume else None


def item_records(
    answers: Iterable[tuple[str, str, bool]], pass_mark: float, retired: Collection[str]
) -> dict[str, ItemRecord]:
    """`answers` are rater, item and hit, in order. Only a first answer counts, as feedback gives the item away."""
    first: dict[str, dict[str, bool]] = defaultdict(dict)
    for rater, item, hit in answers:
        first[rater].setdefault(item, hit)
    tallies: dict[str, Counter[tuple[bool, bool]]] = defaultdict(Counter)
    for own in first.values():
        live = {item: hit for item, hit in own.items() if item not in retired}
        right = sum(live.values())
        for item, hit in own.items():
            others, hits = len(live) - (item in live), right - live.get(item, 0)
            tallies[item][others >= FEWEST_OTHER_ITEMS and hits >= (pass_mark - LEEWAY) * others - 1e-9, hit] += 1
    records = {}
    for item, tally in tallies.items():
        good, missed = tally[True, True] + tally[True, False], tally[True, False]
        unlikely = missed > 2 and special.bdtrc(missed - 1, good, 1 - honest_accuracy(pass_mark)) < CHANCE
        suspect = bool(unlikely and 2 * missed >= good and item not in retired)
        records[item] = ItemRecord(tally.total(), tally[True, True] + tally[False, True], good, good - missed, suspect)
    return records
