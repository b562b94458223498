"""How each gold item fares, and which ones good raters keep missing."""

from collections import defaultdict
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
    """Returns the rule for the drift alarm, which the results and the live monitoring share."""
    volume = most_hidden_gold(plan.most_units, protocol.checks.hidden_gold, plan.hidden_gold)
    return cusum_for(protocol.exam.pass_mark, volume) if volume else None


def item_records(
    answers: Iterable[tuple[str, str, bool]], pass_mark: float, retired: Collection[str]
) -> dict[str, ItemRecord]:
    """Returns each gold item's record, from answers that are a rater, an item and a hit, in the order given.

    Only a rater's first answer counts, as feedback gives the item away. A good rater does well on the other items.
    """
    first_hits: dict[str, dict[str, bool]] = defaultdict(dict)
    for rater, item, hit in answers:
        first_hits[rater].setdefault(item, hit)
    by_all, by_good = defaultdict(list), defaultdict(list)
    for raters_hits in first_hits.values():
        live = {item: hit for item, hit in raters_hits.items() if item not in retired}
        right = sum(live.values())
        for item, hit in raters_hits.items():
            by_all[item].append(hit)
            others, right_on_others = len(live) - (item in live), right - live.get(item, 0)
            if others >= FEWEST_OTHER_ITEMS and right_on_others >= (pass_mark - LEEWAY) * others - 1e-9:
                by_good[item].append(hit)
    records = {}
    for item, hits in by_all.items():
        good, missed = len(by_good[item]), by_good[item].count(False)
        unlikely = missed > 2 and special.bdtrc(missed - 1, good, 1 - honest_accuracy(pass_mark)) < CHANCE
        suspect = bool(unlikely and 2 * missed >= good and item not in retired)
        records[item] = ItemRecord(len(hits), sum(hits), good, good - missed, suspect)
    return records
