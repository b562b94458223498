"""How alike answers are within a case, a cluster and a rater. A plan starts from these shares of the variance.

Each is estimated by the method of moments, and a low estimate is then shrunk toward the usual share. A small pilot
often shows no difference between raters by chance, and a plan that believed it would ask for far too few.
"""

from dataclasses import dataclass
from functools import cache
from itertools import combinations
from typing import Any

import numpy as np

from analytics.stats.arrays import Codes, Floats, code_count, per_group, renumber, sum_by

FEWEST_PAIRS = 20
# Those of the simulated studies in docs/statistics.md.
USUAL_CASE_SHARE, USUAL_RATER_SHARE, USUAL_SHARED_SHARE = 0.2, 0.02, 0.2
# Before any answers, a share is lognormal with the usual one as its mean. This is the deviation of its logarithm.
PRIOR_SPREAD = 1.0
POSSIBLE_SHARES = np.geomspace(1e-4, 0.99, 2000)


@dataclass(frozen=True)
class Likeness:
    """Shares of one answer's variance. None where too few answers have that in common."""

    sd: float
    case: float | None = None  # This case favours this system.
    cluster: float | None = None  # The part of `case` that all the cases of a cluster have in common.
    rater: float | None = None  # This rater favours this system.
    shared: float | None = None  # This case is hard for every system.


@dataclass(frozen=True)
class _Correlation:
    """The correlation between the two answers of some kind of pair."""

    value: float
    pairs: float  # The effective number, in both orders.
    groups: float  # The effective number of cases, clusters or raters that the pairs come from.
    lost: float  # The part of the true correlation that the fitted means take up.


class _Answers:
    def __init__(self, standardized: Floats, **keys: Codes) -> None:
        self.values, self.keys = standardized, keys
        self._grouped = cache(self._group_by)

    def correlation(self, same: tuple[str, ...], different: tuple[str, ...], usual: float) -> _Correlation | None:
        """Correlates the pairs of answers that agree in every key of `same`, and in none of `different`.

        The first key is the source. Pairs from a source with many answers weigh less, as they tell of that one alone.
        """
        group, sizes, _ = self._grouped(frozenset(same))
        products, pairs = np.zeros((2, len(sizes)))
        for count in range(len(different) + 1):  # By inclusion and exclusion.
            for also_same in combinations(different, count):
                part, part_sizes, sums = self._grouped(frozenset(same + also_same))
                group_of_part = per_group(part, group)
                products += (-1) ** count * sum_by(group_of_part, sums**2)
                pairs += (-1) ** count * sum_by(group_of_part, part_sizes**2)
        if pairs.sum() < 2 * FEWEST_PAIRS:
            return None
        source = per_group(group, self.keys[same[0]])
        answers = sum_by(source, sizes)
        weights = (1 + usual * answers / code_count(self.keys["subject"]))[source] ** -2.0
        weights /= weights @ pairs
        parts, loads = weights * pairs, answers / answers.sum()
        lost = 2 * parts @ loads[source] - loads @ loads
        return _Correlation(float(weights @ products), 1 / float(weights @ parts), 1 / float(parts @ parts), lost)

    def _group_by(self, names: frozenset[str]) -> tuple[Codes, Floats, Floats]:
        group = renumber(*(self.keys[name] for name in sorted(names)))
        return group, sum_by(group, None), sum_by(group, self.values)


def likeness(
    residuals: Floats, subject: Codes, case: Codes, cluster: Codes, rater: Codes, *, fitted: int, are_scores: bool
) -> Likeness:
    """Estimates the shares of the variance. A subject is a pair of systems for votes, and a system for scores.

    Codes run from 0 without gaps. `fitted` is the number of strengths or means that were fitted to get the residuals.
    """
    sd = float(np.sqrt(np.mean(residuals**2)))
    if sd < 1e-6:
        return Likeness(0)
    answers = _Answers(residuals / sd, subject=subject, case=case, cluster=cluster, rater=rater)
    subjects, is_clustered = code_count(subject), code_count(cluster) < code_count(case)
    # Scores of different systems are compared, which uses up one system's worth of the groups.
    independent = 1 - 1 / subjects if are_scores and subjects > 1 else 1

    def for_all_systems(source: str, different: tuple[str, ...], usual: float) -> _Correlation | None:
        return answers.correlation((source,), ("subject", *different), usual) if are_scores else None

    def favour(source: str, different: tuple[str, ...], usual: float, others_in_mean: float) -> float | None:
        """Returns the share that is `source` favouring one system. Others add `others_in_mean` to a fitted mean."""
        within = answers.correlation((source, "subject"), different, usual)
        across = for_all_systems(source, different, usual)
        # Where each rater scores one system, their taste cannot be told from their severity.
        if within is None or within.lost > 0.9 or (are_scores and source == "rater" and across is None):
            return None
        estimate = (within.value - (across.value if across else 0) + others_in_mean) / (1 - within.lost)
        shrunk = _shrink_share(estimate, within, max(within.groups * independent - 1, 1), usual)
        # Too low a share wastes the whole study, and too high a one only some judgments. So a high one stands.
        return min(max(float(estimate), shrunk), 1)

    noise_in_mean = fitted / len(residuals)
    by_case = favour("case", ("rater",), USUAL_CASE_SHARE, noise_in_mean)
    by_cluster = None
    if is_clustered:
        by_cluster = favour("cluster", ("case", "rater"), by_case or USUAL_CASE_SHARE, noise_in_mean)
    cases_in_mean = (by_case or 0) / code_count(cluster)
    by_rater = favour(
        "rater", ("cluster" if is_clustered else "case",), USUAL_RATER_SHARE, noise_in_mean + cases_in_mean
    )
    shared = None if are_scores else 0.0
    if difficulty := for_all_systems("case", ("rater",), USUAL_SHARED_SHARE):
        shared = _shrink_share(difficulty.value, difficulty, max(difficulty.groups - 1, 1), USUAL_SHARED_SHARE)
    return Likeness(sd, by_case, by_cluster, by_rater, shared)


def typical_cluster_size(sizes: Floats) -> float:
    """Returns the size of the average case's cluster. The cases divided by it are the effective number of clusters."""
    return float(sizes @ sizes / sizes.sum())


def _shrink_share(estimate: float, evidence: _Correlation, degrees: float, usual: float) -> float:
    """Returns the share's posterior mean. The variance between groups varies as a chi-square on `degrees`."""
    shares = POSSIBLE_SHARES
    noise = np.sqrt(evidence.groups / evidence.pairs)  # About one over the answers in a group.

    def between_over_within(share: Any) -> Any:
        return share / (1 - share) + noise

    observed = max(between_over_within(min(estimate, shares[-1])), noise / 100)
    relative = observed / between_over_within(shares)
    log_likelihood = degrees / 2 * (np.log(relative) - relative)
    log_posterior = log_likelihood - (np.log(shares / usual) / PRIOR_SPREAD + PRIOR_SPREAD / 2) ** 2 / 2
    return float(np.average(shares, weights=np.exp(log_posterior - log_posterior.max())))
