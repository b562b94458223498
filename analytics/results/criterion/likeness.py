"""What these answers say about the size that a study like this one needs."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np
from scipy.special import expit

from analytics.results.criterion.choices import Scale
from analytics.results.criterion.pairwise import votes_of
from analytics.results.criterion.systems import labels_of
from analytics.results.table import RatingTable
from analytics.stats.codes import count_of, per_group, renumbered, summed
from analytics.stats.likeness import likeness, typical_size
from analytics.stats.loads import skew_of


def describe_likeness(table: RatingTable, scale: Scale, results: Mapping[str, Any]) -> dict[str, Any] | None:
    if table.are_votes:
        table, votes = votes_of(table)
        by_name = {entry["system"]: entry["strength"]["value"] for entry in results["ranking"]}
        strength, values = np.array([by_name.get(name, 0) for name in table.systems]), votes.score
        residuals = (values - expit(strength[votes.left] - strength[votes.right])) * np.sign(votes.right - votes.left)
        subject = renumbered(np.minimum(votes.left, votes.right), np.maximum(votes.left, votes.right))
        fitted = len(by_name) - 1
    elif scale.values is None:
        return None
    else:
        table = table.where(labels_of(table) >= 0)
        subject, values = renumbered(table.left), scale.values[labels_of(table)]
        residuals = values - (summed(subject, values) / summed(subject, None))[subject]
        fitted = count_of(subject)
    if not len(values):
        return None
    case, cluster, rater = (renumbered(codes) for codes in (table.case, table.cluster, table.rater))
    shares = likeness(residuals, subject, case, cluster, rater, fitted=fitted, are_scores=not table.are_votes)
    is_rate = not table.are_votes and scale.values is not None and set(scale.values.tolist()) == {0, 1}
    return asdict(shares) | {
        "cluster_size": typical_size(summed(per_group(case, cluster), None)),
        "load_skew": skew_of(rater, renumbered(case, subject)),
        "ties": float(np.mean(values == 0.5)) if table.are_votes else None,
        "pass_rate": float(values.mean()) if is_rate else None,
    }
