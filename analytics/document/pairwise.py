"""One pairwise criterion's results: counts, agreement and ranking."""

from typing import Any

import numpy as np

from analytics.document.caveats import Caveat, caveat
from analytics.document.ranking import describe_ranking, ranking_caveats
from analytics.stats.agreement import Labels, pair_kappas, raw_agreement
from analytics.stats.clustered import Votes
from analytics.stats.estimate import Codes, Mask, renumbered
from analytics.stats.ranking import rank
from analytics.table import WINNERS, VoteTable
from studies.design import SWAPPED
from studies.questions import pairwise
from studies.wording import counted, listed

MOST_RATER_PAIRS = 5000
# The left system's share of a win. The other answers never enter a ranking.
SCORES = np.array([{"left": 1, "right": 0, "tie": 0.5, "both_bad": 0.5}.get(winner, np.nan) for winner in WINNERS])
MIRROR = np.array([pairwise.VALUES.index(pairwise.as_stored(value, SWAPPED)) for value in pairwise.VALUES])


def describe_criterion(table: VoteTable, key: str) -> tuple[dict[str, Any], list[Caveat]]:
    rows = table.criterion == (table.criteria.index(key) if key in table.criteria else -1)
    case, rater, left, right, winner = (
        column[rows] for column in (table.case, table.rater, table.left, table.right, table.winner)
    )
    unit = renumbered(case, np.minimum(left, right), np.maximum(left, right))
    named = np.array([bool(name) for name in table.raters], dtype=bool)[rater]
    counts = {
        "judgments": len(winner),
        "units": len(np.unique(unit)),
        "cases": len(np.unique(case)),
        "raters": len(np.unique(rater[named])),
        **dict(zip(pairwise.VALUES, np.bincount(winner, minlength=len(WINNERS)).tolist(), strict=True)),
    }

    # For agreement the label is the system chosen, not the side on which it stood.
    chosen = np.where(left < right, winner, MIRROR[winner])
    answered = named & (winner != WINNERS.index(pairwise.ABSTAIN))
    labels, repeats = _one_label_each(Labels(unit, case, rater, chosen), answered)
    pairs = pair_kappas(labels, MIRROR, MOST_RATER_PAIRS)
    kappas = [
        {"raters": [table.raters[a], table.raters[b]], **kappa.as_json()} for (a, b), kappa in pairs.kappas.items()
    ]

    groups = rank(Votes(left, right, SCORES[winner], case, rater).where(~np.isnan(SCORES[winner])))
    caveats = list(ranking_caveats(groups, table.systems))
    ranked = {int(system) for group in groups for system in group.systems}
    if unranked := sorted(set(np.r_[left, right].tolist()) - ranked):
        names = listed([table.systems[system] for system in unranked[:10]])
        caveats.append(caveat("unranked", f"No vote that picks a side or a tie involves {names}, so there is no rank."))
    if repeats:
        caveats.append(
            caveat(
                "repeated_votes",
                f"Raters voted again on a unit in {counted(repeats, 'row')}. All enter the ranking. For agreement a "
                "rater counts once per unit, and not at all where they contradict themselves.",
            )
        )
    if pairs.left_out:
        message = f"Kappa is listed for the {MOST_RATER_PAIRS:,} pairs of raters who share the most units."
        caveats.append(caveat("rater_pairs_cut", f"{message} That leaves out {counted(pairs.left_out, 'pair')}."))
    agreement = {"raw": raw_agreement(labels).as_json(), "cohen_kappa": kappas}
    return {"counts": counts, "agreement": agreement, **describe_ranking(groups, table.systems)}, caveats


def _one_label_each(labels: Labels, answered: Mask) -> tuple[Labels, int]:
    """Also returns how many rows repeat a rater's earlier row on the same unit."""
    rows: Codes = np.flatnonzero(answered)
    ballot = renumbered(labels.unit[rows], labels.rater[rows])
    distinct = np.unique(renumbered(ballot, labels.label[rows]), return_index=True)[1]
    consistent = distinct[np.bincount(ballot[distinct])[ballot[distinct]] == 1]
    kept = Labels(*(column[rows[consistent]] for column in vars(labels).values()))
    return kept, len(rows) - len(np.unique(ballot))
