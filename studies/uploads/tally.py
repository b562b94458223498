import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager


@contextmanager
def tally() -> Iterator[Callable[[str], int]]:
    """Gives a function that says how often it has met a key. It counts on disk, so memory stays flat."""
    with closing(sqlite3.connect("")) as scratch:
        scratch.execute("CREATE TABLE met (key TEXT PRIMARY KEY, times INTEGER) WITHOUT ROWID")

        def meet(key: str) -> int:
            scratch.execute("INSERT INTO met VALUES (?, 1) ON CONFLICT (key) DO UPDATE SET times = times + 1", [key])
            return scratch.execute("SELECT times FROM met WHERE key = ?", [key]).fetchone()[0]

        yield meet
