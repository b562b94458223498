"""The results of one criterion on which each unit gets a label: a category, or a score on a scale."""

from typing import Any

import numpy as np

from analytics.document import units
from analytics.document.agreement import MOST_LABELS_LISTED, Answers, describe_agreement, prevalence
from analytics.document.caveats import Caveat, caveat, sample_caveats
from analytics.document.choices import Choices
from analytics.document.low_agreement import ENOUGH
from analytics.document.scale import BLANK, NON_ANSWERS, STATES, Scale, read_scale
from analytics.document.verdict import verdict
from analytics.stats import scores as stats
from analytics.stats.codes import count_of, per_group, renumbered
from analytics.stats.estimate import Codes
from analytics.stats.labels import Labels
from analytics.stats.means import Clusters
from analytics.stats.ranking import best_first, rank_ranges
from analytics.table import RatingTable
from studies.formats.table import MAX_PROBLEMS
from studies.wording import counted
from tenancy.refusals import Problem, Refusal


def label_answers(table: RatingTable, choices: Choices) -> tuple[Answers, Codes, list[Caveat]]:
    """Also returns each row's label, which is negative for a state. Blank and repeated rows are dropped."""
    scale, label, caveats = read_scale(table, choices)
    given = label != -1 - NON_ANSWERS.index(BLANK)
    table, label = table.where(given), label[given]
    if table.raters != [""]:
        ballot = renumbered(table.case, table.left, table.rater)
        if repeats := len(ballot) - count_of(ballot):
            first = _first_of_each(table, ballot, label)
            message = f"The same answer by the same rater stands again in {counted(repeats, 'row')}, such as line"
            caveats.append(caveat("repeated_labels", f"{message} {table.line[~first].min()}. Each counts once."))
            table, label = table.where(first), label[first]
    unit, rows = renumbered(table.case, table.left), np.flatnonzero(table.is_named("rater") & (label >= 0))
    labels = Labels(unit[rows], table.case[rows], table.rater[rows], label[rows], max(1, len(scale.labels)))
    return Answers(table, scale, unit, rows, labels), label, caveats


def describe_labels(answers: Answers, label: Codes, choices: Choices) -> tuple[dict[str, Any], list[Caveat]]:
    table, scale = answers.table, answers.scale
    choices.progress("Measuring agreement", None)
    agreement, caveats = describe_agreement(answers)
    agreement |= {"prevalence": prevalence(table, scale, label), "disputed": units.disputed(answers, scale.values)}
    results: dict[str, Any] = {
        "form": "category" if scale.level == "nominal" else "scale",
        "scale": {"level": scale.level, "labels": scale.labels[:1000], "declared": scale.declared},
        "verdict": _on_agreement(agreement["alpha"]),
        "counts": {"answered": int((label >= 0).sum())}
        | {state: int((label == -1 - place).sum()) for place, state in enumerate(STATES)},
        "agreement": agreement,
        "systems": [],
        "differences": [],
        "severity": [],
    }
    if scale.values is not None:
        severity = stats.severity(answers.labels, scale.values).estimates("Mean distance below the other raters")
        results["severity"] = [{"rater": table.raters[r], **e.as_json()} for r, e in enumerate(severity) if e.n]
    scored = (label >= 0) & table.is_named("left")
    if scored.any():
        choices.progress("Comparing the systems", None)
        found, own = _describe_systems(table.where(scored), scale, label[scored])
        results, caveats = results | found, own + caveats
    return results, caveats


def _first_of_each(table: RatingTable, ballot: Codes, label: Codes) -> Any:
    """Marks the first of each rater's answers to a unit, and refuses any later one that differs."""
    latest_first = np.argsort(-table.arrival)
    first = per_group(ballot[latest_first], latest_first)[ballot]
    differing = np.flatnonzero(label != label[first])
    problems = [
        Problem(
            f"“{table.raters[table.rater[row]]}” answers “{table.answers[table.answer[row]]}” on case "
            f"“{table.cases[table.case[row]]}”, and “{table.answers[table.answer[first[row]]]}” on line "
            f"{table.line[first[row]]}.",
            int(table.line[row]),
        )
        for row in differing[np.argsort(table.arrival[differing])][:MAX_PROBLEMS]
    ]
    if problems:
        advice = (
            "Keep one answer per rater and unit. If a column tells them apart, map it to system, criterion or case."
        )
        raise Refusal(*problems, advice)
    return first == np.arange(len(first))


def _on_agreement(alpha: dict[str, Any]) -> str:
    if alpha["value"] is None:
        return f"Agreement is undefined. {alpha['undefined']}"
    figure = f"alpha is {alpha['value']:z.2f}"
    if alpha["low"] is not None and alpha["low"] >= ENOUGH:
        return f"The raters agree well: {figure}."
    if alpha["high"] is not None and alpha["high"] < ENOUGH:
        return f"The raters agree too little for one rater's label to be relied on: {figure}."
    return f"It is not yet clear whether the raters agree well enough: {figure}, and could lie either side of {ENOUGH}."


def _describe_systems(table: RatingTable, scale: Scale, label: Codes) -> tuple[dict[str, Any], list[Caveat]]:
    system = renumbered(table.left)
    names = [table.systems[code] for code in per_group(system, table.left)]
    entries: list[dict[str, Any]] = [{"system": name, "distribution": []} for name in names]
    clusters = Clusters(table.case, table.rater, system, len(names))
    for code, name in enumerate(scale.labels if len(scale.labels) <= MOST_LABELS_LISTED else []):
        counts, shares = np.bincount(system, label == code), clusters.rates(label == code).estimates("Share")
        for entry, count, share in zip(entries, counts, shares, strict=True):
            entry["distribution"].append({"label": name, "count": int(count), **share.as_json()})
    caveats = list(sample_caveats(Clusters(table.case, table.rater)))
    if scale.values is None:
        return {"systems": entries}, caveats

    scores = stats.Scores(system, table.case, table.rater, label, scale.values[label])
    means = stats.system_means(scores, (scale.values[0], scale.values[-1]))
    for entry, mean in zip(entries, means.estimates("Mean score over cases"), strict=True):
        entry["mean"] = mean.as_json()
    order = best_first(means.value).tolist()
    compared = stats.comparisons(scores, order, float(np.ptp(scale.values)))
    if not compared:
        return {"systems": entries}, caveats
    by_mean = stats.beats(compared, len(names), lambda one: one.difference, 0)
    by_order = stats.beats(compared, len(names), lambda one: one.above, 0.5)
    beats = by_order if scale.level == "ordinal" else by_mean
    # Means over different cases can stand in another order than the comparisons do.
    order.sort(key=lambda code: int(beats[:, code].sum()))
    found = {
        "verdict": verdict([names[code] for code in order], beats[np.ix_(order, order)], on_scores=True),
        "systems": [entries[code] | {"rank": rank_ranges(beats)[code].tolist()} for code in order],
        "differences": [_difference(one, names, by_mean, by_order) for one in compared],
    }
    if unpaired := sum(not one.paired for one in compared):
        message = f"In {counted(unpaired, 'comparison')} the systems were mostly scored on different cases, which may"
        caveats.append(
            caveat("unpaired", f"{message} differ in difficulty. If they answered the same, map that column to case.")
        )
    if (by_mean & ~by_order).any() and scale.level != "ordinal":
        caveats.append(caveat("rests_on_distances", "Some leads in the mean score are not decided by order alone."))
    if len(names) > stats.ALL_PAIRS_UP_TO:
        message = f"The leader is compared with every system, and each other with the next {stats.NEIGHBOURS} below it."
        caveats.append(caveat("differences_cut", message))
    return found, caveats


def _difference(one: stats.Comparison, names: list[str], by_mean: Any, by_order: Any) -> dict[str, Any]:
    (a, b), pairing = one.systems, "paired by case" if one.paired else "unpaired"
    [difference] = one.difference.estimates(f"Difference in mean score, {pairing}")
    [above] = one.above.estimates(f"Chance of the higher score, a tie counting half, {pairing}")
    return {
        "systems": [names[a], names[b]],
        **difference.as_json(),
        "decided": bool(by_mean[a, b] or by_mean[b, a]),
        "by_order": above.as_json() | {"decided": bool(by_order[a, b] or by_order[b, a])},
    }
