"""A criterion's agreement, as it stands in the results."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations_with_replacement
from typing import Any

import numpy as np

from analytics.results.criterion.caveats import Caveat, caveat
from analytics.results.criterion.choices import Scale
from analytics.results.table import RatingTable
from analytics.stats import agreement, intraclass, kappa
from analytics.stats.codes import count_of, distinct, per_group
from analytics.stats.estimate import Codes, Estimate, undefined
from analytics.stats.labels import MOST_CATEGORIES, Labels, row_sums
from analytics.stats.means import Clusters
from juryroom.core.wording import counted, say

MOST_GROUPS = 10
MOST_LABELS_LISTED = 30
TOO_MANY_LABELS = say("There are more than {most_categories} different labels.", most_categories=MOST_CATEGORIES)


@dataclass(frozen=True)
class Answers:
    """One criterion's answers, ready for measures of agreement."""

    table: RatingTable
    scale: Scale
    unit: Codes  # For each row of the table.
    rows: Codes  # The rows behind `labels`.
    labels: Labels


def describe_agreement(answers: Answers) -> tuple[dict[str, Any], list[Caveat]]:
    table, scale, labels = answers.table, answers.scale, answers.labels
    raters, units = distinct(table.rater[table.is_named("rater")]), count_of(answers.unit)
    counts = {"raters": raters, "units": units, "missing": max(0, raters * units - len(labels.label))}

    def with_counts(estimate: Estimate) -> dict[str, Any]:
        return estimate.as_json() | {"counts": counts}

    levels = agreement.LEVELS if scale.level != "nominal" else ["nominal"]
    alphas = {level: with_counts(agreement.alpha(labels, level, scale.values)) for level in levels}
    found: dict[str, Any] = {
        "level": scale.level,
        "alpha": alphas[scale.level],
        "alpha_by_level": alphas,
        "raw": with_counts(agreement.raw_agreement(labels)),
        "fleiss_kappa": with_counts(agreement.fleiss_kappa(labels)),
        "gwet_ac1": with_counts(agreement.gwet_ac1(labels)),
    }
    if scale.values is not None and scale.level != "nominal":
        found["icc"] = {name: with_counts(icc) for name, icc in intraclass.intraclass(labels, scale.values).items()}
        found["kendall_w"] = with_counts(intraclass.kendall_w(labels))

    pairs, answered = kappa.rater_pairs(labels), np.bincount(labels.rater)
    kinds = {"cohen_kappa": None} | {f"weighted_kappa_{w}": w for w in ("linear", "quadratic") if "icc" in found}
    for name, weights in kinds.items():
        if labels.categories > MOST_CATEGORIES:
            found |= {name: [], f"mean_{name}": with_counts(undefined(TOO_MANY_LABELS, 0, "Cohen's kappa"))}
            continue
        kappas = kappa.kappas(pairs, weights, scale.values)
        found[f"mean_{name}"] = with_counts(kappas.mean)
        found[name] = [
            {"raters": [table.raters[a], table.raters[b]], **each.as_json()}
            | {"counts": {"raters": 2, "units": each.n, "missing": int(answered[a] + answered[b]) - 2 * each.n}}
            for (a, b), each in zip(pairs.pairs, kappas.each, strict=True)
        ]
    found["pairs_left_out"] = {"pairs": pairs.pairs_left_out, "raters": pairs.raters_left_out}
    found |= {"confusion": _confusion(answers, pairs), "by_rater": _by_rater(answers), "by_group": _by_group(answers)}
    return found, list(_left_out(pairs))


def prevalence(table: RatingTable, scale: Scale, label: Codes) -> list[dict[str, Any]]:
    """Each label's share of the answers. Among very many labels, the most common."""
    given = label >= 0
    label, clusters = label[given], Clusters(table.cluster[given], table.rater[given])
    counts = np.bincount(label, minlength=len(scale.labels))
    return [
        {"label": scale.labels[code], "count": int(counts[code])}
        | clusters.rates(label == code).estimates("Share of the answers")[0].as_json()
        for code in np.sort(np.argsort(-counts, kind="stable")[:MOST_LABELS_LISTED])
    ]


def _confusion(answers: Answers, pairs: kappa.RaterPairs) -> dict[str, Any] | None:
    """With two raters, the one's answers against the other's. With more, every rater's against every other's."""
    labels = answers.labels
    if labels.categories > MOST_LABELS_LISTED or not pairs.pairs:
        return None
    two = len(pairs.pairs) == 1
    counts = kappa.two_rater_table(pairs) if two else agreement.confusion(labels)
    if labels.mirror is not None:
        counts = counts + counts[np.ix_(labels.mirror, labels.mirror)]
    raters = [answers.table.raters[rater] for rater in pairs.pairs[0]] if two else None
    return {"labels": answers.scale.labels, "raters": raters, "counts": counts.tolist()}


def _by_rater(answers: Answers) -> list[dict[str, Any]]:
    shared, names = answers.labels.shared, answers.table.raters
    rates = Clusters(shared.case, None, shared.rater, len(names)).rates(agreement.agreement_with_others(shared))
    estimates = rates.estimates("Share of the other raters who said the same")
    return [{"rater": name, **rate.as_json()} for name, rate in zip(names, estimates, strict=True) if rate.n]


def _by_group(answers: Answers) -> list[dict[str, Any]]:
    """Raw agreement within each of the largest groups of raters, and between each two."""
    labels, names, group = answers.labels, answers.table.groups, answers.table.group[answers.rows]
    sizes = np.bincount(group, minlength=len(names)) * np.array(list(map(bool, names)))
    largest = np.sort(np.argsort(-sizes, kind="stable")[: min(MOST_GROUPS, np.count_nonzero(sizes))])
    if len(largest) < 2:
        return []
    parts = {code: labels.where(group == code) for code in largest.tolist()}
    tallies = {code: part.tally(part.unit, len(labels.sizes)) for code, part in parts.items()}
    found = []
    for a, b in combinations_with_replacement(parts, 2):
        itself = row_sums(tallies[a]) * (a == b)
        pairs = row_sums(tallies[a]) * row_sums(tallies[b]) - itself
        agreeing = (tallies[a].multiply(tallies[b]).sum(axis=1) - itself)[pairs > 0] / pairs[pairs > 0]
        rate = Clusters(per_group(labels.unit, labels.case)[pairs > 0]).rates(agreeing)
        entry = {
            "groups": [names[a], names[b]],
            "raw": rate.estimates("Raw agreement", say("They share no unit."))[0].as_json(),
        }
        if a == b:
            entry["alpha"] = agreement.alpha(parts[a], answers.scale.level, answers.scale.values).as_json()
        found.append(entry)
    return found


def _left_out(pairs: kappa.RaterPairs) -> Iterator[Caveat]:
    parts = [counted(pairs.pairs_left_out, "pair")] * bool(pairs.pairs_left_out)
    parts += [say("all pairs with the {count:,} least busy raters", count=pairs.raters_left_out)] * bool(
        pairs.raters_left_out
    )
    if parts:
        left_out = say("{first}, and {second}", first=parts[0], second=parts[1]) if parts[1:] else parts[0]
        yield caveat(
            "rater_pairs_cut",
            say(
                "Cohen's kappa is listed, and averaged, for the {count:,} pairs of raters who share the most units. "
                "That leaves out {left_out}. The other measures use every answer.",
                count=len(pairs.pairs),
                left_out=left_out,
            ),
        )
