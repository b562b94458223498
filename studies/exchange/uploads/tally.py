import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

ONCE_MORE = "INSERT INTO met VALUES (?, 1) ON CONFLICT (key) DO UPDATE SET times = times + 1 RETURNING times"


@contextmanager
def tally() -> Iterator[Callable[[str], int]]:
    """Gives a function that says how often it has met a key. It counts on disk, so memory stays flat."""
    with closing(sqlite3.connect("")) as scratch:
        scratch.execute("CREATE TABLE met (key TEXT PRIMARY KEY, times INTEGER) WITHOUT ROWID")

        def meet(key: str) -> int:
            return scratch.execute(ONCE_MORE, [key]).fetchall()[0][0]

        yield meet
