"""Dates and times as people and programs write them."""

from datetime import UTC, datetime

import pytest

from juryroom.core.errors import BadRow
from studies.formats.typed_times import read_time

NOW = datetime(2027, 3, 1, 9, tzinfo=UTC)


@pytest.mark.parametrize(
    "text",
    [
        *("2027-03-14T17:00:00Z", "2027-03-14T19:00+02:00", "2027-03-14 17:00", "2027-03-14 17:00:00.000+00:00"),
        *("2027/3/14 5pm", "14/03/2027 17:00", "3/14/2027 5:00 PM", "14.3.2027, 18:00 UTC+1", "14-Mar-2027 17:00"),
        *(
            "March 14th, 2027 at 5 pm",
            "Sun, 14 Mar 2027 12:00:00 -0500",
            "2027年3月14日17:00",
            "14 MARCH 2027 17:00 GMT",
        ),
        *("1805043600", "1805043600000", "20270314T170000Z"),
    ],
)
def test_one_moment_in_many_spellings(text):
    assert read_time(text, "time") == read_time(text, "due", due_from=NOW) == datetime(2027, 3, 14, 17, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "due"),
    [
        ("2027-03-02", "2027-03-02T23:59:59"),
        ("3/3/2027", "2027-03-03T23:59:59"),
        ("tomorrow", "2027-03-02T23:59:59"),
        ("Tomorrow 12am", "2027-03-02T00:00:00"),
        ("in 4 hours", "2027-03-01T13:00:00"),
        ("2d", "2027-03-03T09:00:00"),
    ],
)
def test_a_deadline(text, due):
    assert read_time(text, "due", due_from=NOW).isoformat() == f"{due}+00:00"


def test_a_date_with_two_readings_is_refused_with_both():
    with pytest.raises(BadRow, match="could mean 2027-04-03 or 2027-03-04"):
        read_time("03/04/2027", "due")


@pytest.mark.parametrize(
    "text",
    ["14/03/27", "14 March", "Friday", "2027-02-30", "2027-03-14 13pm", "2027-03-14 17:00 CST", "12.5", "46100", "2d"],
)
def test_what_would_take_a_guess_is_refused(text):
    with pytest.raises(BadRow, match="is not a date or a time"):
        read_time(text, "time")
