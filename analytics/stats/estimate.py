"""A number with its uncertainty, and the small pieces that every interval uses."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special

Floats = NDArray[np.float64]
Codes = NDArray[np.int64]
Mask = NDArray[np.bool_]

CONFIDENCE = 0.95


@dataclass(frozen=True)
class Estimate:
    value: float | None
    low: float | None
    high: float | None
    n: int
    method: str
    undefined: str | None = None  # Why there is no value.
    no_interval: str | None = None  # Why there is a value, but no interval.

    def as_json(self) -> dict[str, Any]:
        reasons = ("undefined", "no_interval")
        return {name: value for name, value in vars(self).items() if value is not None or name not in reasons}


def undefined(reason: str, n: int, method: str) -> Estimate:
    return Estimate(None, None, None, n, method, undefined=reason)


def with_margin(value: float, margin: float, n: int, method: str, *, otherwise: str) -> Estimate:
    if not math.isfinite(margin):
        return Estimate(float(value), None, None, n, method, no_interval=otherwise)
    return Estimate(float(value), float(value - margin), float(value + margin), n, method)


def effective_clusters(sizes: Floats | Codes) -> float:
    """As many as there are clusters when all are the same size, and fewer when some dominate."""
    sizes = sizes.astype(np.float64)
    return float(sizes.sum() ** 2 / (sizes @ sizes))


def t_quantile(alpha: float, degrees: float) -> float:
    """Two-sided. Infinite when the clusters amount to barely more than one, where t runs into the thousands."""
    return float(special.stdtrit(degrees, 1 - alpha / 2)) if degrees >= 0.5 else math.inf


def wilson(share: float, n: float, confidence: float = CONFIDENCE) -> tuple[float, float]:
    z2 = float(special.ndtri((1 + confidence) / 2)) ** 2
    centre = (share + z2 / (2 * n)) / (1 + z2 / n)
    half = math.sqrt(z2 * (share * (1 - share) / n + z2 / (4 * n * n))) / (1 + z2 / n)
    return (0.0 if share == 0 else centre - half), (1.0 if share == 1 else centre + half)


def rate(hits: int, n: int, *, when_empty: str) -> Estimate:
    """For trials that are independent."""
    method = "Wilson score interval"
    return Estimate(hits / n, *wilson(hits / n, n), n, method) if n else undefined(when_empty, 0, method)


def renumbered(*keys: Codes) -> Codes:
    """Numbers the distinct combinations of the keys from 0, in sorted order."""
    codes = np.unique(keys[0], return_inverse=True)[1]
    for key in keys[1:]:
        codes = np.unique(codes * (int(key.max(initial=0)) + 1) + key, return_inverse=True)[1]
    return codes
