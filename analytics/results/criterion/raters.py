"""Each rater's counts, gold accuracy, timing and drift."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from analytics.results.criterion.pairwise import count_votes, winner_codes
from analytics.results.table import RatingTable
from analytics.results.types.base import Estimate
from analytics.results.types.raters import RaterCounts, RaterResults, Timing, VoterCounts
from analytics.stats import drift
from analytics.stats.arrays import rows_by
from analytics.stats.estimate import rate
from juryroom.core.messages import Message


@dataclass
class GoldRecord:
    """A rater's hits and misses on gold, in the order given."""

    exam: list[bool] = field(default_factory=list)
    hidden: list[bool] = field(default_factory=list)


def describe_raters(
    table: RatingTable, gold: Mapping[str, GoldRecord], cusum: drift.Cusum | None
) -> list[RaterResults]:
    """Describes each rater who has rows in the table or answers on gold. Drift is watched only with a `cusum`."""
    rows_of = dict(zip(table.raters, rows_by(table.rater), strict=False))
    winner, described = winner_codes(table) if table.are_votes else None, []
    for rater in sorted({rater for rater, rows in rows_of.items() if rater and len(rows)} | gold.keys()):
        rows, record = rows_of.get(rater, np.zeros(0, np.int64)), gold.get(rater, GoldRecord())
        seconds = table.seconds[rows][~np.isnan(table.seconds[rows])]
        judgments = np.bincount(table.criterion[rows]).max(initial=0)  # A judgment has a row for each criterion.
        counts = RaterCounts(judgments=judgments, exam=len(record.exam), hidden_gold=len(record.hidden))
        results = RaterResults(
            rater=rater,
            counts=counts if winner is None else VoterCounts(**vars(counts), **count_votes(winner[rows])),
            gold_accuracy=share_of_hits(record.hidden, Message("This rater has answered no hidden gold.")),
            exam_accuracy=share_of_hits(record.exam, Message("This rater has answered no exam item.")),
            timing=Timing(median_seconds=float(np.median(seconds)) if len(seconds) else None),
            drift=drift.detect_drift(record.hidden, cusum) if cusum else None,
        )
        described.append(results)
    return described


def share_of_hits(hits: list[bool], when_empty: Message) -> Estimate:
    return Estimate.of(rate(sum(hits), len(hits), when_empty=when_empty))
