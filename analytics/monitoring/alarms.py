"""The two rules that may act on a rater: drift on hidden gold, and answers that are too fast. No Django."""

from collections.abc import Sequence
from dataclasses import dataclass

from analytics.monitoring import charts
from analytics.stats import drift
from juryroom.core.messages import Text, declare, plural

# One quick answer is an easy task. Professional raters gave 2% of theirs in under a second.
HASTY, AMONG = 8, 20
MISSED_SINCE = declare("alert.missed_since", "Has missed {more:,} more since, which makes {total:,}.")
GOLD_DRIFT_AFTER_CALM = declare(
    "alert.gold_drift_after_calm",
    "Missed {missed} of the last {last} hidden gold items, after {right} right of {earlier} before that.",
)
GOLD_DRIFT = declare("alert.gold_drift", "Missed {missed} of the last {last} hidden gold items.")
GOLD_DRIFT_REASON = declare(
    "sanction.gold_drift",
    "Some tasks have a known answer. You missed {missed} of the last {last} of those, which is more than "
    "careful work explains.",
)
FAST_TASKS = declare("alert.fast_tasks", "{fast} of {tasks} tasks in a row in under {time}")
FAST_SINCE = declare("alert.fast_since", "Has answered {more:,} more as fast since, which makes {total:,}.")
TOO_FAST = declare("alert.too_fast", "Answered {fact}.")
TOO_FAST_REASON = declare("sanction.too_fast", "You answered {fact}, which is too fast to read them.")
DRIFT_TITLE = declare("chart.drift", "A warning level that rises with each miss on hidden gold. Misses are marked.")
ALARM = declare("chart.alarm", "alarm")
HASTE_TITLE = declare("chart.haste", "Seconds for each task. Fast ones are marked.")
LIMIT = declare("chart.limit", "limit")


@dataclass(frozen=True)
class Alarm:
    at: int  # The index of the answer that raised it.
    for_the_lead: Text
    for_the_rater: Text
    chart: charts.Chart
    # These three also cover the answers that came after it.
    faults: int
    since_then: Text
    chart_to_date: charts.Chart


def drift_alarm(hits: Sequence[bool], cusum: drift.Cusum) -> Alarm | None:
    if (count := drift.detect_drift(hits, cusum).alarm_at) is None:
        return None
    path = drift.running_scores(hits[:count], cusum)
    calm = max((number for number, score in enumerate(path, start=1) if not score), default=0)
    missed, last = count - calm - sum(hits[calm:count]), count - calm
    later = sum(not hit for hit in hits[count:])
    update = MISSED_SINCE.format(more=later, total=missed + later)
    return Alarm(
        count - 1,
        GOLD_DRIFT_AFTER_CALM.format(missed=missed, last=last, right=sum(hits[:calm]), earlier=calm)
        if calm
        else GOLD_DRIFT.format(missed=missed, last=last),
        GOLD_DRIFT_REASON.format(missed=missed, last=last),
        chart=_drift_chart(hits[:count], cusum),
        faults=missed + later,
        since_then=update if later else "",
        chart_to_date=_drift_chart(hits, cusum),
    )


def haste_alarm(hasty: Sequence[bool], seconds: Sequence[float], limit: float) -> Alarm | None:
    for end in range(HASTY, len(hasty) + 1):
        if sum(window := hasty[max(0, end - AMONG) : end]) >= HASTY:
            under = plural("{count} second", "{count} seconds", limit)
            fact = FAST_TASKS.format(fast=sum(window), tasks=len(window), time=under)
            later = sum(hasty[end:])
            total = sum(window) + later
            update = FAST_SINCE.format(more=later, total=total)
            return Alarm(
                end - 1,
                TOO_FAST.format(fact=fact),
                TOO_FAST_REASON.format(fact=fact),
                chart=charts.series(seconds[:end], hasty[:end], limit, title=HASTE_TITLE, limit_name=LIMIT),
                faults=total,
                since_then=update if later else "",
                chart_to_date=charts.series(seconds, hasty, limit, title=HASTE_TITLE, limit_name=LIMIT),
            )
    return None


def _drift_chart(hits: Sequence[bool], cusum: drift.Cusum) -> charts.Chart:
    return charts.series(
        [score / drift.SCALE for score in drift.running_scores(hits, cusum)],
        [not hit for hit in hits],
        cusum.threshold / drift.SCALE,
        title=DRIFT_TITLE,
        limit_name=ALARM,
    )
