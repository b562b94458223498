"""The level of every interval and test in one analysis. It is ambient, as no result may use another by oversight."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import Any

import numpy as np
from scipy import special

# A running study may use this share of the chance of a false finding, over all its readings together.
SHARE_WHILE_RUNNING = 0.2
# The size of lead, in log-odds, that the bound for a running study is quickest to find.
TYPICAL_LEAD = 0.4
SMALLEST_ALPHA = 1e-30

_level = ContextVar("confidence", default=0.95)
_spent = ContextVar("spent", default=1.0)
_criteria = ContextVar("criteria", default=1)
_running = ContextVar("running", default=False)


@contextmanager
def at_level(level: float) -> Iterator[None]:
    token = _level.set(level)
    try:
        yield
    finally:
        _level.reset(token)


@contextmanager
def spending(share: float) -> Iterator[None]:
    """Lets one look among several use only this share of the chance of a false finding."""
    token = _spent.set(share)
    try:
        yield
    finally:
        _spent.reset(token)


@contextmanager
def comparing(*, criteria: int, running: bool) -> Iterator[None]:
    """Makes comparisons of systems allow for this many criteria and, in a running study, for any number of readings."""
    criteria_token, running_token = _criteria.set(criteria), _running.set(running)
    try:
        yield
    finally:
        _criteria.reset(criteria_token)
        _running.reset(running_token)


def for_criteria(count: int) -> AbstractContextManager[None]:
    return comparing(criteria=count, running=_running.get())


def for_comparison(plain_alpha: float, information: Any) -> Any:
    """Returns the level at which to test a comparison. `information` is 1 / se², on the log-odds scale.

    In a running study this is the tail beyond Robbins' normal mixture bound, which holds however often it is read.
    """
    shared_alpha = plain_alpha / _criteria.get()
    if not _running.get():
        return shared_alpha
    r = np.maximum(information * TYPICAL_LEAD**2, 1e-12)
    bound = np.sqrt((1 + 1 / r) * (np.log1p(r) - 2 * np.log(SHARE_WHILE_RUNNING * shared_alpha)))
    return np.maximum(2 * special.ndtr(-bound), SMALLEST_ALPHA)


def criteria() -> int:
    return _criteria.get()


def is_running() -> bool:
    return _running.get()


def comparison_note() -> str:
    """Returns what a comparison's method must add to say why its interval is wider."""
    note = ", valid however often a running study is read" if _running.get() else ""
    if _criteria.get() > 1:
        note += f", corrected for {_criteria.get()} criteria"
    return note


def level() -> float:
    return _level.get()


def alpha() -> float:
    return (1 - _level.get()) * _spent.get()


def z() -> float:
    return float(special.ndtri(1 - alpha() / 2))


def percent(of: float | None = None) -> str:
    """Names the level, as an interval's method states it."""
    figure = f"{100 * (of or _level.get()):.5g}%"
    return f"{figure} sequential" if _spent.get() < 1 else figure
