"""A number typed in the console is read as it was meant, or refused."""

from pathlib import Path

import pytest

from juryroom.core.errors import Refusal
from juryroom.core.typed_numbers import read_number
from tests.support import samples


@pytest.mark.parametrize(
    ("typed", "number"),
    [
        *[(typed, "4.5") for typed in ("4,5", " 4.5 ", "４，５", "4。5", "٤٫٥")],
        *[(typed, "1200.50") for typed in ("1,200.50", "1.200,50", "1\u202f200,50", "1’200.50", "1200,50")],
        *[("−4,5", "-4.5"), ("0,125", "0.125"), ("1.1250", "1.1250"), ("1.200.000", "1200000"), ("1 200", "1200")],
        *[(no_number, no_number) for no_number in ("4 5", "1,2,3", "1.200.50", "4²", "$4", "")],
    ],
)
def test_a_number_is_read_as_meant(typed, number):
    assert read_number(typed) == number


@pytest.mark.parametrize(
    ("typed", "larger", "smaller"), [("1,200", "1200", "1.2"), ("-1.000", "-1000", "-1"), ("4,125", "4125", "4.1250")]
)
def test_two_readings_are_refused_with_a_way_to_write_each(typed, larger, smaller):
    with pytest.raises(Refusal, match=f"Write {larger} for the larger, or {smaller} for"):
        read_number(typed)
    assert [read_number(larger), read_number(smaller), read_number(typed, whole=True)] == [larger, smaller, larger]


def test_no_template_has_a_field_that_drops_a_comma():
    root = Path(__file__).parents[3]
    templates = [
        path for part in ("platform", "studies", "raters", "analytics") for path in root.glob(f"{part}/**/*.html")
    ]
    assert templates
    assert [path for path in templates if 'type="number"' in path.read_text()] == []


def test_the_protocol_form_reads_pay_and_counts(team):
    study, console = team.draft(pay={"per_hour": "1.125"}), team.console()

    def save(typed):
        return console.visit(f"{study.home}protocol/edit/").send("main form", **typed)

    assert "could mean two numbers" in save({"pay.budget": "1.200"}).text
    save({"title": "1,5", "pay.budget": "1.200,50", "design.max_per_rater": "1.000", "exam.pass_mark": "75,0"})
    protocol = study.call("GET", "")["protocol"]
    assert (protocol["title"], protocol["pay"]["budget"], protocol["pay"]["per_hour"]) == ("1,5", "1200.50", "1.125")
    assert (protocol["design"]["max_per_rater"], protocol["exam"]["pass_mark"]) == (1000, 0.75)


def test_a_judges_prices_and_cap_are_read(team):
    study, console = team.open_study(), team.console()
    settings = {"name": "bot", "model": "simulated", "input_price": 2, "output_price": 10}
    study.call("POST", "judges/", json=settings, expect=201)
    form = console.visit(f"{study.home}judges/bot/edit/")
    assert "could mean two numbers" in form.send("main form", input_price="2,500").text
    page = form.send("main form", input_price="2,5", max_tokens="16.000")
    assert "version 1" in page.text
    assert "2.5" in str(study.call("GET", "judges/bot/"))
    assert "could mean two numbers" in page.send("form[action$='/run/']", cap="1,000").text


def test_a_count_of_links_is_not_joined(team):
    study = team.draft()
    study.upload("outputs", samples.outputs(2))
    study.call("POST", "open/")
    page = team.console().visit(f"{study.home}raters/")
    assert 'type="number"' not in str(page.send("form:has([name=count])", count="1,5").html)
    assert study.every("raters/") == []
