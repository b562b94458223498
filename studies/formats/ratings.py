"""A votes file: pairwise judgments collected elsewhere."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from studies.formats import cells
from studies.formats.columns import BadRow, Columns, Row, normalized
from studies.formats.limits import MAX_NAME_LENGTH, MAX_SYSTEMS
from studies.formats.table import Table
from studies.protocol import fingerprint
from studies.questions import pairwise

KINDS = ("human", "judge", "metric")
QUANTITIES = ("seconds", "left_length", "right_length")

COLUMNS = Columns(
    names={
        # `id` is not here: it mostly names the vote, and votes on one case would then pass as independent.
        "case": ("case_id", "question_id", "prompt_id", "prompt", "question", "item_id", "item", "task"),
        "rater": ("rater_id", "worker", "worker_id", "workerid", "annotator", "annotator_id", "user", "user_id"),
        "left": ("model_a", "system_a", "first"),
        "right": ("model_b", "system_b", "second"),
        "winner": ("vote", "choice", "preference"),
        **dict.fromkeys(("criterion", "kind", *QUANTITIES), ()),
    },
    missing=lambda header: [field for field in ("case", "left", "right", "winner") if field not in header.fields],
    advice="Pairwise criteria take a votes file, with the columns case, rater, left, right and winner.",
)


@dataclass(frozen=True)
class VoteRecord:
    line: int
    criterion: str
    case: str
    rater: str  # Empty when the file has no rater column.
    left: str
    right: str
    winner: str
    kind: str
    seconds: float | None
    left_length: float | None
    right_length: float | None


def read_votes(
    table: Table, keys: Sequence[str], known_systems: Iterable[str] = (), known_raters: Iterable[str] = ()
) -> Iterator[VoteRecord]:
    systems, raters = cells.Spellings("system", known_systems), cells.Spellings("rater", known_raters)

    def parse(row: Row) -> Iterator[VoteRecord]:
        left, right = (
            systems.check(cells.required_name(row.get(side), f"{side} system")) for side in ("left", "right")
        )
        if left == right:
            raise BadRow(f"“{left}” is on both sides. A vote compares two different systems.")
        if len(systems.seen) > MAX_SYSTEMS:
            raise BadRow(f"A study may have at most {MAX_SYSTEMS:,} systems.")
        rater = raters.check(cells.required_name(row.get("rater"), "rater")) if "rater" in row.header.fields else ""
        kind = normalized(cells.name(row.get("kind"), "kind")) or "human"
        if kind not in KINDS:
            raise BadRow(f"The kind “{kind}” is not one of {', '.join(KINDS)}.")
        criterion, winner = _criterion(row, keys), _winner(row, left, right)
        quantities = (cells.quantity(row.get(field), field) for field in QUANTITIES)
        yield VoteRecord(row.line, criterion, _case(row), rater, left, right, winner, kind, *quantities)

    return table.records(COLUMNS, parse)


def _case(row: Row) -> str:
    case = row.get("case")
    if isinstance(case, str) and len(case := " ".join(case.split())) > MAX_NAME_LENGTH:
        case = f"{case[:60]}… {fingerprint(case)[:12]}"  # A whole prompt may stand for its case.
    return cells.required_name(case, "case")


def _criterion(row: Row, keys: Sequence[str]) -> str:
    named = cells.name(row.get("criterion"), "criterion") or (keys[0] if len(keys) == 1 else "overall")
    for key in keys:
        if normalized(key) == normalized(named):
            return key
    raise BadRow(f"The study has no criterion “{named}”. In the criterion column, name one of {', '.join(keys)}.")


def _winner(row: Row, left: str, right: str) -> str:
    """A side, another answer, or the name of the system that won."""
    text = cells.required_name(row.get("winner"), "winner")
    by_name = {left.casefold(): "left", right.casefold(): "right"}.get(text.casefold())
    if by_name is None:
        return pairwise.WINNERS[cells.answer(text, "winner", pairwise.WINNERS.values())]
    as_answer = pairwise.BY_SPELLING.get(normalized(text))
    if as_answer and pairwise.WINNERS[as_answer] != by_name:
        raise BadRow(f"The winner “{text}” could be the system of that name, or the answer. Write left or right.")
    return by_name
