"""The level of every interval and test in one analysis. It is ambient, as no result may use another by oversight."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from scipy import special

_level = ContextVar("confidence", default=0.95)
_spent = ContextVar("spent", default=1.0)


@contextmanager
def at_level(level: float) -> Iterator[None]:
    token = _level.set(level)
    try:
        yield
    finally:
        _level.reset(token)


@contextmanager
def spending(share: float) -> Iterator[None]:
    """For one look among several, which may use only this share of the chance of a false finding."""
    token = _spent.set(share)
    try:
        yield
    finally:
        _spent.reset(token)


def level() -> float:
    return _level.get()


def alpha() -> float:
    return (1 - _level.get()) * _spent.get()


def z() -> float:
    return float(special.ndtri(1 - alpha() / 2))


def percent(of: float | None = None) -> str:
    return f"{100 * (of or _level.get()):.5g}%" + " sequential" * (_spent.get() < 1)
