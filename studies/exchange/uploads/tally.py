import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

INCREMENT = "INSERT INTO seen VALUES (?, 1) ON CONFLICT (key) DO UPDATE SET times = times + 1 RETURNING times"


@contextmanager
def tally() -> Iterator[Callable[[str], int]]:
    """Gives a function that counts a key and returns its count so far. It counts on disk, so memory stays flat."""
    with closing(sqlite3.connect("")) as scratch:
        scratch.execute("CREATE TABLE seen (key TEXT PRIMARY KEY, times INTEGER) WITHOUT ROWID")

        def times_seen(key: str) -> int:
            return scratch.execute(INCREMENT, [key]).fetchall()[0][0]

        yield times_seen
