"""Simulated studies with a known truth. Every rater here is simulated."""

from dataclasses import dataclass, field
from itertools import combinations

import numpy as np
from scipy.special import expit

from analytics.stats import bradley_terry
from analytics.stats.arrays import Codes, Floats
from analytics.stats.scores import Scores
from analytics.stats.votes import Votes

PER_UNIT = 3
Random = np.random.Generator


@dataclass(frozen=True)
class Design:
    strengths: Floats = field(default_factory=lambda: np.linspace(-0.75, 0.75, 6))
    raters: int = 12
    cases: int = 100
    units: int = 1000
    ties: float = 0.15
    case_sd: float = 0.8  # Of a case × system effect.
    rater_sd: float = 0.3  # Of a rater × system effect.
    lopsided: bool = False  # The k-th rater does a share of 1/k².
    neighbours: int | None = None  # Each system meets only this many on either side.
    late_raters: int = 0  # If any, only this many raters see the last system.
    ranked: int = 0  # Outputs that a rater puts in order at once, if not two.
    rare: float = 0  # If any, half of the cases come from a stratum of this share, in which the order is reversed.
    between: bool = False  # On a scale, each rater sees one system.

    @property
    def pairs(self) -> Codes:
        pairs = np.array(list(combinations(range(len(self.strengths)), 2)))
        return pairs[pairs[:, 1] - pairs[:, 0] <= (self.neighbours or len(self.strengths))]

    def truth(self) -> Floats:
        """The fit to an endless sample, by quadrature."""
        points, weights = np.polynomial.hermite_e.hermegauss(60)
        noise = points * np.sqrt(2 * (self.case_sd**2 + self.rater_sd**2))
        chance = expit(bradley_terry.gaps(self.strengths)[..., None] + noise) @ weights / weights.sum()
        chance = (1 - self.rare) * chance + self.rare * chance[::-1, ::-1]
        met = np.zeros_like(chance)
        met[tuple(self.pairs.T)] = 1
        return bradley_terry.fit((met + met.T) * (self.ties / 2 + (1 - self.ties) * chance)).strengths

    def votes(self, rng: Random) -> Votes:
        if self.ranked:
            return self._rankings(rng)
        unit = rng.choice(self.cases * len(self.pairs), self.units, replace=False).repeat(PER_UNIT)
        case, pair = np.divmod(unit, len(self.pairs))
        shown, rater = rng.permuted(self.pairs[pair], axis=1), self._raters(rng)
        if self.late_raters:
            rater = np.where(shown.max(axis=1) == len(self.strengths) - 1, rater % self.late_raters, rater)
        left, right = self._worth(rng, shown, case, rater).T
        won = rng.random(len(unit)) < expit(left - right)
        weight = 2 * np.where(case % 2, self.rare, 1 - self.rare) if self.rare else None
        return Votes(*shown.T.copy(), np.where(rng.random(len(unit)) < self.ties, 0.5, won), case, rater, weight)

    def scores(self, rng: Random) -> Scores:
        """On five levels. Raters also differ in severity, and cases in difficulty."""
        systems = len(self.strengths)
        case, system = np.divmod(np.arange(self.cases * systems).repeat(PER_UNIT), systems)
        rater = self._raters(rng, self.cases * systems)
        if self.between:
            each = self.raters // systems
            rater = system * each + (rater[::PER_UNIT].repeat(PER_UNIT) + np.arange(len(case)) % PER_UNIT) % each
        felt = self._worth(rng, system[:, None], case, rater)[:, 0] + rng.normal(0, 0.7, len(case))
        felt += rng.normal(0, 0.5, self.cases)[case] + rng.normal(0, 0.5, self.raters)[rater]
        level = np.digitize(felt, [-1.5, -0.5, 0.5, 1.5])
        return Scores(system, case, rater, level, level + 1.0)

    def _rankings(self, rng: Random) -> Votes:
        """With Gumbel noise, each two outputs of a ranking follow the same law as a vote on them."""
        shown = rng.random((self.units, len(self.strengths))).argsort()[:, : self.ranked].repeat(PER_UNIT, axis=0)
        case, rater = (np.arange(self.units) % self.cases).repeat(PER_UNIT), self._raters(rng)
        felt = self._worth(rng, shown, case, rater) + rng.gumbel(size=shown.shape)
        a, b = np.triu_indices(self.ranked, 1)
        won = (felt[:, a] > felt[:, b]).ravel().astype(np.float64)
        return Votes(shown[:, a].ravel(), shown[:, b].ravel(), won, case.repeat(len(a)), rater.repeat(len(a)))

    def _raters(self, rng: Random, units: int | None = None) -> Codes:
        """Different ones for each unit."""
        units, shares = units or self.units, 1 / np.arange(1, self.raters + 1) ** (2 if self.lopsided else 0)
        if self.raters > 100:
            return (
                rng.integers(self.raters, size=(units, 1)) + rng.integers(1, 300, (units, PER_UNIT)).cumsum(1)
            ).ravel() % self.raters
        return (rng.exponential(size=(units, self.raters)) / shares).argsort()[:, :PER_UNIT].ravel()

    def _worth(self, rng: Random, shown: Codes, case: Codes, rater: Codes) -> Floats:
        by_case = rng.normal(0, self.case_sd, (self.cases, len(self.strengths)))
        by_rater = rng.normal(0, self.rater_sd, (self.raters, len(self.strengths)))
        reversed_ = (case % 2 == 1)[:, None] & bool(self.rare)
        strengths = np.where(reversed_, self.strengths[::-1][shown], self.strengths[shown])
        return strengths + by_case[case[:, None], shown] + by_rater[rater[:, None], shown]
