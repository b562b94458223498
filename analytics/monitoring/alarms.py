"""The two rules that may act on a rater: drift on hidden gold, and answers that are too fast. No Django."""

from collections.abc import Sequence
from dataclasses import dataclass

from analytics.monitoring import charts
from analytics.stats import drift
from juryroom.core.wording import say

# One quick answer is an easy task. Professional raters gave 2% of theirs in under a second.
HASTY, AMONG = 8, 20


@dataclass(frozen=True)
class Alarm:
    at: int  # The index of the answer that raised it.
    for_the_lead: str
    for_the_rater: str
    chart: charts.Chart
    # These three also cover the answers that came after it.
    faults: int
    since_then: str
    chart_to_date: charts.Chart


def drift_alarm(hits: Sequence[bool], cusum: drift.Cusum) -> Alarm | None:
    if (count := drift.watch(hits, cusum).alarm_at) is None:
        return None
    path = drift.scores(hits[:count], cusum)
    calm = max((number for number, score in enumerate(path, start=1) if not score), default=0)
    missed, last = count - calm - sum(hits[calm:count]), count - calm
    later = sum(not hit for hit in hits[count:])
    update = say("Has missed {more:,} more since, which makes {total:,}.", more=later, total=missed + later)
    return Alarm(
        count - 1,
        say(
            "Missed {missed} of the last {last} hidden gold items, after {right} right of {earlier} before that.",
            missed=missed,
            last=last,
            right=sum(hits[:calm]),
            earlier=calm,
        )
        if calm
        else say("Missed {missed} of the last {last} hidden gold items.", missed=missed, last=last),
        say(
            "Some tasks have a known answer. You missed {missed} of the last {last} of those, which is more than "
            "careful work explains.",
            missed=missed,
            last=last,
        ),
        chart=_drift_chart(hits[:count], cusum),
        faults=missed + later,
        since_then=update if later else "",
        chart_to_date=_drift_chart(hits, cusum),
    )


def haste_alarm(hasty: Sequence[bool], seconds: Sequence[float], limit: float) -> Alarm | None:
    for end in range(HASTY, len(hasty) + 1):
        if sum(window := hasty[max(0, end - AMONG) : end]) >= HASTY:
            under = say("1 second") if limit == 1 else say("{seconds:,.15g} seconds", seconds=limit)
            fact = say(
                "{fast} of {tasks} tasks in a row in under {time}", fast=sum(window), tasks=len(window), time=under
            )
            later = sum(hasty[end:])
            total = sum(window) + later
            update = say("Has answered {more:,} more as fast since, which makes {total:,}.", more=later, total=total)
            return Alarm(
                end - 1,
                say("Answered {fact}.", fact=fact),
                say("You answered {fact}, which is too fast to read them.", fact=fact),
                chart=_haste_chart(hasty[:end], seconds[:end], limit),
                faults=total,
                since_then=update if later else "",
                chart_to_date=_haste_chart(hasty, seconds, limit),
            )
    return None


def _drift_chart(hits: Sequence[bool], cusum: drift.Cusum) -> charts.Chart:
    return charts.series(
        [score / drift.SCALE for score in drift.scores(hits, cusum)],
        [not hit for hit in hits],
        cusum.threshold / drift.SCALE,
        title=say("The drift score after each hidden gold item. Misses are marked."),
        limit_name=say("alarm"),
    )


def _haste_chart(hasty: Sequence[bool], seconds: Sequence[float], limit: float) -> charts.Chart:
    title = say("Seconds for each task. Fast ones are marked.")
    return charts.series(seconds, hasty, limit, title=title, limit_name=say("limit"))
