"""One system's scored answers in an ongoing study, as the alarms for a fall and for a threshold read them."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np

from analytics.results.criterion.agreement import Answers
from analytics.results.criterion.arrivals import Arrivals
from analytics.results.criterion.systems import scored_rows
from analytics.results.types.trend import QualityDrop
from analytics.stats.arrays import Codes, Floats, renumber
from analytics.stats.falls import find_falls
from analytics.stats.shortfall import find_shortfall
from juryroom.core.counts import counted
from juryroom.core.messages import Day, Message
from studies.protocol.forms.base import Criterion

MOST_CASES_LISTED = 20
RECENT_DAYS = 7
FELL = Message(
    "Quality has fallen. Over {answers} on cases from {days}, {system} scored {observed}, where the same raters "
    "had been giving it {expected}."
)
UNDER = Message(
    "{system} clearly misses its threshold of {expected}. It scored {observed} over its latest {answers}, on cases "
    "from {days}."
)


def day_name(day: int) -> str:
    return (date(1970, 1, 1) + timedelta(days=int(day))).isoformat()


def in_units(criterion: Criterion, value: float) -> str:
    return f"{value:.2f}" if criterion.is_in_points else f"{100 * value:.1f}".removesuffix(".0") + "%"


@dataclass(frozen=True)
class Stream:
    """Each array has an entry for each answer, in the order in which they were given."""

    criterion: Criterion
    system: str
    arrivals: Arrivals
    best: float
    worst: float
    names: list[str]
    case: Codes  # A place in `names`.
    place: Codes  # Its case's place in `arrivals`.
    rater: Codes
    failure: Floats  # 0 for the best answer, and 1 for the worst.

    @property
    def baseline(self) -> Codes:
        """An answer is held against its rater's earlier ones on cases of its kind, so a new mix is no fall."""
        return renumber(self.rater, self.arrivals.kind[self.place])

    def falls(self, answers_per_case: int) -> Iterator[QualityDrop]:
        for fall in find_falls(self.failure, self.baseline, answers_per_case):
            yield self._drop(np.arange(fall.start, fall.alarm + 1), fall.expected, fall.observed, FELL)

    def shortfall(self, limit: float) -> tuple[QualityDrop, bool] | None:
        """Returns the latest stretch if it clearly misses the limit, and whether a change of raters explains that."""
        rows = np.flatnonzero(self.arrivals.represented(self.place)[self.place])
        if not len(rows):
            return None
        place, allowed = self.place[rows], (limit - self.best) / (self.worst - self.best)
        cases, first_answer, case = np.unique(place, return_index=True, return_inverse=True)
        # Within a day, cases are taken in an order that has nothing to do with their priority.
        within_day = (
            first_answer if self.arrivals.are_alike else np.random.default_rng(0).random(len(self.arrivals.day))[cases]
        )
        oldest_first = np.argsort(np.lexsort((within_day, self.arrivals.day[cases])))
        weight = self.arrivals.weights(place)[place]
        found = find_shortfall(self.failure[rows], weight, oldest_first[case], self.baseline[rows], allowed)
        return (self._drop(rows[found.rows], allowed, found.failure, UNDER), found.by_other_raters) if found else None

    def _drop(self, rows: Codes, expected: float, observed: float, sentence: Message) -> QualityDrop:
        days = self.arrivals.day[self.place]
        since, until = day_name(days[rows].min()), day_name(days[rows].max())
        worst_first = rows[np.lexsort((-rows, -self.failure[rows]))]
        cases = dict.fromkeys(self.names[case] for case in self.case[worst_first[self.failure[worst_first] > 0]])
        expected, observed = (self.best + share * (self.worst - self.best) for share in (expected, observed))
        message = sentence.format(
            system=self.system,
            days=Day(since) if since == until else Message("{since} to {until}", since=Day(since), until=Day(until)),
            answers=counted(len(rows), "answer"),
            expected=in_units(self.criterion, expected),
            observed=in_units(self.criterion, observed),
        )
        return QualityDrop(
            system=self.system,
            since=since,
            until=until,
            expected=expected,
            observed=observed,
            answers=len(rows),
            cases=list(cases)[:MOST_CASES_LISTED],
            message=message,
            is_recent=bool(days[rows].max() > days.max() - RECENT_DAYS),
        )


def streams_of(criterion: Criterion, answers: Answers, arrivals: Arrivals) -> Iterator[Stream]:
    """Yields each system's, if the criterion scores outputs. Cases of unknown chance raise no alarm."""
    table, scale = answers.table, answers.scale
    if table.are_votes or scale.values is None or not criterion.direction or len(set(scale.limits)) < 2:
        return
    table = scored_rows(table)
    place, (worst, best) = arrivals.places(table.cases)[table.case], scale.limits[:: criterion.direction]
    failure = (scale.values[table.label_codes] - best) / (worst - best)
    for system in np.unique(table.left).tolist():
        rows = np.flatnonzero((table.left == system) & arrivals.is_known[place])
        if len(rows := rows[np.argsort(table.arrival[rows])]):
            columns = (column[rows] for column in (table.case, place, table.rater, failure))
            yield Stream(criterion, table.systems[system], arrivals, best, worst, table.cases, *columns)  # type: ignore[arg-type]
