"""A rater's work across studies and over a period, beside what other raters did on the very same items."""

import json
import math
import uuid
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import cache
from itertools import combinations
from statistics import fmean, geometric_mean
from typing import Any, NamedTuple

import numpy as np
from django.db.models import Q, TextField
from django.db.models.functions import Cast
from django.utils import timezone

from analytics.models import RaterSummary
from analytics.results.types.base import Estimate
from analytics.stats import scorecard as stats
from analytics.workforce.effective_pay import PayRecords
from raters.models import Rater
from studies.models import Judgment, Purpose, Study
from studies.protocol.forms.base import Criterion, Label
from studies.protocol.forms.labels import in_any_order

SHORTEST_SECONDS = 0.1
MOST_COMPARED = 12  # Of the others' answers on an item, for how well they agree among themselves.
COLUMNS = [
    *("rater", "since", "until", "measure", "unit", "value", "low", "high", "answers", "others"),
    *("difference", "difference_low", "difference_high", "trend", "trend_low", "trend_high"),
]


@dataclass(frozen=True)
class Measure:
    """`difference` is theirs less the others'. `trend` the later half less the earlier. Of pace, they are ratios."""

    measure: str  # "gold_accuracy", "agreement", "consistency", "pace" or "pay"
    unit: str  # "share", "seconds", or a currency for each hour.
    own: Estimate
    others: float | None
    difference: Estimate
    trend: Estimate


@dataclass(frozen=True)
class Scorecard:
    rater: str
    since: date | None
    until: date | None  # That day is included.
    tasks: int
    studies: int
    measures: list[Measure]


class Answer(NamedTuple):
    rater: uuid.UUID
    study: uuid.UUID
    item: tuple[int | None, int | None, str]  # Its unit or its gold, and the rubric that it was asked under.
    purpose: str
    hit: bool | None
    seconds: float
    is_answered: bool
    is_in_period: bool
    label: dict[str, Label]  # On the main question, in no order shown. Empty if there is none to compare.


Observation = tuple[float, float, float]  # The rater's value, the others' value or NaN, and a weight.


def scorecards(raters: Sequence[Rater], since: date | None, until: date | None) -> list[Scorecard]:
    """It takes the same queries however many raters and studies there are."""
    period = Q(pk__isnull=False)
    if since:
        period &= Q(submitted_at__gte=timezone.make_aware(datetime.combine(since, time())))
    if until:
        period &= Q(submitted_at__lt=timezone.make_aware(datetime.combine(until + timedelta(days=1), time())))
    tasks = Judgment.objects.final().filter(batch__isnull=False)
    own = tasks.filter(period, rater__in=raters)
    studies = Study.objects.filter(pk__in=own.values("study")).only("document", "pay_exponent").in_bulk()
    on_units = tasks.filter(unit__in=own.values("unit"))
    on_gold = tasks.filter(gold__in=own.values("gold"))
    answers = [answer for rows in (on_units, on_gold) for answer in _read_answers(rows, period, studies)]
    work = Comparison(sorted(answers, key=lambda entry: entry[0]), studies, raters)
    return [work.scorecard_of(rater, since, until) for rater in raters]


def as_rows(cards: Iterable[Scorecard]) -> Iterator[dict[str, Any]]:
    """Yields a row for each rater and measure, with `COLUMNS`."""
    for card in cards:
        for row in card.measures:
            own, difference, trend = (
                (part.value, part.low, part.high) for part in (row.own, row.difference, row.trend)
            )
            figures = [
                None if value is None else round(value, 4)
                for value in (*own, row.own.n, row.others, *difference, *trend)
            ]
            days = [day and day.isoformat() for day in (card.since, card.until)]
            yield dict(zip(COLUMNS, (card.rater, *days, row.measure, row.unit, *figures), strict=True))


def _read_answers(judgments: Any, period: Q, studies: dict[uuid.UUID, Study]) -> Iterator[tuple[int, Answer]]:
    """Yields each with its id. Labels come as text, so that each different one is parsed only once."""

    @cache
    def label_of(study_id: uuid.UUID, labels: str, systems: str) -> dict[str, Label]:
        primary, names = _primary(studies[study_id]), json.loads(systems)
        return in_any_order(primary, json.loads(labels)[primary.key], names) if names and not primary.is_written else {}

    columns = (
        "pk",
        "rater",
        "study",
        "unit",
        "gold",
        "rubric_hash",
        "purpose",
        "hit",
        "gold__retirement",
        "seconds",
        "state",
    )
    texts = (Cast(name, TextField()) for name in ("labels", "systems"))
    rows = judgments.annotate(is_in_period=period).values_list(*columns, "is_in_period", *texts)
    for pk, rater, study, unit, gold, rubric, purpose, hit, retired, seconds, state, is_in_period, *label in rows:
        if study in studies:  # A first answer in some study may have come since those were read.
            is_answered, item = state == "answered", (unit, gold, rubric if unit else "")
            label = label_of(study, *label) if is_answered else {}
            yield (
                pk,
                Answer(
                    rater, study, item, purpose, None if retired else hit, seconds, is_answered, is_in_period, label
                ),
            )


def _primary(study: Study) -> Criterion:
    return study.protocol.by_key[study.protocol.primary]


class Comparison:
    """All answers to the items that some raters answered, and their accounts in those studies."""

    def __init__(
        self, answers: list[tuple[int, Answer]], studies: dict[uuid.UUID, Study], raters: Sequence[Rater]
    ) -> None:
        self.studies, self.primaries = studies, {pk: _primary(study) for pk, study in studies.items()}
        self.by_item, self.by_rater = defaultdict(list), defaultdict(list)
        for _, answer in answers:
            self.by_item[answer.item].append(answer)
            if answer.is_in_period:
                self.by_rater[answer.rater].append(answer)
        summaries = RaterSummary.objects.filter(study__in=studies).values_list(
            "study", "rater", "repeats_alike", "repeats"
        )
        self.repeats: dict[uuid.UUID, list[Any]] = defaultdict(list)
        for study, *counts in summaries.filter(repeats__gt=0):
            self.repeats[study].append(counts)
        self.pay = PayRecords(studies, raters)

    def scorecard_of(self, rater: Rater, since: date | None, until: date | None) -> Scorecard:
        own = self.by_rater[rater.pk]
        measures = [
            _measure("gold_accuracy", "share", "rate", map(self._on_gold, own)),
            _measure("agreement", "share", "rate", self._agreement(own)),
            _measure("consistency", "share", "rate", map(self._on_a_repeat, own)),
            _measure("pace", "seconds", "time", map(self._pace, own)),
        ]
        currencies = {pk: pay.currency for pk, study in self.studies.items() if (pay := study.protocol.pay)}
        for currency in sorted({currencies[answer.study] for answer in own if answer.study in currencies}):
            paid = [answer for answer in own if currencies.get(answer.study) == currency]
            measures.append(
                _measure(
                    "pay", currency, "amount", (self.pay.hourly_for(row.rater, row.study, row.seconds) for row in paid)
                )
            )
        return Scorecard(rater.pseudonym, since, until, len(own), len({answer.study for answer in own}), measures)

    def _others(self, answer: Answer) -> list[Answer]:
        rows = self.by_item[answer.item]
        return [row for row in rows if row.rater != answer.rater and row.purpose != Purpose.REPEAT]

    def _agree(self, one: Answer, other: Answer) -> bool:
        return all(self.primaries[one.study].agrees(label, other.label[name]) for name, label in one.label.items())

    def _on_gold(self, answer: Answer) -> Observation | None:
        if answer.hit is None:
            return None
        return answer.hit, _mean([row.hit for row in self._others(answer) if row.hit is not None]), 1

    def _agreement(self, own: list[Answer]) -> Iterator[Observation]:
        """How hard an item is shows in how well the others agree among themselves, which takes two of them."""
        for answer in own:
            if (
                answer.label
                and answer.purpose != Purpose.REPEAT
                and (others := [row for row in self._others(answer) if row.label])
            ):
                among_others = [self._agree(*pair) for pair in combinations(others[:MOST_COMPARED], 2)]
                yield fmean([self._agree(answer, row) for row in others]), _mean(among_others), 1

    def _on_a_repeat(self, answer: Answer) -> Observation | None:
        """Few raters repeat the same item, so the others' figure is that of their repeats in the same study."""
        if answer.purpose != Purpose.REPEAT or not answer.label:
            return None
        firsts = (row for row in self.by_item[answer.item] if row.rater == answer.rater and row.purpose == Purpose.WORK)
        if (first := next(firsts, None)) is None or not first.label:
            return None
        counts = [(alike, repeats) for rater, alike, repeats in self.repeats[answer.study] if rater != answer.rater]
        usual = sum(alike for alike, _ in counts) / sum(repeats for _, repeats in counts) if counts else math.nan
        return self._agree(answer, first), usual, 1

    def _pace(self, answer: Answer) -> Observation | None:
        if not answer.is_answered or answer.purpose == Purpose.REPEAT:
            return None
        others = [max(row.seconds, SHORTEST_SECONDS) for row in self._others(answer) if row.is_answered]
        return max(answer.seconds, SHORTEST_SECONDS), geometric_mean(others) if others else math.nan, 1


def _mean(values: Sequence[float]) -> float:
    return fmean(values) if values else math.nan


def _measure(name: str, unit: str, kind: stats.Kind, observations: Iterable[Observation | None]) -> Measure:
    values, others, weights = np.array([row for row in observations if row], dtype=float).reshape(-1, 3).T
    measured = stats.measure(kind, values, others, weights)
    own, difference, trend = map(Estimate.of, (measured.own, measured.difference, measured.trend))
    return Measure(name, unit, own, measured.others, difference, trend)
