"""A dossier's judgments, or its imported ratings, as tables for one criterion at a time."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from analytics.results.criterion.describe import Evidence
from analytics.results.table import Coded, RatingTable, in_batches, rating_table
from analytics.stats.arrays import Codes, Mask, per_group, renumbered
from juryroom.core.fingerprint import fingerprint
from studies.formats import judged
from studies.formats.dossier import Dossier, Row
from studies.protocol.forms.base import STATES, WHOLE, Criterion, Label, Materials
from studies.protocol.forms.labels import answers_in

LIVE, IMPORTED = "live", "imported"
VOTE_FIELDS = ["answer" if column == "winner" else column for column in judged.VOTE_COLUMNS]
LABEL_FIELDS = [{"system": "left", "label": "answer"}.get(column, column) for column in judged.LABEL_COLUMNS]


@dataclass(frozen=True)
class Gathered:
    """For a checklist or an outcome, each table also holds the rows of the parts."""

    tables: Evidence
    states: Counter[str] = field(default_factory=Counter)  # Of live judgments on a comparison.
    units: int = 0
    repeats: int = 0
    lowest: float = 0  # The lowest score that a checklist can give.

    def part(self, name: str = WHOLE) -> Evidence:
        return Evidence(**{kind: table and table.of(name) for kind, table in vars(self.tables).items()})


class Source:
    def __init__(self, dossier: Dossier, name: str, last_unit: int | None = None) -> None:
        """Judgments on units after `last_unit` came too late for the look that the results stand on."""
        self.dossier, self.name, self.last_unit = dossier, name, last_unit

    @cached_property
    def checklists(self) -> Mapping[str, Materials]:
        """A draft's have not been checked, and no judgment rests on them."""
        needed = self.dossier.protocol.needs_case_checklists and self.dossier.study["opened_at"]
        rows = self.dossier.rows("cases") if needed else ()
        return {row["case"]: {"checklist": row["materials"].get("checklist")} for row in rows}

    @cached_property
    def adjudications(self) -> list[Row]:
        return list(self.dossier.rows("adjudications"))

    def gather(self, criterion: Criterion, revisions: Collection[str]) -> Gathered:
        if self.name == IMPORTED:
            columns = judged.VOTE_COLUMNS if criterion.compares else judged.LABEL_COLUMNS
            given = (tuple(map(row.get, columns)) for row in self.imported(criterion, human=True))
            rows = self._table_rows(criterion, given)
            imported, _ = _finished(criterion, in_batches(VOTE_FIELDS if criterion.compares else LABEL_FIELDS, rows))
            return Gathered(Evidence(imported), lowest=criterion.lowest_worth(self.checklists.values()))
        judgments, rulings = self.dossier.judgments, self._rulings(criterion, revisions)
        asked = judgments.each(lambda pattern: pattern.rubric_revision in revisions)
        asked &= judgments.counted(with_excluded=True)
        every = asked & judgments.counted()
        asked &= self.last_unit is None or judgments.unit <= self.last_unit
        counting = asked & every
        states = Counter[str]()
        for code, times in enumerate(np.bincount(judgments.pattern[counting]).tolist()):
            label = judgments.patterns[code].labels[criterion.key]
            states[label if label in STATES else "answered"] += times

        def table(keep: Mask, rulings: Mapping[Any, Any]) -> tuple[RatingTable, int]:
            return _finished(criterion, self._columns(criterion, np.flatnonzero(keep), rulings))

        raw, repeats = table(counting, {})
        adjudicated = table(counting, rulings)[0] if rulings else None
        with_excluded = table(asked, {})[0] if (asked & ~counting).any() else None
        with_overrun = table(every, {})[0] if (every & ~counting).any() else None
        units = len(np.unique(judgments.unit[counting]))
        return Gathered(
            Evidence(raw, adjudicated, with_excluded, with_overrun),
            +states,
            units,
            repeats,
            criterion.lowest_worth(self.checklists.values()),
        )

    def _columns(self, criterion: Criterion, rows: Codes, rulings: Mapping[Any, Any]) -> Iterator[dict[str, Any]]:
        """Judgments of one pattern give the same rows, unless a ruling or their case's checklist sets them apart."""
        if not len(rows):
            return
        judgments, ruled_cases = self.dossier.judgments, {key[0] for key in rulings if isinstance(key, tuple)}
        case, unit = judgments.case[rows], judgments.unit[rows]
        own_case = np.array([name in ruled_cases or name in self.checklists for name in judgments.cases])[case]
        own_unit = np.isin(unit, [key for key in rulings if isinstance(key, int)])
        kind = renumbered(judgments.pattern[rows], np.where(own_case, case + 1, 0), np.where(own_unit, unit, 0))
        made = []
        for row in per_group(kind, rows).tolist():
            # Its lengths are the outputs' places, by which each judgment's own are looked up below.
            alike = {"case": judgments.cases[judgments.case[row]], "unit": judgments.unit[row], "lengths": range(5)}
            judgment = vars(judgments.patterns[judgments.pattern[row]]) | alike | {"rater": "", "seconds": 0}
            made.append(list(self._table_rows(criterion, _rows_of(judgment, criterion, rulings))))
        sizes = np.array(list(map(len, made)))
        times = sizes[kind]
        judgment_of = np.repeat(rows, times)
        made_row = np.repeat((np.cumsum(sizes) - sizes)[kind] - (np.cumsum(times) - times), times) + np.arange(
            times.sum()
        )
        fields = VOTE_FIELDS if criterion.compares else LABEL_FIELDS
        columns: dict[str, Any] = dict(zip(fields, zip(*chain.from_iterable(made), strict=True), strict=False))
        lengths = {
            name: judgments.lengths[judgments.first_length()[judgment_of] + np.array(columns[name])[made_row]]
            for name in fields
            if name.endswith("_length")
        }
        if len(made_row):
            yield (
                {name: Coded(column, made_row) for name, column in columns.items()}
                | lengths
                | {
                    "case": Coded(judgments.cases, judgments.case[judgment_of]),
                    "rater": Coded(judgments.raters, judgments.rater[judgment_of]),
                    "seconds": judgments.seconds[judgment_of],
                }
            )

    def _rulings(self, criterion: Criterion, revisions: Collection[str]) -> dict[Any, Any]:
        """The latest for each unit or, as an output may stand in several units, for each output."""
        rulings: dict[Any, Any] = {}
        for row in self.adjudications:
            if row["rubric_revision"] in revisions and criterion.key in row["labels"]:
                for about, label in answers_in(criterion, row["labels"][criterion.key], row["systems"]).items():
                    rulings[(row["case"], about) if about else row["unit"]] = label
        return rulings

    def imported(self, criterion: Criterion, *, human: bool) -> Iterator[Row]:
        """The rows for a checklist's items come together as one label."""
        ratings = (row for row in self.dossier.rows("ratings") if row["criterion"] == criterion.key)
        ticked: dict[tuple[Any, ...], dict[str, bool]] = defaultdict(dict)
        first: dict[tuple[Any, ...], Row] = {}
        for row in (row for row in ratings if (row["kind"] == "human") == human):
            if row["item"]:
                first.setdefault(ballot := (row["case"], row["rater"], row["system"]), row)
                ticked[ballot][row["item"]] = row["label"] == "yes"
            else:
                yield row
        for ballot, label in ticked.items():
            yield first[ballot] | {"label": label}

    def referred(self, criterion: Criterion, revisions: Collection[str]) -> RatingTable:
        judgments = self.dossier.judgments
        keep = judgments.each(lambda pattern: pattern.rubric_revision in revisions and "referred" in pattern.flags)
        keep &= judgments.counted(with_referred=True)
        return _finished(criterion, self._columns(criterion, np.flatnonzero(keep), {}))[0].of(WHOLE)

    def _table_rows(self, criterion: Criterion, rows: Iterable[tuple[Any, ...]]) -> Iterator[tuple[Any, ...]]:
        if criterion.compares:
            return ((WHOLE, *row[1:]) for row in rows)
        return (
            (part, case, rater, system, answer, *rest)
            for _, case, rater, system, label, *rest in rows
            for part, answer in parts_of(criterion, label, self.checklists.get(case, {}))
        )


def _finished(criterion: Criterion, batches: Iterable[Mapping[str, Any]]) -> tuple[RatingTable, int]:
    table = rating_table(batches)
    return (table, 0) if criterion.compares else _first_answers(replace(table, are_votes=False))


def _rows_of(judgment: Row, criterion: Criterion, rulings: Mapping[Any, Any]) -> Iterator[tuple[Any, ...]]:
    """Where there are `rulings`, one stands in for each answer on its unit, so that the unit keeps its weight."""
    label, systems = judgment["labels"][criterion.key], judgment["systems"]
    if criterion.compares:
        if judgment["unit"] in rulings:
            label = criterion.restated(rulings[judgment["unit"]], sorted(systems), systems)
        yield from judged.votes_in(judgment, criterion, label)
        return
    for key, case, rater, system, answer, *rest in judged.labels_in(judgment, criterion, label):
        yield key, case, rater, system, rulings.get((case, system), answer), *rest


def part_id(name: str) -> str:
    """Short enough for an address, which a checklist's item may not be."""
    return fingerprint(name)[:12]


def parts_of(criterion: Criterion, label: Label, materials: Materials) -> Iterator[tuple[str, str | float]]:
    """Yields a label's rows. A non-answer or a judge's failure is one row, whatever the form."""
    yield from [(WHOLE, label)] if isinstance(label, str) else criterion.table_rows(label, materials)


def _first_answers(table: RatingTable) -> tuple[RatingTable, int]:
    """A rater who meets an output in several units counts once, with their first real answer."""
    ballot = renumbered(table.criterion, table.case, table.left, table.rater)
    withheld = np.isin(table.answer, [code for code, answer in enumerate(table.answers) if answer in STATES])
    worst_first = np.lexsort((-table.arrival, ~withheld))
    keep = (per_group(ballot[worst_first], worst_first)[ballot] == np.arange(len(ballot))) | ~table.is_named("rater")
    return table.where(keep), int((~keep & ~table.is_named("criterion")).sum())
