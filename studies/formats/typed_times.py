"""Reading a date or a time as people and programs write it. One with no zone is in UTC."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone

from juryroom.core.errors import BadRow, Problem, Refusal
from juryroom.core.messages import Message

MONTHS = [
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
]
WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? ")
CLOCK = re.compile(
    r"(?:,? at |,? |t|(?<=日))(?P<hour>\d{1,2})(?=:| ?[ap]m)(:(?P<minute>\d\d)(:(?P<second>\d\d)(\.\d+)?)?)?"
    r" ?(?P<half>[ap]m)? ?(z|utc|gmt)? ?((?P<sign>[-+])(?P<hours>\d{1,2}):?(?P<minutes>\d\d)?)?$"
)
NUMBERED_DATE = re.compile(r"(?<![\d.:/-])(\d\d?)[-/.](\d\d?)[-/.]\d{4}\b")
SPAN = re.compile(r"(?:in )?(\d{1,4}(?:\.\d+)?) ?(min|minutes?|h|hours?|d|days?|w|weeks?)")
SPAN_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}
END_OF_DAY = time(23, 59, 59)
FIRST_YEAR, LAST_YEAR = 2000, 2200  # A time in 1970 is a zero that stood for none.


def day_comes_first(texts: Iterable[str]) -> bool | None:
    """Says how a file writes its dates, if some such as 28/12/2026 show that and none disagrees."""
    numbers = [(int(found[1]), int(found[2])) for text in texts if (found := NUMBERED_DATE.search(text))]
    orders = {first > 12 for first, second in numbers if max(first, second) > 12}
    return orders.pop() if len(orders) == 1 else None


def read_time(text: str, field: str, *, due_from: datetime | None = None, day_first: bool | None = None) -> datetime:
    """With `due_from` it is a deadline: a day alone means its end, and “in 4 hours” counts from that moment."""
    with suppress(ValueError, OverflowError):
        moment = _moment(text, field, due_from, day_first).astimezone(UTC)
        if FIRST_YEAR <= moment.year <= LAST_YEAR:
            return moment
    raise BadRow(
        "The {field} “{text}” is not a date or a time such as 2026-03-01T14:30Z. If the column means something else, "
        "rename it.",
        field=field,
        text=text,
    )


def typed_time(text: str, field: str, due_from: datetime | None = None) -> datetime | None:
    """Reads a field of a form or of a call, which may be empty."""
    try:
        return read_time(text.strip(), field, due_from=due_from) if text.strip() else None
    except BadRow:
        message = Message("“{text}” is not a clear date or time, such as 2027-03-14 17:00.", text=text[:60])
        if due_from:
            message = Message(
                "“{text}” is not a clear date or time, such as 2027-03-14 17:00 or “in 2 days”.", text=text[:60]
            )
        raise Refusal(Problem(message, field=field)) from None


def _moment(text: str, field: str, due_from: datetime | None, day_first: bool | None) -> datetime:
    plain = WEEKDAY.sub("", " ".join(unicodedata.normalize("NFKC", text).lower().split()))
    if re.fullmatch(r"\d{10}(\.\d+)?|\d{13}", plain):  # Unix time, in seconds or milliseconds.
        return datetime.fromtimestamp(int(plain) / 1000 if plain.isdigit() and len(plain) == 13 else float(plain), UTC)
    if due_from and (span := SPAN.fullmatch(plain)):
        return due_from + timedelta(**{SPAN_UNITS[span[2][0]]: float(span[1])})
    if "T" in text:
        with suppress(ValueError):
            moment = datetime.fromisoformat(text)
            return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    clock = CLOCK.search(plain)
    day_text = plain[: clock.start()] if clock else plain
    if due_from and day_text in ("today", "tomorrow"):
        day = due_from.astimezone(UTC).date() + timedelta(days=day_text == "tomorrow")
    else:
        day = _day(day_text, field, text, day_first)
    if clock:
        return datetime.combine(day, _time_of_day(clock))
    return datetime.combine(day, END_OF_DAY if due_from else time(), UTC)


def _day(plain: str, field: str, text: str, day_first: bool | None) -> date:
    parts = re.split(r"[-/., 年月日]+", re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", plain).rstrip("日."))
    if len(parts) == 1:
        return date.fromisoformat(plain)
    if len(parts) != 3 or [len(part) == 4 and part.isdigit() for part in parts].count(True) != 1:
        raise ValueError("A date has a day, a month, and a year in full.")
    if len(parts[0]) == 4 and parts[0].isdigit():
        return date(int(parts[0]), _month(parts[1]), int(parts[2]))
    first, second, year = parts
    if not first.isdigit():
        return date(int(year), _month(first), int(second))
    if not second.isdigit() or int(first) > 12 or int(first) == int(second) or day_first:
        return date(int(year), _month(second), int(first))
    month_first = date(int(year), int(first), int(second))
    if int(second) > 12 or day_first is False:
        return month_first
    raise BadRow(
        "The {field} “{text}” could mean {one} or {other}. Write one of those.",
        field=field,
        text=text,
        one=date(int(year), int(second), int(first)).isoformat(),
        other=month_first.isoformat(),
    )


def _month(text: str) -> int:
    named = [number for number, name in enumerate(MONTHS, start=1) if len(text) >= 3 and name.startswith(text)]
    return named[0] if named else int(text)


def _time_of_day(clock: re.Match[str]) -> time:
    hour = int(clock["hour"])
    if clock["half"]:
        if not 1 <= hour <= 12:
            raise ValueError("With am or pm, the hour is from 1 to 12.")
        hour = hour % 12 + (12 if clock["half"] == "pm" else 0)
    offset = timedelta(hours=int(clock["hours"] or 0), minutes=int(clock["minutes"] or 0))
    zone = timezone(-offset if clock["sign"] == "-" else offset)
    return time(hour, int(clock["minute"] or 0), int(clock["second"] or 0), tzinfo=zone)
