"""The draws that order a study's work. They are unpredictable, except while the demo is built."""

import random
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_UNSEEDED = random.SystemRandom()
_seeded: ContextVar[random.Random | None] = ContextVar("seeded", default=None)


def source() -> random.Random:
    return _seeded.get() or _UNSEEDED


@contextmanager
def seeded(seed: str) -> Iterator[random.Random]:
    """Makes this thread's draws the same each time. Other threads are not affected."""
    token = _seeded.set(random.Random(seed))
    try:
        yield source()
    finally:
        _seeded.reset(token)
