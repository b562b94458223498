"""An ongoing study's quality by day and by week: from people's answers, or combined with a judge's labels."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from analytics.results.calibration.combined import Design, design_for
from analytics.results.calibration.describe import build_panel
from analytics.results.calibration.machines import Machines
from analytics.results.calibration.panel import Judge, Panel
from analytics.results.calibration.targets import Target
from analytics.results.criterion.agreement import Answers
from analytics.results.criterion.arrivals import Arrivals
from analytics.results.criterion.describe import read_answers
from analytics.results.criterion.options import Cases, Options
from analytics.results.criterion.pairwise import read_votes
from analytics.results.criterion.systems import scored_rows
from analytics.results.study.quality_stream import day_name
from analytics.results.table import RatingTable
from analytics.results.types.base import Estimate
from analytics.results.types.comparison import SystemMean
from analytics.results.types.trend import SliceTrend, TrendPoint
from analytics.stats.arrays import Codes, Floats, Mask, code_count, per_group, renumber, sum_by
from analytics.stats.means import Clusters, weighted
from studies.design.sampling import NO_VALUE

# How many of the latest periods are kept: for all the cases, and for each value of a slice.
DAYS, WEEKS, DAYS_OF_A_SLICE, WEEKS_OF_A_SLICE = 400, 260, 30, 26
MOST_VALUES = 8
Periods = Callable[[Codes], Codes]  # From days to the first day of each one's period.


def by_day(day: Codes) -> Codes:
    return day


def by_week(day: Codes) -> Codes:
    return day - (day + 3) % 7  # The first day of 1970 was a Thursday.


@dataclass(frozen=True)
class Scored:
    """A row for each score that a system got. A vote gives both of its systems one."""

    systems: list[str]
    limits: tuple[float, float]
    is_rate: bool
    name: str
    system: Codes
    place: Codes  # Of its case among the arrivals.
    cluster: Codes
    rater: Codes
    value: Floats

    def means(self, rows: Codes, group: Codes, weight: Floats | None) -> list[Estimate]:
        """Estimates each group's mean over these rows. Each case counts once, however many raters scored it."""
        unit = renumber(group, self.place[rows])
        once = weighted(1 / np.bincount(unit)[unit], weight)
        clusters = Clusters(self.cluster[rows], self.rater[rows], group, code_count(group), once)
        return list(
            map(Estimate.of, clusters.means(self.value[rows], self.limits, is_rate=self.is_rate).estimates(self.name))
        )


@dataclass(frozen=True)
class WithJudge:
    """What it takes to combine people's sample with one judge's labels."""

    panel: Panel
    judge: Judge
    design: Design
    place: Codes  # Of each unit's case among the arrivals.
    by_rater: bool

    def mean(self, system: str, cases: Mask) -> Estimate | None:
        """Returns None unless the judge has labelled some of these cases that people have not."""
        panel, judge = self.panel, self.judge
        of_it = (panel.first == panel.systems.index(system)) & cases[self.place] & (self.design.weight > 0)
        if panel.values is None or not (of_it & judge.answered & (panel.judged == 0)).any():
            return None
        units, target = np.flatnonzero(of_it), Target("mean", [system], of_it, np.zeros_like(of_it))
        guesses = np.where(judge.answered, judge.signal, np.nan)[units]
        means = self.design.means(target, units, panel.values, guesses, panel.limits, by_rater=self.by_rater)
        return means.combined if means else None


class Trend:
    def __init__(self, scored: Scored, arrivals: Arrivals, with_judge: WithJudge | None) -> None:
        self.scored, self.arrivals, self.with_judge = scored, arrivals, with_judge
        self.weights, self.is_represented = arrivals.weights(scored.place), arrivals.represented(scored.place)

    def points(self, periods: Periods, most: int, cases: Mask) -> list[TrendPoint]:
        """Returns the points of the latest periods, for these of the cases."""
        scored, period_of = self.scored, periods(self.arrivals.day)
        cases = cases & np.isin(period_of, np.unique(period_of[scored.place[cases[scored.place]]])[-most:])
        if not len(rows := np.flatnonzero(cases[scored.place])):
            return []
        place = scored.place[rows]
        group = renumber(period_of[place] - period_of.min(), scored.system[rows])
        judged = sum_by(per_group(renumber(group, place), group), None)
        lopsided = sum_by(group, (~self.is_represented[place]).astype(np.float64)) > 0
        points = []
        for number, (people, row) in enumerate(
            zip(scored.means(rows, group, self.weights[place]), per_group(group, rows), strict=True)
        ):
            system, period = scored.systems[scored.system[row]], period_of[scored.place[row]]
            combined = self.with_judge and self.with_judge.mean(system, cases & (period_of == period))
            point = TrendPoint(
                period=day_name(period),
                system=system,
                mean=combined or people,
                cases=int(judged[number]),
                people=people if combined else None,
                urgent_only=bool(lopsided[number]),
            )
            points.append(point)
        return points

    def by_slice(self, cases: Cases) -> Iterator[SliceTrend]:
        for field, value_of in cases.slices.items():
            values = np.array([*(value_of.get(case, NO_VALUE) for case in self.arrivals.place), NO_VALUE], dtype=object)
            commonest = Counter(values[np.unique(self.scored.place)].tolist())
            for value in sorted(sorted(commonest, key=lambda value: (-commonest[value], value))[:MOST_VALUES]):
                has_it = (values == value) & self.arrivals.is_known
                days, weeks = (
                    self.points(by_day, DAYS_OF_A_SLICE, has_it),
                    self.points(by_week, WEEKS_OF_A_SLICE, has_it),
                )
                yield SliceTrend(field=field, value=value, by_day=days, by_week=weeks)


def describe_trend(raw: RatingTable, machines: Machines, options: Options, arrivals: Arrivals) -> dict[str, Any]:
    """Returns the fields that a trend adds to a criterion's results. Labels that have no order get none."""
    answers = read_answers(raw, replace(options, cases=replace(options.cases, arrivals=None)))[0]
    if not (raw.are_votes or answers.scale.values is not None):
        return {}
    if not (scored := _read_scores(answers, arrivals, options)):
        return {"trend": [], "weekly_trend": []}
    with_judge = None if raw.are_votes else _best_judge(raw, machines, options, arrivals)
    trend, apart = Trend(scored, arrivals, with_judge), np.flatnonzero(~arrivals.is_known[scored.place])
    group = renumber(scored.system[apart])
    means_apart = (
        zip(per_group(group, scored.system[apart]), scored.means(apart, group, None), strict=True) if len(apart) else ()
    )
    return {
        "trend": trend.points(by_day, DAYS, arrivals.is_known),
        "weekly_trend": trend.points(by_week, WEEKS, arrivals.is_known),
        "slice_trends": list(trend.by_slice(options.cases)),
        "trend_judge": with_judge and with_judge.judge.name,
        "apart_from_trend": [SystemMean(system=scored.systems[code], mean=mean) for code, mean in means_apart],
    }


def _read_scores(answers: Answers, arrivals: Arrivals, options: Options) -> Scored | None:
    if answers.table.are_votes:
        rows, votes = read_votes(answers.table, drop_ties=options.drop_ties)
        system, value, times = np.r_[votes.left, votes.right], np.r_[votes.score, 1 - votes.score], 2
        limits, name = (0.0, 1.0), "Share of wins, a tie counting half"
    else:
        assert answers.scale.values is not None
        rows, limits, name = scored_rows(answers.table), answers.scale.limits, "Mean score over cases"
        system, value, times = rows.left, answers.scale.values[rows.label_codes], 1
    if not len(value):
        return None
    columns = (arrivals.places(rows.cases)[rows.case], rows.cluster, rows.rater * (not options.fixed_panel))
    place, cluster, rater = (np.tile(column, times) for column in columns)
    is_rate = bool(np.isin(value, limits).all())
    return Scored(rows.systems, limits, is_rate, name, system, place, cluster, rater, value)


def _best_judge(raw: RatingTable, machines: Machines, options: Options, arrivals: Arrivals) -> WithJudge | None:
    """Takes the model judge that has labelled the most beyond people's sample, of those that it did not tune."""
    if not machines.tables:
        return None
    panel = build_panel(raw, machines, options, of_items=False)
    own = {name: about for name, about in machines.about.items() if about.kind == "judge" and about.tuned_on != "all"}
    beyond = {
        judge.name: int((judge.answered & (panel.judged == 0)).sum()) for judge in panel.judges if judge.name in own
    }
    if not any(beyond.values()):
        return None
    judge = next(judge for judge in panel.judges if beyond.get(judge.name) == max(beyond.values()))
    design, place = design_for(panel, judge, own[judge.name]), arrivals.places(panel.cases)[panel.case]
    return WithJudge(panel, judge, design, place, by_rater=not options.fixed_panel)
