from datetime import timedelta

import pytest

from raters.terms.rules import Exam
from tests.support import samples
from tests.support.pages import Rater


@pytest.mark.parametrize(
    ("pay", "offer", "amounts"),
    [
        ({"per_task": "2.50"}, "$2.50", ["2.50"] * 3),
        ({"per_task": "0.125"}, "$0.125", ["0.13", "0.12", "0.13"]),
        ({"per_task": "15", "currency": "JPY"}, "¥15", ["15"] * 3),
    ],
)
def test_no_fraction_of_the_offer_is_lost(team, pay, offer, amounts):
    study = team.open_study(cases=3, pay=pay)
    consent = Rater(team.new_session(), study.links(1)[0]).work()[0]
    assert f"{offer} for each task" in consent.text
    assert [entry["amount"] for entry in study.ledger()] == amounts


@pytest.mark.parametrize(("currency", "amount"), [("JPY", "15"), ("KWD", "0.125")])
def test_totals_in_the_api_have_the_digits_of_their_currency(team, currency, amount):
    study = team.open_study(cases=1, pay={"per_task": amount, "currency": currency})
    study.rater().work()
    totals = study.progress()["spending"]["earned"], study.every("raters/")[0]["earned"]
    assert (*totals, team.every("payouts/owed/")[0]["amount"]) == (amount,) * 3


def test_with_no_pay_no_money_appears(team):
    study = team.open_study(cases=2)
    pages = Rater(team.new_session(), study.links(1)[0]).work()
    console = team.console()
    pages += [console.visit(study.home), console.visit(f"{study.home}raters/")]
    # The sidebar belongs to the organization, and always leads to its payouts.
    assert not any(word in page.html.main.get_text() for page in pages for word in ("$", "Earned", "earned", "Pay"))
    assert (study.ledger(), study.progress()["spending"]) == ([], None)


def test_the_budget_stops_new_leases_and_counts_the_exam(team):
    study = team.open_study(gold=samples.gold(exam=1), exam={"items": 1}, pay={"per_task": "0.40", "budget": "1.50"})
    pages = study.rater().work()
    assert [page.step for page in pages] == ["exam", "review", "task", "task", "done"]
    assert "reached its budget" in pages[-1].text
    assert Rater(team.new_session(), study.links(1)[0]).look().step == "done"
    assert (study.progress()["spending"]["earned"], study.progress()["spending"]["budget_spent"]) == ("1.20", True)


def test_work_done_is_paid_even_past_the_budget(team, clock):
    study = team.open_study(pay={"per_task": "1", "budget": "1"})
    slow, quick = study.raters(2)
    page = slow.look()
    assert (quick.look().step, "only a few raters at a time" in quick.look().text) == ("wait", True)
    assert "Open tasks have reserved the rest of the budget" in team.console().visit(study.home).text
    clock.shift(timedelta(hours=1))
    quick.answer()
    page.send(overall="first")
    assert [entry["amount"] for entry in study.ledger()] == ["1.00", "1.00"]


def test_a_shortfall_against_the_hourly_floor_is_shown(team, clock):
    study = team.open_study(pay={"per_task": "0.50", "hourly_floor": "12"})
    page = study.rater().look()
    clock.shift(timedelta(minutes=10))
    page.send(overall="first")
    assert (
        study.progress()["spending"]["shortfall"] == team.every(f"studies/{study.id}/raters/")[0]["shortfall"] == "1.50"
    )
    assert ",0.50,1.50,12.00," in study.call("GET", "downloads/raters.csv").text
    assert "Minimum-pay top-up $1.50" in team.console().visit(study.home).text


@pytest.mark.parametrize(("items", "mark", "needed"), [(20, 0.8, 16), (100, 0.55, 55), (7, 0.8, 6), (3, 1, 3)])
def test_the_hits_needed_are_not_rounded_up_by_floats(items, mark, needed):
    assert Exam(items=items, pass_mark=mark).hits_needed == needed


def test_two_pages_of_one_unit_are_paid_once(team, clock):
    study, other = team.open_study(cases=1, per_unit=2, pay={"per_task": "1"}), team.open_study()
    (rater, second), pages = study.raters(2), []
    pages.append(rater.look())
    other.invite(rater).consent().look()
    second.answer()
    pages.append(rater.look())
    for page in pages:
        page.send(overall="first", follow=False)
    assert [entry["rater"] for entry in study.ledger()].count(rater.name) == 1
