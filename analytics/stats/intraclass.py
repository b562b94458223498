"""Agreement on numbers, from an analysis of variance: the intraclass correlations, and Kendall's W."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from analytics.stats.arrays import Floats, code_count, count_distinct, ratio, renumber, sum_by, total_and_without_each
from analytics.stats.estimate import Estimate, undefined
from analytics.stats.jackknife import jackknife, jackknife_share
from analytics.stats.labels import Labels, row_sums
from juryroom.core.messages import Message

INCOMPLETE = Message("It needs every rater to have rated every item.")
NO_SPREAD = Message("The scores do not vary enough, or there is one item only.")
# Shrout and Fleiss's numbers for the models.
MODELS = {
    1: Message("one-way"),
    2: Message("two-way, absolute agreement"),
    3: Message("two-way, consistency"),
}


@dataclass(frozen=True)
class _Anova:
    """Each array holds the figure for all cases, and then the figure without each case."""

    units: Floats
    answers: Floats
    per_unit: Floats  # Raters, or their equivalent where units have unequal numbers.
    between: Floats  # Sums of squares.
    within: Floats
    raters: Floats


def intraclass(labels: Labels, values: Floats) -> dict[str, Estimate]:
    """Returns the six correlations: `icc_2_1` is model 2 for one rater's score, and `icc_2_k` for a unit's mean."""
    shared = labels.shared
    scores = values[shared.label]
    anova = _anova(shared, scores)
    k, units, least = anova.per_unit, anova.units, 1e-12 * (anova.between[0] + anova.within[0])
    between, within = ratio(anova.between, units - 1), ratio(anova.within, anova.answers - units)
    error, raters = ratio(anova.within - anova.raters, (units - 1) * (k - 1)), ratio(anova.raters, k - 1)
    singles = {
        1: ratio(between - within, between + (k - 1) * within, least=least),
        2: ratio(between - error, between + (k - 1) * error + ratio(k * (raters - error), units), least=least),
        3: ratio(between - error, between + (k - 1) * error, least=least),
    }
    estimates: dict[str, Estimate] = {}
    for model, icc in singles.items():
        name = _name(model, "1")
        single = jackknife(name, icc[0] if labels.basis.chance > 0 else np.nan, icc[1:], labels.basis, NO_SPREAD)
        if model > 1 and not _is_complete(shared):
            single = undefined(INCOMPLETE, labels.basis.units, name)
        estimates |= {f"icc_{model}_1": single, f"icc_{model}_k": _of_the_mean(single, float(k[0]), _name(model, "k"))}
    return estimates


def kendall_w(labels: Labels) -> Estimate:
    """Returns Kendall's W. Each rater's scores become ranks, which ties share and the jackknife holds fixed."""
    name, shared = Message("Kendall's W, corrected for ties"), labels.shared
    if not _is_complete(shared):
        return undefined(INCOMPLETE, labels.basis.units, name)
    tied = renumber(shared.rater, shared.label)
    counts = np.bincount(tied)
    ranks = (np.cumsum(counts) - counts / 2)[tied] - renumber(shared.rater) * len(shared.sizes)
    anova = _anova(shared, ranks)
    w = ratio(anova.between, anova.between + anova.within - anova.raters, least=1e-6)
    return jackknife_share(name, w[0], w[1:], labels.basis, NO_SPREAD)


def _is_complete(labels: Labels) -> bool:
    return bool((labels.sizes == count_distinct(labels.rater)).all())


def _anova(labels: Labels, scores: Floats) -> _Anova:
    x, cases = scores - scores.sum() / max(len(scores), 1), code_count(labels.case)
    answers, total, squares = (total_and_without_each(sum_by(labels.case, terms, cases)) for terms in (None, x, x * x))
    units, size_squares, of_units = (
        total_and_without_each(sum_by(labels.case_of_unit, terms, cases))
        for terms in (None, labels.sizes.astype(np.float64) ** 2, np.bincount(labels.unit, x) ** 2 / labels.sizes)
    )
    by_rater = sparse.csr_array((x, (labels.case, labels.rater)), shape=(cases, code_count(labels.rater)))
    totals = by_rater.sum(axis=0)
    of_raters = totals @ totals - np.r_[0, 2 * (by_rater @ totals) - row_sums(by_rater, 2)]
    of_mean, per_unit = ratio(total**2, answers), ratio(answers - ratio(size_squares, answers), units - 1)
    return _Anova(units, answers, per_unit, of_units - of_mean, squares - of_units, ratio(of_raters, units) - of_mean)


def _name(model: int, of: str) -> Message:
    return Message("ICC({model},{of}), {kind}", model=model, of=of, kind=MODELS[model])


def _of_the_mean(single: Estimate, k: float, name: Message) -> Estimate:
    """Turns one rater's correlation into a mean's by Spearman and Brown, whose rising formula carries the interval."""
    method = name
    if isinstance(single.method, Message) and "name" in single.method.params:  # It also names the kind of interval.
        method = single.method.format(**single.method.params | {"name": name})
    if single.value is None:
        return replace(single, method=method)
    value, low, high = (
        None if end is None else k * end / max(1 + (k - 1) * end, 1e-9)
        for end in (single.value, single.low, single.high)
    )
    if value is None or value < -1e6:
        return undefined(Message("The items' mean scores do not vary."), single.n, method)
    return replace(
        single, value=value, low=None if low is None else max(low, min(value, -1.0)), high=high, method=method
    )
