"""Prediction-powered inference: people's mean on a random sample, corrected by how a judge rates that sample and all.

The correction is zero on average whatever the judge says, so a bad judge brings no bias. Its weight is fitted, as in
Angelopoulos, Duchi and Zrnic's PPI++, and falls to zero for a judge that predicts nothing.
"""

from dataclasses import dataclass, replace

import numpy as np

from analytics.stats.arrays import Codes, Floats, Mask, code_count, ratio, sum_by
from analytics.stats.means import Clusters, Means

# With fewer judged cases, fitting the judge's weight costs more than it gives.
FEWEST_CASES = 20
# A sample may hold none of the judge's rarer errors. By the rule of three, this many could have been expected.
UNSEEN_ERRORS = 3


@dataclass(frozen=True)
class Population:
    """The units that an estimate is about. It is the mean over side 0, less that over side 1 if there is one."""

    cluster: Codes
    side: Codes
    weight: Floats

    @property
    def sign(self) -> Codes:
        return 1 - 2 * self.side

    def shares(self, weight: Floats | Mask) -> Floats:
        """Returns each unit's share of its side, after weighting it further by `weight`."""
        weights = self.weight * weight
        return np.nan_to_num(ratio(weights, sum_by(self.side, weights)[self.side]))

    def mean(self, values: Floats, shares: Floats) -> tuple[float, Floats]:
        """Returns the mean, and each unit's influence on it."""
        means = sum_by(self.side, shares * values)
        return float(self.sign * shares @ values), self.sign * shares * (values - means[self.side])


@dataclass(frozen=True)
class Sample:
    """People's answers on some of the units."""

    unit: Codes
    rater: Codes
    value: Floats
    chance: Floats  # For every unit of the population: that it would be among these.


class PeoplesMean:
    """The mean of people's answers over a population. Each unit counts once, however many people answered it."""

    def __init__(self, population: Population, sample: Sample) -> None:
        self.population, self.sample = population, sample
        self.answers = np.bincount(sample.unit, minlength=len(population.side))
        self.shares = population.shares(np.nan_to_num(ratio(self.answers > 0, sample.chance)))
        side, row_shares = population.side[sample.unit], self.shares[sample.unit] / self.answers[sample.unit]
        means = sum_by(side, row_shares * sample.value)
        self.value = float(means[0] - means[1:].sum())
        self.influence = (1 - 2 * side) * row_shares * (sample.value - means[side])
        self.clusters = Clusters(population.cluster[sample.unit], sample.rater, weight=row_shares)

    def alone(self, limits: tuple[float, float], *, is_rate: bool) -> Means:
        """Returns the mean with its clustered error, with no help from a judge."""
        return self.clusters.with_error(np.array([self.value]), self.influence, limits, is_rate=is_rate)

    def joined(self, value: float, own_weight: float, by_unit: Floats, limits: tuple[float, float]) -> Means:
        """Gives an error to an estimate that also rests on what no rater gave, with this influence from each unit."""
        cluster, rows = self.population.cluster, self.sample.unit
        rest, answers = sum_by(cluster, by_unit * (self.answers == 0)), np.bincount(cluster, self.answers)
        spread = by_unit[rows] / self.answers[rows] + rest[cluster[rows]] / answers[cluster[rows]]
        means = self.clusters.with_error(np.clip([value], *limits), own_weight * self.influence + spread, limits)
        return replace(means, error=np.sqrt(means.error**2 + (rest[answers == 0] ** 2).sum()))


def powered_mean(
    people: PeoplesMean, guesses: Floats, limits: tuple[float, float], *, is_rate: bool, sent: Mask | None = None
) -> Means:
    """Returns people's mean, corrected by the judge's guesses.

    A guess is NaN where the judge has none. The units in `sent` had a better chance of people's answers.
    """
    population, plain = people.population, people.alone(limits, is_rate=is_rate)
    cases, clusters = people.clusters.overall[0], code_count(population.cluster)
    if cases < FEWEST_CASES:
        return plain
    by_people = sum_by(population.cluster[people.sample.unit], people.influence, clusters)
    controls = [
        _control_variate(people, guesses),
        *([] if sent is None else [_control_variate(people, sent.astype(np.float64))]),
    ]
    while controls:
        by_cluster = np.column_stack([sum_by(population.cluster, influence) for _, influence in controls])
        weights = np.linalg.lstsq(by_cluster, by_people, rcond=1e-9)[0]
        # A judge that points the wrong way is more likely chance than a find.
        is_judge_dropped = sent is not None and len(controls) == 1
        if weights[0] > 0 or is_judge_dropped:
            break
        controls = controls[1:]
    explained = 1 - float(ratio(((by_people - by_cluster @ weights) ** 2).sum(), by_people @ by_people, least=1e-20))
    if not (controls and explained > 1e-9):
        return plain
    gaps, influences = map(np.array, zip(*controls, strict=True))
    means = people.joined(people.value - weights @ gaps, 1, -weights @ influences, limits)
    fitted, step = len(controls), np.diff(np.unique(people.sample.value)).min()
    unseen = explained * UNSEEN_ERRORS * (step * people.shares.max() / max(1, people.answers.max() / 2)) ** 2
    variance = means.error**2 * (cases - 1) / (cases - 1 - fitted) + unseen
    worth = plain.error**2 / variance
    return replace(means, error=np.sqrt(variance), n=np.ceil(plain.n * worth).astype(np.int64), is_rate=is_rate)


def _control_variate(people: PeoplesMean, guesses: Floats) -> tuple[float, Floats]:
    """Returns the guesses' mean on the sample less that on all, and each unit's influence on this gap."""
    population, known = people.population, ~np.isnan(guesses)
    typical = sum_by(population.side, population.shares(known) * np.nan_to_num(guesses))
    centred = np.where(known, guesses - typical[population.side], 0)
    centred[np.abs(centred) < 1e-9] = 0
    (sampled, on_sample), (overall, on_all) = (
        population.mean(centred, shares) for shares in (people.shares, population.shares(np.ones(len(known))))
    )
    influence = on_sample - on_all
    return sampled - overall, np.where(np.abs(influence) < 1e-14, 0, influence)
