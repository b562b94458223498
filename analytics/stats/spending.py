"""How small a p-value each look needs, so that all the looks together make a false finding no more often than one."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import scipy  # Loads scipy.optimize on first use.
from scipy import special

GRID = 801
SMALLEST = 1e-9


@lru_cache(maxsize=256)
def obrien_fleming(fractions: tuple[float, ...], alpha: float) -> list[float]:
    """Returns each look's two-sided level by Lan and DeMets' spending function, at these shares of the information."""
    spent = 4 * special.ndtr(special.ndtri(alpha / 4) / np.sqrt(fractions))
    # Where a sum that has crossed no boundary yet can be, and how likely that is.
    places, mass, levels = np.zeros(1), np.ones(1), []
    for now, step, due in zip(
        fractions, np.sqrt(np.diff(fractions, prepend=0)), np.diff(spent, prepend=0), strict=True
    ):

        def beyond(z: float, now: float = now, step: float = step, due: float = due) -> float:
            return 2 * mass @ special.ndtr((places - z * np.sqrt(now)) / step) - due  # noqa: B023

        widest = -special.ndtri(SMALLEST / 2)
        z = widest if beyond(widest) >= 0 else scipy.optimize.brentq(beyond, 0, widest)
        levels.append(float(2 * special.ndtr(-z)))
        edges = np.linspace(-z, z, GRID) * np.sqrt(now)
        mass = mass @ np.diff(special.ndtr((edges - places[:, None]) / step), axis=1)
        places = (edges[1:] + edges[:-1]) / 2
    return levels


def look_levels(cases: Sequence[int], alpha: float, *, evenly: bool) -> list[float]:
    """Returns the levels of looks after so many cases. Spending `evenly` holds however pairs were chosen in between."""
    if evenly or len(cases) == 1:
        return [alpha / len(cases)] * len(cases)
    return obrien_fleming(tuple(count / cases[-1] for count in cases), alpha)


def curtailed_level(fraction: float, alpha: float) -> float:
    """Returns the level for a study that was cut short in sight of its results.

    By Lan, Simon and Halperin: a finding stands only if the rest, showing nothing, would hardly have undone it.
    """
    z = -special.ndtri(alpha / 2) * (1 + np.sqrt(1 - fraction)) / np.sqrt(max(fraction, 1e-9))
    return max(SMALLEST, float(2 * special.ndtr(-z)))
