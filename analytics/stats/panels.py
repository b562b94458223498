"""What a change of raters can do to a leaderboard, whose systems were judged at different times.

A panel is the raters who began between two joinings. The fit may take one link of a comparison from one panel and the
next from another, and then a difference between the panels passes for one between the systems. So each difference is
also estimated within the panels, where that cannot happen, and its interval must take that estimate in.
"""

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.special import expit, ndtri

from analytics.stats.arrays import Codes, Floats, code_count, per_group, ratio, renumber, rows_by, sum_by
from analytics.stats.bradley_terry import Fit, gap_variances, gaps
from analytics.stats.means import two_way, weighted
from analytics.stats.votes import Votes

# Where no panel has linked two systems, the error that panels may cause is taken to have this deviation, in log-odds.
UNSEEN_SHIFT = 0.7
# How many standard errors of that error an interval allows for.
REACH = 3
# The chance, at one reading, of saying that panels differ when they do not.
FALSE_WARNING = 0.01
TINY = 1e-9


class Panels:
    def __init__(self, votes: Votes, panel: Codes, fit: Fit) -> None:
        self.votes, self.panel, self.fit, self.size = votes, renumber(panel), fit, len(fit.strengths)
        chance = expit(gaps(fit.strengths))[votes.left, votes.right]
        self.residuals = weighted(votes.score - chance, votes.weight)
        self.information = weighted(chance * (1 - chance), votes.weight)
        self.by_panel = [self._score_and_information(rows) for rows in rows_by(self.panel)]
        self.dispersion = self._dispersion()
        self.shift, self.variance = self._within_panels()

    def widen(self, margins: Floats) -> Floats:
        """Stretches the reach below each difference to the lower end of the estimate within panels."""
        return np.maximum(margins, np.sqrt(margins**2 + REACH**2 * self.variance) - self.shift)

    @property
    def differ_clearly(self) -> bool:
        """Whether some panel gives some system more or fewer wins than the fit expects, beyond chance."""
        distances: list[float] = []
        for score, information in self.by_panel:
            variance = np.diag(information) - (information @ self.fit.covariance * information).sum(axis=1)
            is_seen = variance > 1  # With fewer votes than this stands for, a score is far from normal.
            distances += (np.abs(score[is_seen]) / np.sqrt(self.dispersion * variance[is_seen])).tolist()
        return bool(distances) and bool(max(distances) > -ndtri(FALSE_WARNING / 2 / len(distances)))

    def _within_panels(self) -> tuple[Floats, Floats]:
        """Returns how far each difference moves if no link crosses panels, and the variance that this adds.

        Each panel that links two systems gives its own estimate, one Newton step from the fit. They are averaged by
        their precision.
        """
        precision, moves = np.zeros((2, self.size, self.size))
        for score, information in self.by_panel:
            group = connected_components(information != 0, directed=False)[1]
            is_linked = group[:, None] == group[None, :]
            covariance = np.linalg.inv(information + is_linked)  # Filling each group's free direction changes no gap.
            weight = np.nan_to_num(ratio(is_linked, gap_variances(covariance), least=TINY))
            precision += weight
            moves += weight * gaps(covariance @ score)
        added = np.maximum(1 / np.maximum(precision, TINY) - gap_variances(self.fit.covariance), 0) * self.dispersion
        # A very unsure estimate gives way to what is assumed of an unseen shift.
        trust = UNSEEN_SHIFT**2 / (UNSEEN_SHIFT**2 + added)
        variance = trust * added
        np.fill_diagonal(variance, 0)
        return trust * moves / np.maximum(precision, TINY), variance

    def _score_and_information(self, rows: Codes) -> tuple[Floats, Floats]:
        left, right, size, residuals = self.votes.left[rows], self.votes.right[rows], self.size, self.residuals[rows]
        links = sum_by(left * size + right, self.information[rows], size * size).reshape(size, size)
        links = links + links.T
        return sum_by(left, residuals, size) - sum_by(right, residuals, size), np.diag(links.sum(axis=1)) - links

    def _dispersion(self) -> float:
        """Returns how many times as much a panel's scores vary as independent votes' would, by case and by rater."""
        votes, system = self.votes, np.r_[self.votes.left, self.votes.right]
        residuals, information = np.r_[self.residuals, -self.residuals], np.tile(self.information, 2)
        in_panel = renumber(np.tile(self.panel, 2), system)
        total = np.maximum(sum_by(in_panel, information), TINY)
        # What the whole panel thinks of a system is taken out, or a real shift would pass for noise.
        residuals = residuals - information * (sum_by(in_panel, residuals) / total)[in_panel]

        def by(cluster: Codes) -> Floats:
            cell = renumber(in_panel, cluster)
            held = sum_by(cell, information)
            expected = (held * (1 - held / total[per_group(cell, in_panel)])).sum()
            return np.array((sum_by(cell, residuals) ** 2).sum() / expected if expected > TINY else 1.0)

        clustered = two_way(by(np.tile(votes.case, 2)), by(np.tile(votes.rater, 2)), by(np.arange(len(system))))
        return max(float(clustered), 0.1)


def several_panels(votes: Votes, fit: Fit) -> Panels | None:
    """Returns None unless several panels have judged, and more than two systems."""
    if votes.panel is None or len(fit.strengths) < 3 or np.ptp(votes.panel) == 0:
        return None
    return Panels(votes, votes.panel, fit)


def panels_of(rater: Codes, period: Codes) -> Codes:
    """Returns each rater's panel: the period in which they began. The judgments are in the order given.

    `period` is that of each judgment's item. An old item may be judged again, so the latest so far counts.
    """
    panels = np.zeros(code_count(rater), dtype=np.int64)
    raters, first = np.unique(rater, return_index=True)
    panels[raters] = np.maximum.accumulate(period)[first]
    return panels
