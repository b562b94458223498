"""Intervals for coefficients of agreement, by leaving out one case at a time. They describe these raters only."""

import math
from dataclasses import dataclass, replace

import numpy as np

from analytics.stats import confidence
from analytics.stats.arrays import Floats
from analytics.stats.estimate import Estimate, t_quantile, undefined, wilson
from juryroom.core.messages import Message, Text

ONE_LABEL = Message("Only one label was used, so chance explains all the agreement.")
NO_OVERLAP = Message("No item has answers from two raters.")
# Two answers drawn at random differ less often than this when one label makes up about two thirds of all.
ONE_LABEL_DOMINATES = 0.45


@dataclass(frozen=True)
class Basis:
    """What a coefficient rests on."""

    units: int
    cases: int
    chance: float  # How often two answers drawn at random would differ.


def jackknife(
    name: Text,
    value: float,
    without_each: Floats,
    basis: Basis,
    if_undefined: Text = ONE_LABEL,
    *,
    rests_on_rare_labels: bool = True,
) -> Estimate:
    """Gives an interval to a coefficient from −1 to 1, on the atanh scale."""
    if not basis.units:
        return undefined(NO_OVERLAP, 0, name)
    if np.isnan(value := float(value)):
        return undefined(if_undefined, basis.units, name)
    value = 1.0 if value > 1 - 1e-12 else value
    if basis.cases < 2:
        return Estimate(value, None, None, basis.units, name, no_interval=Message("It rests on one case."))
    if max(np.abs(without_each).max(), abs(value)) < 1 - 1e-9 and np.ptp(without_each) > 1e-12:
        margin = t_quantile(confidence.alpha(), basis.cases - 1) * jackknife_error(np.arctanh(without_each))
        low, high = np.tanh(np.arctanh(value) + margin * np.array([-1, 1]))
        if rests_on_rare_labels and 0 < basis.chance < ONE_LABEL_DOMINATES:
            rare_low, rare_high = _bounds_with_a_rare_label(value, without_each, basis)
            low, high = min(low, rare_low), max(high, rare_high)
        method = Message("{name}; {level} jackknife over cases", name=name, level=confidence.percent())
        return Estimate(value, float(low), float(high), basis.units, method)
    # Unanimous data has no spread to jackknife, and must not get an interval of zero width.
    chance = max(basis.chance, 1e-9)
    low, high = (1 - (1 - end) / chance for end in wilson(max(0, 1 - (1 - value) * chance), basis.cases))
    if rests_on_rare_labels and np.isnan(without_each).any():
        high = 1  # One case holds every rare label, and it may be the odd one.
    method = Message("{name}; {level} score interval over cases", name=name, level=confidence.percent())
    return Estimate(value, min(value, max(-1.0, float(low))), max(value, float(high)), basis.units, method)


def _bounds_with_a_rare_label(value: float, without_each: Floats, basis: Basis) -> tuple[float, float]:
    """Returns score bounds, which allow for the kinds of unit that the sample may have missed.

    The coefficient then rests on the few units with a rare label. The jackknife cannot see what one more would do:
    raise it if the raters agreed on it, or lower it if they did not.
    """
    t = t_quantile(confidence.alpha(), basis.cases - 1)
    variance = (len(without_each) - 1) * without_each.var()
    rare_units = basis.cases * (1 - math.sqrt(1 - 2 * basis.chance)) / 2

    def reach(room: float, one_more: float) -> float:
        """Solves reach² = t² (variance + reach · one_more), and bends the result so that it stays within `room`."""
        half = t**2 * one_more / 2
        straight = half + math.sqrt(half**2 + t**2 * variance)
        return room * straight / (room + straight) if room > 0 else 0

    above_chance = max(value, 0)
    fall = reach(above_chance, above_chance / (basis.cases * basis.chance))
    return value - fall, value + reach(1 - value, (1 - value) / rare_units)


def jackknife_share(name: Text, value: float, without_each: Floats, basis: Basis, if_undefined: Text = "") -> Estimate:
    """Gives an interval to a coefficient from 0 to 1."""
    wide = jackknife(name, 2 * value - 1, 2 * without_each - 1, replace(basis, chance=0.5), if_undefined)
    share, low, high = (None if end is None else (end + 1) / 2 for end in (wide.value, wide.low, wide.high))
    return replace(wide, value=share, low=low, high=high)


def jackknife_error(without_each: Floats) -> float:
    """Returns an estimate's standard error, from its values with each cluster left out in turn."""
    return float(np.sqrt((len(without_each) - 1) * without_each.var()))
