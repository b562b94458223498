"""Each rater's counts, gold accuracy, timing and drift."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from analytics.results.criterion.pairwise import winners_of
from analytics.results.table import RatingTable
from analytics.stats import drift
from analytics.stats.codes import sorted_order
from analytics.stats.estimate import rate
from juryroom.core.wording import say
from studies.protocol.forms import pairwise


@dataclass
class GoldRecord:
    """A rater's hits and misses on gold, in the order given."""

    exam: list[bool] = field(default_factory=list)
    hidden: list[bool] = field(default_factory=list)


def describe_raters(
    table: RatingTable, gold: Mapping[str, GoldRecord], cusum: drift.Cusum | None
) -> list[dict[str, Any]]:
    order = sorted_order(table.rater)
    splits = np.searchsorted(table.rater[order], np.arange(1, len(table.raters)))
    rows_of = dict(zip(table.raters, np.split(order, splits), strict=False))
    winner, described = winners_of(table) if table.are_votes else None, []
    for rater in sorted({rater for rater, rows in rows_of.items() if rater and len(rows)} | gold.keys()):
        rows, record = rows_of.get(rater, order[:0]), gold.get(rater, GoldRecord())
        states = [] if winner is None else np.bincount(winner[rows], minlength=len(pairwise.VALUES)).tolist()
        seconds = table.seconds[rows][~np.isnan(table.seconds[rows])]
        described.append(
            {
                "rater": rater,
                "counts": {
                    # With several criteria, one judgment is a row for each.
                    "judgments": int(np.bincount(table.criterion[rows]).max(initial=0)),
                    "exam": len(record.exam),
                    "hidden_gold": len(record.hidden),
                    **dict(zip(pairwise.VALUES, states, strict=False)),
                },
                "gold_accuracy": _accuracy(record.hidden, say("This rater has answered no hidden gold.")),
                "exam_accuracy": _accuracy(record.exam, say("This rater has answered no exam item.")),
                "timing": {"median_seconds": float(np.median(seconds)) if len(seconds) else None},
                "drift": asdict(drift.watch(record.hidden, cusum)) if cusum else None,
            }
        )
    return described


def _accuracy(hits: list[bool], when_empty: str) -> dict[str, Any]:
    return rate(sum(hits), len(hits), when_empty=when_empty).as_json()
