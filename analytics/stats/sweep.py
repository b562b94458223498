"""What a clean sweep shows. No other result on the same cases and raters may be said to show more."""

from typing import Any

import numpy as np

from analytics.stats import confidence
from analytics.stats.estimate import t_quantile

# With two or three raters, all of them can share one taste by chance, and that happens too often to ignore.
FEW_CLUSTERS = 3.5


def lowest_share_after_sweep(cases: Any, clusters: Any, alpha: float) -> Any:
    """Returns the lowest win rate that is still plausible after one system has won on all of these cases.

    It is the exact binomial bound. With few `clusters`, which is the lesser of the effective cases and raters, it is
    no higher than the score bound with Student's t.
    """
    cases = np.maximum(cases, 1)
    information = cases / 4
    exact = (confidence.for_comparison(alpha, information) / 2) ** (1 / cases)
    t = t_quantile(confidence.for_comparison(confidence.alpha(), information), clusters - 1)
    return np.where(clusters < FEW_CLUSTERS, np.minimum(exact, cases / (cases + t**2)), exact)[()]
