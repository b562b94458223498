"""Systems compared by the labels that their outputs got."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from analytics.results.criterion.agreement import MOST_LABELS_LISTED
from analytics.results.criterion.caveats import Caveat, caveat, sample_caveats
from analytics.results.criterion.choices import Scale
from analytics.results.criterion.missing_answers import missing_by_system, missing_caveats, unscored_caveats
from analytics.results.criterion.verdict import verdict
from analytics.results.table import RatingTable
from analytics.stats import scores as stats
from analytics.stats.codes import per_group, renumbered
from analytics.stats.difference import Difference
from analytics.stats.estimate import Codes, Mask
from analytics.stats.means import Clusters, Means, weighted
from analytics.stats.ranking import best_first, rank_ranges
from juryroom.core.wording import counted, say


@dataclass(frozen=True)
class _Compared:
    means: Means
    pairs: list[stats.Comparison]
    by_mean: stats.Decisions
    by_order: stats.Decisions
    beats: Mask  # Whichever of those two the scale goes by, with the better one in the row.
    direction: int  # −1 if lower is better.

    @property
    def order(self) -> list[int]:
        """Means over different cases can stand in another order than the comparisons do."""
        return sorted(
            best_first(self.direction * self.means.value).tolist(), key=lambda system: int(self.beats[:, system].sum())
        )

    def verdict(self, names: list[str]) -> str:
        order = self.order
        return verdict([names[system] for system in order], self.beats[np.ix_(order, order)], by_score=self.direction)


def labels_of(table: RatingTable) -> Codes:
    assert table.label is not None
    return table.label


def scored(table: RatingTable) -> RatingTable:
    return table.where((labels_of(table) >= 0) & table.is_named("left"))


def scores_of(table: RatingTable, scale: Scale) -> stats.Scores:
    """Returns the scored rows, with the systems numbered among those that have a score, and the missing answers."""
    assert scale.values is not None
    rows = scored(table)
    label, rising = labels_of(rows), np.unique(scale.values, return_inverse=True)[1]
    system = renumbered(rows.left)
    number_of = np.full(len(table.systems), -1)
    number_of[rows.left] = system
    lacking, case = _missing_answers(table)
    unanswered = stats.Unanswered(number_of[lacking], case) if len(case) else None
    return stats.Scores(
        system, rows.case, rows.rater, rising[label], scale.values[label], rows.cluster, rows.weight, unanswered
    )


def _missing_answers(table: RatingTable) -> tuple[Codes, Codes]:
    """Returns the system and the case of each rating that has no label, an empty cell included."""
    is_missing = labels_of(table) < 0
    system, case = table.left[is_missing], table.case[is_missing]
    return (np.r_[system, table.blanks.left], np.r_[case, table.blanks.case]) if table.blanks else (system, case)


def compare_by_labels(table: RatingTable, scale: Scale, direction: int) -> tuple[dict[str, Any], list[Caveat]]:
    found, caveats = _describe(table, scale, direction) if len(scored(table).case) else ({}, [])
    missing = missing_by_system(table.systems, _missing_answers(table)[0])
    for entry in found.get("systems", []):
        entry["missing"] = missing[entry["system"]]
    unscored = unscored_caveats(missing, [entry["system"] for entry in found.get("systems", [])])
    return {"systems": [], "differences": []} | found, [*unscored, *caveats, *missing_caveats(missing)]


def _describe(every_row: RatingTable, scale: Scale, direction: int) -> tuple[dict[str, Any], list[Caveat]]:
    table = scored(every_row)
    system, label = renumbered(table.left), labels_of(table)
    names = [table.systems[code] for code in per_group(system, table.left)]
    entries: list[dict[str, Any]] = [{"system": name, "distribution": []} for name in names]
    unit = renumbered(system, table.case)
    once_per_case = weighted(1 / np.bincount(unit)[unit], table.weight)  # As in the mean.
    clusters = Clusters(table.cluster, table.rater, system, len(names), once_per_case)
    for code, name in enumerate(scale.labels if len(scale.labels) <= MOST_LABELS_LISTED else []):
        counts, shares = np.bincount(system, label == code), clusters.rates(label == code).estimates("Share")
        for entry, count, share in zip(entries, counts, shares, strict=True):
            entry["distribution"].append({"label": name, "count": int(count), **share.as_json()})
    caveats = list(sample_caveats(Clusters(table.cluster, table.rater, weight=table.weight)))
    if scale.values is None:
        return {"systems": entries}, caveats

    scores = scores_of(every_row, scale)
    default, panel = (
        _compare(replace(scores, rater=raters), scale.limits, scale.level, direction)
        for raters in (table.rater, np.zeros_like(table.rater))
    )
    for name, compared in (("mean", default), ("mean_for_these_raters", panel)):
        for entry, mean in zip(entries, compared.means.estimates("Mean score over cases"), strict=True):
            entry[name] = mean.as_json()
    if not default.pairs:
        return {"systems": entries}, caveats
    found = {
        "verdict": default.verdict(names),
        "verdict_for_these_raters": panel.verdict(names),
        "systems": [entries[code] | {"rank": rank_ranges(default.beats)[code].tolist()} for code in default.order],
        "differences": [_difference(place, default, panel, names) for place in range(len(default.pairs))],
    }
    return found, [*caveats, *_caveats(default, names, scale)]


def _compare(scores: stats.Scores, limits: tuple[float, float], level: str, direction: int) -> _Compared:
    means = stats.system_means(scores, limits)
    pairs = stats.comparisons(scores, best_first(direction * means.value).tolist(), limits)
    by_mean = stats.decisions({pair.systems: pair.difference for pair in pairs}, len(means.value))
    by_order = stats.decisions({pair.systems: pair.above for pair in pairs}, len(means.value))
    above = (by_order if level == "ordinal" else by_mean).beats
    return _Compared(means, pairs, by_mean, by_order, above if direction > 0 else above.T, direction)


def _difference(place: int, default: _Compared, panel: _Compared, names: list[str]) -> dict[str, Any]:
    pair = default.pairs[place]
    pairing = "paired by case" if pair.paired else "unpaired"
    in_means = f"Difference in mean score, {pairing}"
    in_order = f"Chance of the higher score, a tie counting half, {pairing}"
    return {
        "systems": [names[system] for system in pair.systems],
        **pair.difference.estimate(in_means).as_json(),
        "for_these_raters": panel.pairs[place].difference.estimate(in_means).as_json(),
        **_decided(pair.systems, pair.difference, default.by_mean, panel.by_mean),
        "by_order": pair.above.estimate(in_order).as_json()
        | _decided(pair.systems, pair.above, default.by_order, panel.by_order),
    }


def _decided(
    systems: tuple[int, int], difference: Difference, default: stats.Decisions, panel: stats.Decisions
) -> dict[str, Any]:
    corrected = difference.estimate("", default.level)
    decided: dict[str, Any] = {
        "after_correction": {"low": corrected.low, "high": corrected.high},
        "decided": default.settle(*systems),
        "decided_for_these_raters": panel.settle(*systems),
    }
    if default.withhold(*systems) or (panel.withhold(*systems) and not decided["decided"]):
        decided["withheld"] = "missing_answers"
    return decided


def _caveats(compared: _Compared, names: list[str], scale: Scale) -> Iterator[Caveat]:
    if unpaired := sum(not one.paired for one in compared.pairs):
        yield caveat(
            "unpaired",
            say(
                "In {comparisons} the systems were scored on different cases, which may differ in difficulty. "
                "If they answered the same prompts, the case column should name the prompt.",
                comparisons=counted(unpaired, "comparison"),
            ),
        )
    above = compared.beats if compared.direction > 0 else compared.beats.T
    for a, b in np.argwhere(above & np.less.outer(compared.means.value, compared.means.value))[:1]:
        cause = (
            say("their means cover different cases, and the verdict goes by the cases that they share")
            if compared.by_mean.beats[a, b]
            else say("it gets the higher score more often, and on an ordinal scale that decides")
        )
        yield caveat(
            "means_mislead",
            say(
                "{name} scores above {other_name} though its mean is lower: {cause}.",
                name=names[a],
                other_name=names[b],
                cause=cause,
            ),
        )
    if (compared.by_mean.beats & ~compared.by_order.beats).any() and scale.level != "ordinal":
        yield caveat("rests_on_distances", say("Some leads in the mean score are not decided by order alone."))
    if len(names) > stats.ALL_PAIRS_UP_TO:
        message = say(
            "The leader is compared with every system, and each other with the next {neighbours} below it.",
            neighbours=stats.NEIGHBOURS,
        )
        yield caveat("differences_cut", message)
