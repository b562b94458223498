"""The level of every interval and test in one analysis. It is ambient, as no result may use another by oversight."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import special

# A running study may use this share of the chance of a false finding, over all its readings together.
SHARE_WHILE_RUNNING = 0.2
# The size of lead, in log-odds, that the bound for a running study is quickest to find.
TYPICAL_LEAD = 0.4
SMALLEST_ALPHA = 1e-30


@dataclass(frozen=True)
class Setting:
    level: float = 0.95
    spent: float = 1  # The share of the chance of a false finding that this look may use, as one of several.
    criteria: int = 1  # How many criteria share that chance, when systems are compared.
    running: bool = False  # Whether comparisons of systems must hold however often they are read.
    ongoing: bool = False  # Whether the study never ends, so that no share is kept for a final test.
    pair_share: float | None = None  # On a leaderboard, the least share of that chance that a pair of systems has.


_setting = ContextVar("confidence", default=Setting())  # noqa: B039


def current() -> Setting:
    return _setting.get()


@contextmanager
def using(**changes: Any) -> Iterator[None]:
    """Changes these fields of the setting, for the statistics computed within the block."""
    token = _setting.set(replace(current(), **changes))
    try:
        yield
    finally:
        _setting.reset(token)


def for_comparison(plain_alpha: Any, information: Any) -> Any:
    """Returns the level at which to test a comparison. `information` is 1 / se², on the log-odds scale.

    In a running study this is the tail beyond Robbins' normal mixture bound, which holds however often it is read.
    """
    shared_alpha = plain_alpha / current().criteria
    if not current().running:
        return shared_alpha
    r = np.maximum(information * TYPICAL_LEAD**2, 1e-12)
    share = 1 if current().ongoing else SHARE_WHILE_RUNNING
    bound = np.sqrt((1 + 1 / r) * (np.log1p(r) - 2 * np.log(share * shared_alpha)))
    return np.maximum(2 * special.ndtr(-bound), SMALLEST_ALPHA)


def comparison_note() -> str:
    """Returns what a comparison's method must add to say why its interval is wider."""
    note = ", valid however often a running study is read" if current().running else ""
    if current().criteria > 1:
        note += f", corrected for {current().criteria} criteria"
    return note


def alpha() -> float:
    """Returns the chance of a false finding that this look may use."""
    return (1 - current().level) * current().spent


def z() -> float:
    """Returns the two-sided normal quantile at `alpha()`."""
    return float(special.ndtri(1 - alpha() / 2))


def percent(level: float | None = None) -> str:
    """Names the level, as an interval's method states it."""
    figure = f"{100 * (level or current().level):.5g}%"
    return f"{figure} sequential" if current().spent < 1 else figure
