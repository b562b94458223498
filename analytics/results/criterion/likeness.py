"""Measures how alike the answers on one case, or by one rater, are. The size that a study needs turns on it."""

import numpy as np
from scipy.special import expit

from analytics.results.criterion.options import Scale
from analytics.results.criterion.pairwise import read_votes
from analytics.results.table import RatingTable
from analytics.results.types.base import Estimate
from analytics.results.types.comparison import Comparison, VoteComparison
from analytics.results.types.criterion import Effects, Likeness
from analytics.stats.arrays import Codes, Floats, code_count, per_group, renumber, sum_by
from analytics.stats.effects import share_of_variance
from analytics.stats.likeness import likeness, typical_cluster_size
from analytics.stats.loads import estimate_skew


def describe_effects(table: RatingTable, scale: Scale) -> Effects | None:
    """Returns the shares of the variance that go with the case and the rater, if the answers have values."""
    if not table.are_votes and scale.values is None:
        return None
    table, subject, values = _rows_with_values(table, scale)
    if table.are_votes:
        values = np.where(table.left < table.right, values, 1 - values)
    return Effects(
        case=Estimate.of(share_of_variance(subject, table.case, table.cluster, values, "case")),
        rater=Estimate.of(share_of_variance(subject, table.rater, table.rater, values, "rater")),
    )


def describe_likeness(table: RatingTable, scale: Scale, comparison: Comparison) -> Likeness | None:
    """Returns the figures that a plan for a similar study starts from, if the answers have values."""
    if not table.are_votes and scale.values is None:
        return None
    table, subject, values = _rows_with_values(table, scale)
    if not len(values):
        return None
    if isinstance(comparison, VoteComparison):
        by_name = {entry.system: entry.strength.value for entry in comparison.ranking}
        strength = np.array([by_name.get(name, 0) for name in table.systems])
        residuals = (values - expit(strength[table.left] - strength[table.right])) * np.sign(table.right - table.left)
        fitted = len(by_name) - 1
    else:
        residuals = values - (sum_by(subject, values) / sum_by(subject, None))[subject]
        fitted = code_count(subject)
    case, cluster, rater = (renumber(codes) for codes in (table.case, table.cluster, table.rater))
    shares = likeness(residuals, subject, case, cluster, rater, fitted=fitted, are_scores=not table.are_votes)
    is_rate = scale.values is not None and set(scale.values.tolist()) == {0, 1}
    return Likeness(
        **vars(shares),
        cluster_size=typical_cluster_size(sum_by(per_group(case, cluster), None)),
        load_skew=estimate_skew(rater, renumber(case, subject)),
        ties=float(np.mean(values == 0.5)) if table.are_votes else None,
        pass_rate=float(values.mean()) if is_rate else None,
    )


def _rows_with_values(table: RatingTable, scale: Scale) -> tuple[RatingTable, Codes, Floats]:
    """Returns the rows that have a value, the system or pair of systems that each is about, and the values."""
    if scale.values is None:
        table, votes = read_votes(table)
        return table, renumber(np.minimum(votes.left, votes.right), np.maximum(votes.left, votes.right)), votes.score
    table = table.where(table.label_codes >= 0)
    return table, renumber(table.left), scale.values[table.label_codes]
