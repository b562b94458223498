"""Pairwise votes as arrays, with one row for each vote."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from analytics.stats.arrays import Codes, Floats, Mask, code_count
from analytics.stats.means import Clusters, SystemClusters, system_clusters


@dataclass(frozen=True)
class Votes:
    left: Codes
    right: Codes
    score: Floats  # The left system's: 1, ½ or 0.
    case: Codes
    rater: Codes
    weight: Floats | None = None  # Of each vote's case, in a stratified sample.
    # On a leaderboard: the panel of each vote's rater (panels.py), and each system's share of the error (joining.py).
    panel: Codes | None = None
    shares: Floats | None = None

    def where(self, keep: Mask) -> "Votes":
        if keep.all():
            return self
        weight = None if self.weight is None else self.weight[keep]
        panel = None if self.panel is None else self.panel[keep]
        left, right, case, rater = (column[keep] for column in (self.left, self.right, self.case, self.rater))
        return Votes(left, right, self.score[keep], case, rater, weight, panel, self.shares)

    @cached_property
    def systems(self) -> int:
        return max(code_count(self.left), code_count(self.right))

    @cached_property
    def clusters(self) -> Clusters:
        return Clusters(self.case, self.rater, weight=self.weight)

    @cached_property
    def by_system(self) -> SystemClusters:
        both_sides = np.r_[self.left, self.right], np.tile(self.case, 2), np.tile(self.rater, 2)
        return system_clusters(*both_sides, *self.clusters.overall)
