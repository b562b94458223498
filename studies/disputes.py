"""Units on which raters differ, and a view of them that names no system and no rater."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter
from typing import Any

from django.db.models import Exists, OuterRef

from studies.models import Adjudication, Exclusion, Judgment, Purpose, Rationale, Study, Unit
from studies.protocol import Protocol
from studies.questions.base import ORDINALS, PLACES, Criterion, Label, is_answer
from studies.questions.labels import answers_in, in_words
from studies.rubrics import as_asked_now
from studies.showing import Shown, shown_unit


@dataclass(frozen=True)
class JudgedUnit:
    """Its counted judgments, and its latest adjudication of each criterion."""

    id: int
    case_id: int
    judgments: list[Judgment]
    adjudications: dict[str, Adjudication]
    current: Mapping[str, set[str]]  # The rubric revisions that count for each criterion.

    @property
    def systems(self) -> list[str]:
        """As its first rater saw them, an order that says nothing of their names."""
        return self.judgments[0].systems

    def judgments_on(self, key: str) -> list[Judgment]:
        return [judgment for judgment in self.judgments if judgment.rubric_hash in self.current[key]]

    def answers(self, criterion: Criterion, *, adjudicated: bool = False) -> list[dict[str, Label]]:
        """Each rater's, whatever order they saw. An adjudication stands for them all."""
        ruling = self.adjudications.get(criterion.key) if adjudicated else None
        rows: Sequence[Judgment | Adjudication] = [ruling] if ruling else self.judgments_on(criterion.key)
        return [answers_in(criterion, row.labels[criterion.key], row.systems) for row in rows]

    def split_on(self, protocol: Protocol, rule: str) -> list[str]:
        return [one.key for one in protocol.criteria if rule != "none" and _is_split(one, self.answers(one), rule)]


@dataclass(frozen=True)
class Said:
    answer: list[str]
    rationale: str
    quote: str
    unclear: bool
    order: str  # A rationale's "A" means the output that this rater saw first.


@dataclass(frozen=True)
class Question:
    criterion: str
    question: str
    answers: list[Said]


@dataclass(frozen=True)
class Dispute:
    unit: str
    prompt: Any
    materials: dict[str, Any]
    outputs: list[Any]
    criteria: list[Question]


def judged_units(study: Study, unit_id: int | None = None) -> Iterator[JudgedUnit]:
    """Case by case."""
    only, current = {} if unit_id is None else {"unit": unit_id}, as_asked_now(study)
    rulings: dict[int, dict[str, Adjudication]] = defaultdict(dict)
    for row in Adjudication.objects.filter(study=study, **only).order_by("pk"):
        rulings[row.unit_id] |= {key: row for key in row.labels if row.rubric_hash in current[key]}
    counted = Judgment.objects.filter(study=study, purpose=Purpose.WORK, surplus=False, **only)
    counted = counted.filter(~Exists(Exclusion.objects.filter(judgment=OuterRef("pk")))).order_by("case", "unit", "pk")
    rows = counted.only("case", "unit", "systems", "order", "labels", "unclear", "rubric_hash").iterator()
    for (case_id, unit), judgments in groupby(rows, attrgetter("case_id", "unit_id")):
        yield JudgedUnit(unit, case_id, list(judgments), rulings.get(unit, {}), current)


def shown_blind(study: Study, unit: JudgedUnit) -> Shown:
    return shown_unit(study.protocol, Unit.objects.select_related("case").get(pk=unit.id), unit.judgments[0].order)


def blind_view(study: Study, unit: JudgedUnit, keys: Sequence[str]) -> Dispute:
    shown, called = shown_blind(study, unit), dict(zip(unit.systems, PLACES, strict=False))
    reasons = {(row.judgment_id, row.criterion): row for row in Rationale.objects.filter(judgment__in=unit.judgments)}

    def said(judgment: Judgment, criterion: Criterion) -> Said:
        reason = reasons.get((judgment.pk, criterion.key)) or Rationale()
        words = in_words(criterion, judgment.labels[criterion.key], judgment.systems, shown.materials, called)
        source = called[judgment.systems[ORDINALS.index(reason.source)]] if reason.source in ORDINALS else reason.source
        order = ", ".join(called[system] for system in judgment.systems) if judgment.systems != unit.systems else ""
        quote = reason.quote and f"“{reason.quote}” ({source})"
        return Said(list(words), reason.text, quote, criterion.key in judgment.unclear, order if reason.text else "")

    def heard(key: str) -> list[Judgment]:
        """The team knows its own outputs, so under a seal these answers would give the result away."""
        return [] if study.sealed and not study.pilot_round else unit.judgments_on(key)

    questions = [
        Question(criterion.key, criterion.question, [said(one, criterion) for one in heard(criterion.key)])
        for criterion in map(study.protocol.by_key.__getitem__, keys)
    ]
    return Dispute(f"unit-{unit.id}", shown.prompt, shown.materials, shown.outputs, questions)


def _is_split(criterion: Criterion, answers: list[dict[str, Label]], rule: str) -> bool:
    """Can't tell, doesn't apply and abstain take no side."""
    tallies: dict[Hashable, Counter[Hashable]] = defaultdict(Counter)
    for about, label in (entry for given in answers for entry in given.items() if is_answer(entry[1])):
        for point, value in criterion.points(label).items():
            tallies[about, point][value] += 1
    if rule == "no_majority":
        return any(2 * max(tally.values()) <= tally.total() for tally in tallies.values())
    return any(len(tally) > 1 for tally in tallies.values())
