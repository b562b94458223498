"""What a change of raters can do to a leaderboard, whose systems were judged at different times.

A panel is the raters who began between two joinings. Each panel may favour each system by an amount of its own. A
comparison that leans on one panel for some links and on another for the rest takes those amounts in, so its error is
raised by what they could add. How large they are is learnt from the systems that several panels have judged.
"""

from functools import cached_property

import numpy as np
from scipy.special import expit, softmax

from analytics.stats.arrays import Codes, Floats, code_count, per_group, ratio, renumber, rows_by, sum_by
from analytics.stats.bradley_terry import Fit, gaps
from analytics.stats.means import two_way
from analytics.stats.votes import Votes

# The standard deviations of those amounts that are weighed, in log-odds, and the scale of their half-normal prior.
SPREADS = np.linspace(0, 1.2, 25)
USUAL_SPREAD = 0.25
# Panels differ clearly if the votes are this many times as likely, in logs, with some spread as with none.
CLEARLY = 4.0
TINY = 1e-9


class PanelShift:
    def __init__(self, votes: Votes, panel: Codes, fit: Fit) -> None:
        self.votes, self.panel, self.fit, self.size = votes, renumber(panel), fit, len(fit.strengths)
        chance, weight = expit(gaps(fit.strengths))[votes.left, votes.right], votes.weight
        self.residuals = (votes.score - chance) * (1 if weight is None else weight)
        self.information = chance * (1 - chance) * (1 if weight is None else weight)
        self.by_panel = [self._score_and_information(rows) for rows in rows_by(self.panel)]

    @property
    def differs_clearly(self) -> bool:
        return bool(self._log_likelihoods.max() - self._log_likelihoods[0] > CLEARLY)

    @cached_property
    def variance(self) -> float:
        """The expected square of the amount by which a panel favours a system."""
        return float(softmax(self._log_likelihoods - (SPREADS / USUAL_SPREAD) ** 2 / 2) @ SPREADS**2)

    def added_variances(self) -> tuple[Floats, Floats]:
        """Returns what to add to the variance of each difference, and of each strength.

        A panel's liking for the very systems that are compared is its view of them, and no error. So nothing is added
        where there is one panel, or where only the two systems' own meetings count.
        """
        squares, own_gaps, own_strengths = np.zeros((self.size, self.size)), 0.0, 0.0
        for _, information in self.by_panel:
            pull = information @ self.fit.covariance  # How each strength follows this panel's likings.
            squares += pull.T @ pull
            own_gaps += _of_gaps(pull) ** 2 / 2
            own_strengths += np.diag(pull) ** 2 / (1 - 1 / self.size)
        of_gaps, of_strengths = _of_gaps(squares) - own_gaps, np.diag(squares) - own_strengths
        return self.variance * np.maximum(of_gaps, 0), self.variance * np.maximum(of_strengths, 0)

    def _score_and_information(self, rows: Codes) -> tuple[Floats, Floats]:
        left, right, size, residuals = self.votes.left[rows], self.votes.right[rows], self.size, self.residuals[rows]
        links = sum_by(left * size + right, self.information[rows], size * size).reshape(size, size)
        links = links + links.T
        return sum_by(left, residuals, size) - sum_by(right, residuals, size), np.diag(links.sum(axis=1)) - links

    @cached_property
    def _log_likelihoods(self) -> Floats:
        """The restricted likelihood of each of SPREADS, taking each panel's scores as normal."""
        directions, amounts, scores = [], [], []
        for score, information in self.by_panel:
            values, vectors = np.linalg.eigh(information)
            seen = values > TINY * max(values[-1], 1)
            directions.append(vectors[:, seen])
            amounts.append(values[seen])
            scores.append(score @ vectors[:, seen])
        direction, amount, score = np.hstack(directions), np.concatenate(amounts), np.concatenate(scores)
        dispersion, likelihoods = self._dispersion(), []
        for spread in SPREADS:
            noise = dispersion + spread**2 * amount
            precision = (direction * (amount / noise)) @ direction.T + 1 / self.size
            pooled = direction @ (score / noise)
            unexplained = (score**2 / (amount * noise)).sum() - pooled @ np.linalg.solve(precision, pooled)
            likelihoods.append(-(np.log(noise).sum() + unexplained + np.linalg.slogdet(precision)[1]) / 2)
        return np.array(likelihoods)

    def _dispersion(self) -> float:
        """Returns how many times as much a panel's scores vary as independent votes' would, by case and by rater."""
        votes, system = self.votes, np.r_[self.votes.left, self.votes.right]
        residuals, information = np.r_[self.residuals, -self.residuals], np.tile(self.information, 2)
        in_panel = renumber(np.tile(self.panel, 2), system)
        total = sum_by(in_panel, information)
        # What the whole panel thinks of a system is taken out, or a real shift would pass for noise.
        residuals = residuals - information * np.nan_to_num(ratio(sum_by(in_panel, residuals), total))[in_panel]

        def by(cluster: Codes) -> float:
            cell = renumber(in_panel, cluster)
            held = sum_by(cell, information)
            expected = (held * (1 - held / np.maximum(total[per_group(cell, in_panel)], TINY))).sum()
            return float((sum_by(cell, residuals) ** 2).sum() / expected) if expected > TINY else 1.0

        clusters = np.tile(votes.case, 2), np.tile(votes.rater, 2), np.arange(len(system))
        return max(float(two_way(*(np.array(by(cluster)) for cluster in clusters))), 0.1)


def panel_shift(votes: Votes, fit: Fit) -> PanelShift | None:
    """Returns None unless several panels have judged, and more than two systems."""
    if votes.panel is None or len(fit.strengths) < 3 or np.ptp(votes.panel) == 0:
        return None
    return PanelShift(votes, votes.panel, fit)


def panels_of(rater: Codes, period: Codes) -> Codes:
    """Returns each rater's panel: the period in which they began. The judgments are in the order given.

    `period` is that of each judgment's item. An old item may be judged again, so the latest so far counts.
    """
    panels = np.zeros(code_count(rater), dtype=np.int64)
    raters, first = np.unique(rater, return_index=True)
    panels[raters] = np.maximum.accumulate(period)[first]
    return panels


def _of_gaps(matrix: Floats) -> Floats:
    return np.add.outer(np.diag(matrix), np.diag(matrix)) - matrix - matrix.T
