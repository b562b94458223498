"""Whether the latest cases clearly fail more often than a threshold allows. It may be asked after every answer."""

from dataclasses import dataclass

import numpy as np
from scipy.special import rel_entr

from analytics.stats.arrays import Codes, Floats, Mask, code_count, sum_by
from analytics.stats.means import effective_count

# The latest cases are tested in windows of these sizes. By Chernoff's bound, one that keeps the threshold reaches
# this evidence with a chance of at most exp(-EVIDENCE).
WINDOWS, EVIDENCE = [25 * 2**doublings for doublings in range(9)], 9
# The level that a queue began with is taken from at most the first of these numbers of cases, and at least the second.
FIRST_CASES, FEWEST_FIRST_CASES = 1000, 100
CLEAR_DECLINE = 4.5  # In standard errors.


@dataclass(frozen=True)
class Shortfall:
    rows: Mask  # The answers in the window.
    cases: int
    failure: float
    # The queue began at or above its threshold, and no rater's own answers have clearly got worse.
    by_other_raters: bool


def find_shortfall(failure: Floats, weight: Floats, case: Codes, baseline: Codes, allowed: float) -> Shortfall | None:
    """Takes the answers with the cases numbered from the oldest. Of several windows, it returns the clearest."""
    answers = np.bincount(case)
    by_case, weights = sum_by(case, failure) / answers, sum_by(case, weight) / answers

    def mean_of_last(count: int) -> float:
        return float(np.average(by_case[-count:], weights=weights[-count:]))

    found = []
    for size in sorted({min(size, len(answers)) for size in WINDOWS} - {0}):
        rate = mean_of_last(size)
        evidence = effective_count(weights[-size:]) * (rel_entr(rate, allowed) + rel_entr(1 - rate, 1 - allowed))
        # A long window must not keep the alarm up once the latest cases have recovered.
        if rate > allowed and evidence >= EVIDENCE and mean_of_last(max(size // 4, WINDOWS[0])) > allowed:
            rows = case >= len(answers) - size
            explained = _began_well(failure, weight, case, allowed) and not _declined(failure, baseline, rows)
            found.append((not explained, evidence, Shortfall(rows, size, rate, explained)))
    return max(found, key=lambda row: row[:2])[2] if found else None


def _began_well(failure: Floats, weight: Floats, case: Codes, allowed: float) -> bool:
    """Whether the first cases kept the threshold: clearly so, or on average over very many."""
    is_first = case < FIRST_CASES
    failure, weight, case = failure[is_first], weight[is_first], case[is_first]
    for count in (*WINDOWS, FIRST_CASES):
        if FEWEST_FIRST_CASES <= count <= min(code_count(case), FIRST_CASES):
            margin = 2 * np.sqrt(allowed * (1 - allowed) / count) if count < FIRST_CASES else 0
            if np.average(failure[case < count], weights=weight[case < count]) < allowed - margin:
                return True
    return False


def _declined(failure: Floats, baseline: Codes, is_recent: Mask) -> bool:
    """Tests the recent answers against the same baselines' earlier ones, as Cochran, Mantel and Haenszel do."""
    size = code_count(baseline)
    count, recent = np.maximum(sum_by(baseline, None, size), 1), sum_by(baseline, is_recent.astype(np.float64), size)
    centred = failure - (sum_by(baseline, failure, size) / count)[baseline]
    variance = sum_by(baseline, centred**2, size) / np.maximum(count - 1, 1) * recent * (count - recent) / count
    return bool(centred[is_recent].sum() > CLEAR_DECLINE * np.sqrt(variance.sum()) + 1e-9)
