"""The time that a rater has worked. No moment counts twice, whatever tabs, devices or studies it was spent in."""

from datetime import datetime, timedelta

from raters.models import Earnings, Rater
from raters.pay import ledger
from raters.terms.rules import Breaks, Pay
from raters.work import breaks, weekly_hours

# A page's report of its time may arrive this late without the next one being cut short.
JITTER = timedelta(seconds=3)


def count_work(
    earnings: Earnings, pay: Pay | None, rules: Breaks, *, since: datetime, now: datetime, most: float
) -> float:
    """Counts up to `most` seconds that the server's clock bears out. The caller saves the earnings and the rater."""
    seconds = _add_active_time(earnings, pay, since, now, most)
    breaks.count_work(earnings.rater, rules, seconds, now)
    return seconds


def count_break(earnings: Earnings, pay: Pay | None, rest: breaks.Rest) -> bool:
    """Counts a required break as paid time. Returns whether any of it was new."""
    since = earnings.rater.last_answer_at
    return bool(
        since
        and not rest.for_the_day
        and _add_active_time(earnings, pay, since, rest.until, breaks.DAY.total_seconds())
    )


def unpaid_break_ms(rater: Rater, rest: breaks.Rest | None) -> int:
    if rest is None or rest.for_the_day or rater.last_answer_at is None:
        return 0
    start = max(rater.last_answer_at, rater.counted_until or rater.last_answer_at)
    return max(0, round(1000 * (rest.until - start).total_seconds()))


def _add_active_time(earnings: Earnings, pay: Pay | None, since: datetime, until: datetime, most: float) -> float:
    rater = earnings.rater
    start = max(since, rater.counted_until or since)
    milliseconds = max(0, round(1000 * min((until - start).total_seconds(), most)))
    rater.counted_until = max(start + timedelta(milliseconds=milliseconds), until - JITTER)
    earnings.active_ms += milliseconds
    weekly_hours.count_seconds(rater, milliseconds / 1000, until)
    if pay:
        ledger.accrue(earnings, pay.for_work(milliseconds=milliseconds))
    return milliseconds / 1000
