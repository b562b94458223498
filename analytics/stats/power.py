"""The chance that the default interval excludes zero, for a difference between two systems."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy import special

from analytics.stats.arrays import Floats
from analytics.stats.clustered import LANDSLIDE
from analytics.stats.difference import CASES_TO_TRUST_ANSWERS, tango_variance
from analytics.stats.estimate import t_quantile
from analytics.stats.means import MIN_EFFECTIVE_RATERS

QUANTILES = (np.arange(24) + 0.5) / 24
LEAST_VARIANCE = 0.01  # Of one vote.
ORDER_GROWTH = 1 / 3
# Past this share of wins less losses, a ranking goes by the score interval. The variance grows as 1 / (1 - lead²).
LANDSLIDE_LEAD = round((1 - 1 / LANDSLIDE) ** 0.5, 3)


@dataclass(frozen=True)
class Variances:
    """The variances of the difference, as one judgment of each system on one case shows it."""

    case: float
    rater: float
    noise: float
    shared: float = 0  # A case's own difficulty. It cancels, but not within one rater's answers.
    cluster: float = 0  # The part of `case` that all the cases of a cluster have in common.


@dataclass(frozen=True)
class Sample:
    """The size of a planned study, and how its raters share the work."""

    cases: int
    cluster_size: float
    per_unit: int
    loads: Floats  # Each rater's expected share of the judgments.

    @property
    def answers(self) -> int:
        return self.cases * self.per_unit

    @property
    def clusters(self) -> float:
        return self.cases / self.cluster_size

    @property
    def same_rater(self) -> float:
        """The chance that two judgments of different units come from one rater."""
        return float(self.loads @ self.loads)

    @property
    def unseen(self) -> float:
        """The share of the units that the rater of a typical judgment does not judge."""
        return max(1 - self.per_unit * self.same_rater, 0)

    @property
    def effective_raters(self) -> float:
        """The effective number of raters. Chance makes the real loads a little less even than the expected ones."""
        return 1 / (self.same_rater + self.unseen / self.answers)


@dataclass(frozen=True)
class Outlook:
    """What a study of some size will see. Power is averaged over the interval's width, which varies between studies."""

    parts: Variances
    sample: Sample
    error: float  # The true standard error of the difference.
    estimated: Floats  # Equally likely values of the variance that the study will estimate.
    t: float

    def power_of_means(self, lead: float) -> float:
        """Returns the power of the t interval for a difference in means."""
        return self._chance_to_clear(lead, self.t * np.sqrt(self.estimated))

    def power_of_order(self, lead: float) -> float:
        """Returns the power for scores compared by their order, where the score bound asks more of a large lead.

        The growth is fitted to simulated scales of five.
        """
        standardized = lead**2 / (self.parts.case + self.parts.rater + self.parts.noise)
        growth = 1 + standardized * ORDER_GROWTH
        return self._chance_to_clear(lead, self.t * np.sqrt(self.estimated * growth))

    def power_of_strengths(self, lead: float, ties: float) -> float:
        """Returns the power of a verdict from strengths. `lead` is the share of wins less that of losses."""
        margins = self.t * np.sqrt(self.estimated / max(1 - ties - lead**2, LEAST_VARIANCE))
        return self._chance_to_clear(lead, np.interp(margins, *_leads_that_decide(ties), right=np.inf))

    def power_of_rates(self, lead: float, margin: float) -> float:
        """Returns the power for wins less losses, where Tango's score bound must also lie above -`margin`."""
        variance, clusters = self.parts.case + self.parts.rater + self.parts.noise, self.sample.clusters
        decisive = min(variance + lead**2, 1)
        pairs = variance / self.estimated  # The independent pairs of answers that the study is worth.
        if self.sample.answers > clusters:  # Further answers in a cluster count only once enough clusters differ.
            trusted = decisive * clusters / (decisive * clusters + CASES_TO_TRUST_ANSWERS)
            pairs = np.minimum(pairs, clusters + (self.sample.answers - clusters) * trusted)
        at_margin = tango_variance(lead, decisive, -margin)
        return self._chance_to_clear(lead + margin, self.t * np.sqrt(np.maximum(self.estimated, at_margin / pairs)))

    def _chance_to_clear(self, effect: float, needed: Floats) -> float:
        return float(special.ndtr((effect - needed) / self.error).mean())


def outlook(parts: Variances, sample: Sample, alpha: float, *, by_rater: bool) -> Outlook:
    """Predicts a study's error. `by_rater` is whether its result must hold for other raters, which one cannot show."""
    answers, unseen, raters = sample.answers, sample.unseen, sample.effective_raters
    of_cases = parts.cluster / sample.clusters + (parts.case - parts.cluster) / sample.cases
    by_case = of_cases + (parts.noise + parts.rater * unseen) / answers
    estimated = by_case * _relative_chi_square(sample.clusters - 1)[:, None]
    if not by_rater:
        return Outlook(parts, sample, by_case**0.5, estimated, t_quantile(alpha, sample.clusters - 1))
    error = (of_cases + parts.rater / raters + parts.noise / answers) ** 0.5
    if raters < MIN_EFFECTIVE_RATERS:
        return Outlook(parts, sample, error, estimated, np.inf)
    others_in_cell = (sample.cluster_size - 1) * (1 - unseen)  # A rater's further answers on one cluster.
    cell = parts.rater + parts.noise + parts.case + parts.shared * unseen
    cell += others_in_cell * (parts.cluster + parts.rater)
    between_raters = _variance_by_rater(parts, sample)
    estimated = np.maximum(estimated + np.maximum(between_raters - cell / answers, 0), between_raters)
    return Outlook(parts, sample, error, estimated, t_quantile(alpha, min(sample.clusters, raters) - 1))


@lru_cache(maxsize=16)
def _leads_that_decide(ties: float) -> tuple[Floats, Floats]:
    """Returns margins, in standard deviations of one vote, and the lead in votes that just clears each.

    Votes vary less the more one-sided they are, while on the scale of strengths a large lead has a larger error. In a
    small study, only a large lead can decide, so both matter.
    """
    leads = np.linspace(0, 1 - ties, 400, endpoint=False)
    by_strength = np.arctanh(leads) * (1 - leads**2)
    by_score = leads * np.sqrt(1 - leads**2)
    cleared = np.where(leads < LANDSLIDE_LEAD, by_strength, by_score) / np.sqrt(1 - ties - leads**2)
    return np.maximum.accumulate(cleared), leads


def _variance_by_rater(parts: Variances, sample: Sample) -> Floats:
    """Returns quantiles of the variance that clustering by rater will estimate, by Satterthwaite's approximation.

    That estimate is the sum of squares of the raters' totals, each less its share of the grand total. Where a few
    raters do much of the work, it is both smaller and less steady than their number suggests.
    """
    loads, same_rater = sample.loads, sample.same_rater
    by_chance = parts.rater + (parts.case + parts.shared) / (1 - same_rater)
    totals = loads**2 * parts.rater + loads * (parts.noise + by_chance * sample.unseen) / sample.answers
    # The centred totals have the covariance diag(totals) - loads·offsetsᵀ - offsets·loadsᵀ.
    offsets = totals - totals.sum() * loads / 2
    trace = totals.sum() - 2 * loads @ offsets
    trace_of_square = totals @ totals - 4 * (totals * loads) @ offsets
    trace_of_square += 2 * (loads @ offsets) ** 2 + 2 * same_rater * offsets @ offsets
    return trace / (1 - same_rater) * _relative_chi_square(trace**2 / trace_of_square)


def _relative_chi_square(degrees: float) -> Floats:
    """Returns quantiles of chi-square over its degrees, which are rounded so that a search can use the cache."""
    return _chi_square_quantiles(float(f"{max(degrees, 1):.3g}"))


@lru_cache(maxsize=4096)
def _chi_square_quantiles(degrees: float) -> Floats:
    return special.chdtri(degrees, QUANTILES) / degrees
