"""A dossier's judgments, or its imported ratings, as tables for one criterion at a time."""

import pickle
import zlib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from analytics.document.criterion import Evidence
from analytics.stats.codes import per_group, renumbered
from analytics.table import RatingTable, in_batches, rating_table
from studies.batching import batched
from studies.formats import judged
from studies.formats.dossier import Dossier, Row
from studies.questions.base import STATES, Criterion, Label, Materials, is_answer
from studies.questions.checklist import Checklist, score
from studies.questions.labels import answers_in

LIVE, IMPORTED = "live", "imported"
VOTE_FIELDS = ["answer" if column == "winner" else column for column in judged.VOTE_COLUMNS]
LABEL_FIELDS = [{"system": "left", "label": "answer"}.get(column, column) for column in judged.LABEL_COLUMNS]
# In a table of labels, the `criterion` column tells the whole answer from its parts.
WHOLE = ""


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
    def __init__(self, dossier: Dossier, name: str) -> None:
        self.dossier, self.name = dossier, name

    def judgments(self) -> Iterator[Row]:
        """Read once and kept packed, so that every pass sees the same ones, and quickly."""
        return (row for batch in self._packed for row in pickle.loads(zlib.decompress(batch)))

    @cached_property
    def _packed(self) -> list[bytes]:
        return [zlib.compress(pickle.dumps(batch), 1) for batch in batched(self.dossier.rows("judgments"), 2000)]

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
            return Gathered(
                Evidence(self._table(criterion, self._imported(criterion))[0]), lowest=self._lowest(criterion)
            )
        rulings, states, units, excluded = self._rulings(criterion, revisions), Counter[str](), set(), False

        def under_revision(*, with_excluded: bool) -> Iterator[Row]:
            rows = (row for row in self.judgments() if row["rubric_revision"] in revisions)
            return (row for row in rows if judged.counts(row, with_excluded=with_excluded))

        def counting() -> Iterator[Row]:
            nonlocal excluded
            for judgment in under_revision(with_excluded=True):
                if not judged.counts(judgment):
                    excluded = True
                    continue
                states[label if (label := judgment["labels"][criterion.key]) in STATES else "answered"] += 1
                units.add(judgment["unit"])
                yield judgment

        def table(judgments: Iterator[Row], rulings: Mapping[Any, Any]) -> tuple[RatingTable, int]:
            return self._table(criterion, (row for one in judgments for row in _rows_of(one, criterion, rulings)))

        raw, repeats = table(counting(), {})
        adjudicated = table(under_revision(with_excluded=False), rulings)[0] if rulings else None
        with_excluded = table(under_revision(with_excluded=True), rulings)[0] if excluded else None
        return Gathered(Evidence(raw, adjudicated, with_excluded), states, len(units), repeats, self._lowest(criterion))

    def _lowest(self, criterion: Criterion) -> float:
        if not isinstance(criterion, Checklist):
            return 0
        lists = [criterion.items] if criterion.items else map(criterion.items_for, self.checklists.values())
        return min((score(items, [item.weight < 0 for item in items]) for items in lists if items), default=0)

    def _rulings(self, criterion: Criterion, revisions: Collection[str]) -> dict[Any, Any]:
        """The latest for each unit or, as an output may stand in several units, for each output."""
        rulings: dict[Any, Any] = {}
        for row in self.adjudications:
            if row["rubric_revision"] in revisions and criterion.key in row["labels"]:
                for about, label in answers_in(criterion, row["labels"][criterion.key], row["systems"]).items():
                    rulings[(row["case"], about) if about else row["unit"]] = label
        return rulings

    def _imported(self, criterion: Criterion) -> Iterator[tuple[Any, ...]]:
        ratings = (row for row in self.dossier.rows("ratings") if row["criterion"] == criterion.key)
        ticked: dict[tuple[Any, ...], dict[str, bool]] = defaultdict(dict)
        first: dict[tuple[Any, ...], Row] = {}
        for row in (row for row in ratings if row["kind"] == "human"):
            if row["item"]:
                first.setdefault(ballot := (row["case"], row["rater"], row["system"]), row)
                ticked[ballot][row["item"]] = row["label"] == "yes"
            else:
                yield tuple(map(row.get, judged.VOTE_COLUMNS if criterion.compares else judged.LABEL_COLUMNS))
        for ballot, label in ticked.items():
            yield tuple(map((first[ballot] | {"label": label}).get, judged.LABEL_COLUMNS))

    def _table(self, criterion: Criterion, rows: Iterable[tuple[Any, ...]]) -> tuple[RatingTable, int]:
        if criterion.compares:
            return rating_table(in_batches(VOTE_FIELDS, ((WHOLE, *row[1:]) for row in rows))), 0
        parts = (
            (part, case, rater, system, answer, *rest)
            for _, case, rater, system, label, *rest in rows
            for part, answer in _parts_of(criterion, label, self.checklists.get(case, {}))
        )
        return _first_answers(replace(rating_table(in_batches(LABEL_FIELDS, parts)), are_votes=False))


def _rows_of(judgment: Row, criterion: Criterion, rulings: Mapping[Any, Any]) -> Iterator[tuple[Any, ...]]:
    """An adjudication stands in for each rater's answer, so the unit keeps its weight and its raters."""
    label, systems = judgment["labels"][criterion.key], judgment["systems"]
    if criterion.compares:
        if judgment["unit"] in rulings:
            label = criterion.restated(rulings[judgment["unit"]], sorted(systems), systems)
        yield from judged.votes_in(judgment, criterion, label)
        return
    for key, case, rater, system, answer, *rest in judged.labels_in(judgment, criterion, label):
        yield key, case, rater, system, rulings.get((case, system), answer), *rest


def _parts_of(criterion: Criterion, label: Label, materials: Materials) -> Iterator[tuple[str, str]]:
    if not (is_answer(label) and isinstance(label, dict)):
        yield WHOLE, str(label)
    elif isinstance(criterion, Checklist):
        if (worth := criterion.worth(label, materials)) is not None:
            yield WHOLE, repr(round(worth, 6) + 0.0)
        for item in criterion.items_for(materials):
            if item.key in label:
                # A case's own items go by their text, which other cases may share.
                yield item.key if criterion.items else item.as_line(), "yes" if label[item.key] else "no"
    else:
        for part, answer in label.items():
            text = ("no", "yes")[answer] if isinstance(answer, bool) else repr(float(answer))
            yield WHOLE if part == "completed" else part, text


def _first_answers(table: RatingTable) -> tuple[RatingTable, int]:
    """A rater who meets an output in several units counts once, with their first real answer."""
    ballot = renumbered(table.criterion, table.case, table.left, table.rater)
    withheld = np.isin(table.answer, [code for code, answer in enumerate(table.answers) if answer in STATES])
    worst_first = np.lexsort((-table.arrival, ~withheld))
    keep = (per_group(ballot[worst_first], worst_first)[ballot] == np.arange(len(ballot))) | ~table.is_named("rater")
    return table.where(keep), int((~keep & ~table.is_named("criterion")).sum())
