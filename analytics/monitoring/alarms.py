"""The two rules that may act on a rater: drift on hidden gold, and answers that are too fast. No Django."""

from collections.abc import Sequence
from dataclasses import dataclass

from analytics.monitoring import charts
from analytics.stats import drift
from tenancy.wording import counted

# One quick answer is an easy task. Professional raters gave 2% of theirs in under a second.
HASTY, AMONG = 8, 20


@dataclass(frozen=True)
class Alarm:
    at: int  # The index of the answer that raised it.
    for_the_lead: str
    for_the_rater: str
    chart: charts.Chart


def drift_alarm(hits: Sequence[bool], cusum: drift.Cusum) -> Alarm | None:
    if (count := drift.watch(hits, cusum).alarm_at) is None:
        return None
    path = drift.scores(hits[:count], cusum)
    calm = max((number for number, score in enumerate(path, start=1) if not score), default=0)
    missed = f"{count - calm - sum(hits[calm:count])} of the last {count - calm}"
    return Alarm(
        count - 1,
        f"Missed {missed} hidden gold items, after {sum(hits[:calm])} right of {calm} before that."
        if calm
        else f"Missed {missed} hidden gold items.",
        f"Some tasks have a known answer. You missed {missed} of those, which is more than careful work explains.",
        charts.series(
            [score / drift.SCALE for score in path],
            [not hit for hit in hits[:count]],
            cusum.threshold / drift.SCALE,
            title="The drift score after each hidden gold item. Misses are marked.",
            limit_name="alarm",
        ),
    )


def haste_alarm(hasty: Sequence[bool], seconds: Sequence[float], limit: float) -> Alarm | None:
    for end in range(HASTY, len(hasty) + 1):
        if sum(window := hasty[max(0, end - AMONG) : end]) >= HASTY:
            fact = f"{sum(window)} of {len(window)} tasks in a row in under {counted(limit, 'second')}"
            chart = charts.series(
                seconds[:end],
                hasty[:end],
                limit,
                title="Seconds for each task. Fast ones are marked.",
                limit_name="limit",
            )
            return Alarm(end - 1, f"Answered {fact}.", f"You answered {fact}, which is too fast to read them.", chart)
    return None
