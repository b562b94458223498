"""How much of the variation in answers goes with the case, and how much with the rater."""

import numpy as np

from analytics.stats import confidence
from analytics.stats.arrays import Codes, Floats, code_count, per_group, ratio, renumber, sum_by, total_and_without_each
from analytics.stats.estimate import Estimate, t_quantile, undefined
from analytics.stats.jackknife import jackknife_error
from juryroom.core.messages import Message

MOST_FOLDS = 50
NOUNS = {"case": Message("case"), "rater": Message("rater")}


def share_of_variance(subject: Codes, source: Codes, cluster: Codes, values: Floats, noun: str) -> Estimate:
    """Returns Kelley's epsilon squared: one less the variance among answers from one `source`, over that among all.

    Both are taken within each `subject`, which is a system or a pair of them. Each source lies within one `cluster`.
    """
    name, rows = f"Share of the variance within systems that goes with the {noun}", len(values)
    word = NOUNS[noun]
    cell, subjects = renumber(source, subject), code_count(subject)
    centred = values - ratio(sum_by(subject, values), sum_by(subject, None))[subject]
    if rows == code_count(cell) or code_count(cell) == subjects or not centred.any():
        reason = Message("It needs answers that vary, from several {noun}s with several answers each.", noun=word)
        return undefined(reason, rows, name)
    fold = renumber(renumber(cluster) % MOST_FOLDS)
    fold_of_cell, folds = per_group(cell, fold), code_count(fold)
    answers, squares = total_and_without_each(sum_by(fold, None)), total_and_without_each(sum_by(fold, centred**2))
    explained = total_and_without_each(sum_by(fold_of_cell, sum_by(cell, centred) ** 2 / sum_by(cell, None)))
    within = ratio(squares - explained, answers - total_and_without_each(sum_by(fold_of_cell, None)))
    shares = 1 - ratio(within, squares / (answers * (1 - subjects / rows)), least=1e-12)
    # An estimate below 0 is chance. It is shown as 0, with the whole margin above it.
    value, error = float(np.clip(np.nan_to_num(shares[0]), 0, 1)), jackknife_error(shares[1:])
    if folds < 3 or not error > 1e-9:
        reason = Message("It rests on too few {noun}s, or they are all alike.", noun=word)
        return Estimate(value, None, None, rows, name, no_interval=reason)
    margin = float(t_quantile(confidence.alpha(), folds - 1)) * error
    method = f"{name}; {confidence.percent()} jackknife over {noun}s"
    return Estimate(value, max(value - margin, 0), min(value + margin, 1), rows, method)
