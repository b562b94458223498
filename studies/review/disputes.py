"""Units on which raters differ, and a view of them that names no system and no rater."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter
from typing import Any

from django.db.models import F
from django.utils.translation import gettext as _

from studies.formats.unit_names import unit_name
from studies.models import Adjudication, Judgment, Rationale, Study, Unit
from studies.models.value_words import value_in_words
from studies.protocol.forms.base import ORDINALS, PLACES, Criterion, Label, is_answer
from studies.protocol.forms.labels import answers_in, in_words
from studies.protocol.schema import Protocol
from studies.work.rubrics import as_asked_now
from studies.work.showing import Shown, shown_unit

# For each criterion, what is meant of it: some of the outputs, by system, or "" for a comparison of them all.
Points = dict[str, list[str]]


@dataclass(frozen=True)
class JudgedUnit:
    id: int
    case_id: int
    judgments: list[Judgment]  # Those that count.
    # The latest adjudication of each point. One about an output holds in every unit that shows it.
    rulings: Mapping[tuple[str, str], Adjudication]
    current: Mapping[str, set[str]]  # The rubric revisions that count for each criterion.

    @property
    def systems(self) -> list[str]:
        """As its first rater saw them, an order that says nothing of their names."""
        return self.judgments[0].systems

    def judgments_on(self, key: str) -> list[Judgment]:
        return [judgment for judgment in self.judgments if judgment.rubric_hash in self.current[key]]

    def answers(self, criterion: Criterion) -> list[dict[str, Label]]:
        """Each rater's, whatever order they saw."""
        return [
            answers_in(criterion, one.labels[criterion.key], one.systems) for one in self.judgments_on(criterion.key)
        ]

    def ruled(self, criterion: Criterion, about: str) -> Label | None:
        row = self.rulings.get((criterion.key, about))
        return row and answers_in(criterion, row.labels[criterion.key], row.systems)[about]

    def split_on(self, protocol: Protocol, rule: str) -> Points:
        split = {one.key: _split(one, self.answers(one), rule) for one in protocol.criteria if rule != "none"}
        return {key: points for key, points in split.items() if points}

    def to_settle(self, protocol: Protocol, *, again: bool = False) -> Points:
        """`again` takes in what was adjudicated on this very unit."""

        def is_open(key: str, about: str) -> bool:
            return (key, about) not in self.rulings or (again and self.rulings[key, about].unit_id == self.id)

        split = self.split_on(protocol, protocol.rules.adjudicate)
        left = {key: [about for about in points if is_open(key, about)] for key, points in split.items()}
        return {key: points for key, points in left.items() if points}


@dataclass(frozen=True)
class Said:
    answer: list[str]
    rationale: str
    quote: str
    unclear: bool
    order: str  # A rationale's "A" means the output that this rater saw first.


@dataclass(frozen=True)
class DisputedCriterion:
    criterion: str
    question: str
    outputs: list[str]  # Those in dispute, by letter, of a criterion that is asked of each.
    answers: list[Said]


@dataclass(frozen=True)
class Dispute:
    unit: str
    prompt: Any
    materials: dict[str, Any]
    outputs: list[Any]
    criteria: list[DisputedCriterion]


def judged_cases(study: Study, unit_id: int | None = None) -> Iterator[list[JudgedUnit]]:
    """The units of each case, or of the one case that has this unit."""
    cases = Unit.objects.filter(study=study, pk=unit_id).values("case") if unit_id is not None else None
    adjudications = Adjudication.objects.filter(study=study).annotate(case=F("unit__case")).order_by("pk")
    counted = study.judgments.counted(with_referred=True)
    if cases is not None:
        adjudications, counted = adjudications.filter(unit__case__in=cases), counted.filter(case__in=cases)
    current, criteria = as_asked_now(study), study.protocol.by_key
    rulings: dict[tuple[str, int], dict[tuple[str, str], Adjudication]] = defaultdict(dict)
    for row in adjudications:
        for key in (key for key in row.labels if row.rubric_hash in current[key]):
            for about in answers_in(criteria[key], row.labels[key], row.systems):
                rulings[("case", row.case) if about else ("unit", row.unit_id)][key, about] = row
    counted = counted.order_by("case", "unit", "pk")
    rows = counted.only("case", "unit", "rater", "systems", "order", "labels", "unclear", "rubric_hash").iterator()
    for case, own in groupby(rows, attrgetter("case_id")):
        yield [
            JudgedUnit(
                unit, case, list(group), rulings.get(("case", case), {}) | rulings.get(("unit", unit), {}), current
            )
            for unit, group in groupby(own, attrgetter("unit_id"))
        ]


def judged_units(study: Study) -> Iterator[JudgedUnit]:
    return (unit for units in judged_cases(study) for unit in units)


def answers_by_output(units: Sequence[JudgedUnit], criterion: Criterion) -> dict[str, list[Label]]:
    """As in the results: an adjudication, or else each rater's first real answer in any of a case's units."""
    first: dict[str, dict[Any, Label]] = defaultdict(dict)
    for one in sorted((one for unit in units for one in unit.judgments_on(criterion.key)), key=attrgetter("pk")):
        for system, label in answers_in(criterion, one.labels[criterion.key], one.systems).items():
            if is_answer(label):
                first[system].setdefault(one.rater_id, label)
    ruled = {about: [units[0].ruled(criterion, about)] for key, about in units[0].rulings if key == criterion.key}
    return {system: list(by_rater.values()) for system, by_rater in first.items()} | ruled


def shown_blind(study: Study, unit: JudgedUnit) -> Shown:
    return shown_unit(study.protocol, unit.id, unit.judgments[0].order)


def blind_view(study: Study, unit: JudgedUnit, points: Points) -> Dispute:
    shown, called = shown_blind(study, unit), dict(zip(unit.systems, PLACES, strict=False))
    reasons = {(row.judgment_id, row.criterion): row for row in Rationale.objects.filter(judgment__in=unit.judgments)}

    def said(judgment: Judgment, criterion: Criterion) -> Said:
        reason = reasons.get((judgment.pk, criterion.key)) or Rationale()
        words = in_words(criterion, judgment.labels[criterion.key], judgment.systems, shown.materials, called)
        source = called[judgment.systems[ORDINALS.index(reason.source)]] if reason.source in ORDINALS else reason.source
        order = ", ".join(called[system] for system in judgment.systems) if judgment.systems != unit.systems else ""
        quote = reason.quote and _("“{quote}” ({source})").format(quote=reason.quote, source=value_in_words(source))
        return Said(list(words), reason.text, quote, criterion.key in judgment.unclear, order if reason.text else "")

    def heard(key: str) -> list[Judgment]:
        """The team knows its own outputs, so under a seal these answers would give the result away."""
        return [] if study.sealed and not study.pilot_round else unit.judgments_on(key)

    questions = [
        DisputedCriterion(
            key,
            criterion.shown_question,
            sorted(called[about] for about in points[key] if about and len(called) > 1),
            [said(one, criterion) for one in heard(key)],
        )
        for key, criterion in study.protocol.by_key.items()
        if key in points
    ]
    return Dispute(unit_name(unit.id), shown.prompt, shown.materials, shown.outputs, questions)


def _split(criterion: Criterion, answers: list[dict[str, Label]], rule: str) -> list[str]:
    """Can't tell, doesn't apply and abstain take no side."""
    tallies: dict[tuple[str, Hashable], Counter[Hashable]] = defaultdict(Counter)
    for about, label in (entry for given in answers for entry in given.items() if is_answer(entry[1])):
        for point, value in criterion.points(label).items():
            tallies[about, point][value] += 1

    def is_split(tally: Counter[Hashable]) -> bool:
        return 2 * max(tally.values()) <= tally.total() if rule == "no_majority" else len(tally) > 1

    return sorted({about for (about, _), tally in tallies.items() if is_split(tally)})
