"""One label for each unit, derived from its raters' labels. Neither kind replaces the raw distribution."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from analytics.stats.arrays import Codes, Floats, code_count
from analytics.stats.labels import Labels

NONE = -1
TOLERANCE = 1e-5
MAX_ITERATIONS = 100
# Added to each cell of a rater's confusion matrix, so that a mistake not yet made is not impossible.
SMOOTHING = 0.01


@dataclass(frozen=True)
class DawidSkene:
    label: Codes
    probability: Floats  # Of that label.
    iterations: int
    converged: bool


def majority(labels: Labels) -> Codes:
    """Returns each unit's most common label, or NONE where two lead together, or it has no answer."""
    counts, units = labels.counts.tocoo(), len(labels.sizes)
    most = np.zeros(units)
    np.maximum.at(most, counts.row, counts.data)
    leading, label = counts.data == most[counts.row], np.full(units, NONE)
    label[counts.row[leading]] = counts.col[leading]
    return np.where(np.bincount(counts.row[leading], minlength=units) == 1, label, NONE)


def dawid_skene(labels: Labels, max_iterations: int = MAX_ITERATIONS, tolerance: float = TOLERANCE) -> DawidSkene:
    """Runs EM from the shares of the vote, until the log-likelihood per answer gains less than `tolerance`."""
    size, raters, answers = labels.categories, code_count(labels.rater), len(labels.label)
    places = (labels.unit.astype(np.int32), (labels.rater * size + labels.label).astype(np.int32))
    responses = sparse.csr_array((np.ones(answers), places), shape=(len(labels.sizes), raters * size))
    answered, ones = (labels.sizes > 0).astype(np.float64), np.ones(size)
    beliefs = (responses @ np.tile(np.eye(size), (raters, 1))) / np.maximum(labels.sizes, 1)[:, None]
    previous, iterations, converged = -np.inf, 0, False
    while iterations < max_iterations and not converged:
        counts = (responses.T @ beliefs).reshape(raters, size, size) + SMOOTHING  # By rater, answer and truth.
        if labels.mirror is not None:
            counts = counts + counts[:, labels.mirror][:, :, labels.mirror]
        prior = labels.both_ways(answered @ beliefs) + 1e-12
        beliefs = responses @ np.log(counts / counts.sum(axis=1, keepdims=True)).reshape(-1, size)
        # Only a unit with very many answers could underflow, so most data is spared a slow pass.
        peak = beliefs.max(axis=1) if beliefs.min() < -600 else None
        if peak is not None:
            beliefs -= peak[:, None]
        np.exp(beliefs, out=beliefs)
        beliefs *= prior / prior.sum()
        evidence = beliefs @ ones
        beliefs /= evidence[:, None]
        likelihood = (np.log(evidence).sum() + (0 if peak is None else peak.sum())) / answers
        previous, iterations, converged = likelihood, iterations + 1, bool(likelihood - previous < tolerance)
    best = beliefs.argmax(axis=1)
    probability = beliefs[np.arange(len(best)), best]
    alone = (beliefs > probability[:, None] - 1e-9) @ ones == 1
    return DawidSkene(np.where(alone & (labels.sizes > 0), best, NONE), probability, iterations, converged)
