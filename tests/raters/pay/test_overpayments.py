"""A payout never exceeds what is owed, and an overpayment is shown, checked for and taken back."""

import pytest

from juryroom.checking import check_installation
from tests.raters.pay.test_payouts import adjust, prepare, rows_of


@pytest.fixture
def study(team):
    return team.open_study(pay={"per_task": "1"})


@pytest.fixture
def rater(study):
    """A rater with a PayPal address and a bonus of 500."""
    rater = study.rater()
    rater.account().send(paypal="ana@example.org")
    adjust(study, rater, "bonus", "500")
    return rater


def overpaid(team):
    return [(row["rater"], row["amount"]) for row in team.every("payouts/overpaid/")]


def mark_paid(team, payout):
    team.call("POST", f"payouts/{payout['id']}/paid/")


def work_elsewhere(team, rater, **pay):
    elsewhere = team.open_study(pay=pay).invite(rater).consent()
    elsewhere.answer()
    return elsewhere


def test_a_correction_puts_a_prepared_payout_on_hold(team, study, rater):
    payout = prepare(team)
    assert "is on hold" in adjust(study, rater, "correction", "-495")["detail"]

    page = team.console().visit("/o/acme/payouts/")
    assert "On hold" in page.text
    assert not page.html.select("a[href*='.csv']")
    assert [row["overpays"] for row in team.every("payouts/")] == [True]
    for name in ("payout.csv", "paypal.csv"):
        assert "would overpay" in team.call("GET", f"payouts/{payout['id']}/files/{name}", expect=409)["detail"]
        assert "would overpay" in page.visit(f"/o/acme/payouts/{payout['id']}/files/{name}?again").text
    assert any("would overpay" in fault for fault in check_installation()["faults"])

    team.call("POST", f"payouts/{payout['id']}/cancel/")
    assert rows_of(team, prepare(team), "paypal.csv")[0][1] == "5.00"
    assert check_installation()["faults"] == []


def test_a_correction_that_other_pay_covers_holds_nothing(team, study, rater):
    payout = prepare(team)
    rater.answer()
    adjust(study, rater, "correction", "-1")
    assert rows_of(team, payout)[1][4] == "500.00"


def test_an_overpayment_is_shown_and_found_until_it_is_let_go(team, study, rater):
    mark_paid(team, prepare(team))
    assert "overpaid by $495.00" in adjust(study, rater, "correction", "-495")["detail"]
    assert overpaid(team) == [(rater.name, "495.00")]
    assert "$495.00" in team.console().visit("/o/acme/payouts/").html.select_one("#overpaid").text
    assert "Overpaid" in rater.account().text
    assert check_installation()["faults"] == [f"acme: study {study.id}: {rater.name} is overpaid by 495.00 USD."]

    adjust(study, rater, "correction", "495")
    assert (overpaid(team), check_installation()["faults"], team.every("payouts/owed/")) == ([], [], [])


def test_an_overpayment_comes_off_other_studies_in_its_currency(team, study, rater):
    mark_paid(team, prepare(team))
    adjust(study, rater, "correction", "-495")
    work_elsewhere(team, rater, per_task="7", currency="EUR")
    assert prepare(team)["amount"] == "7.00"

    elsewhere = work_elsewhere(team, rater, per_task="300")
    assert team.every("payouts/owed/") == []
    assert "Nobody is owed" in prepare(team, 409)["detail"]
    assert "Covered by an overpayment" in elsewhere.account().text

    elsewhere.answer()
    [owed] = team.every("payouts/owed/")
    cancelled = prepare(team, study=owed["study"])
    assert (owed["amount"], cancelled["amount"], overpaid(team)) == ("105.00", "105.00", [])
    team.call("POST", f"payouts/{cancelled['id']}/cancel/")
    assert overpaid(team) == [(rater.name, "495.00")]

    payout = prepare(team)
    assert rows_of(team, payout, "paypal.csv")[0][1] == "105.00"
    mark_paid(team, payout)
    assert [cell.text for cell in rater.account().html.select("[data-owed]")] == ["$0.00", "$0.00", "€0.00"]
    assert check_installation()["faults"] == []


def test_a_payout_for_another_study_is_held_too(team, study, rater):
    mark_paid(team, prepare(team))
    work_elsewhere(team, rater, per_task="600")
    payout = prepare(team)
    adjust(study, rater, "correction", "-495")
    team.call("GET", f"payouts/{payout['id']}/files/payout.csv", expect=409)


def test_erasure_does_not_wait_for_pay_that_an_overpayment_covers(team, study, rater):
    mark_paid(team, prepare(team))
    adjust(study, rater, "correction", "-495")
    work_elsewhere(team, rater, per_task="300")
    assert team.call("POST", f"raters/{rater.name}/erase/")["erased"] is True
    assert (team.every("payouts/owed/"), check_installation()["faults"]) == ([], [])


def test_money_that_has_not_left_is_not_to_be_corrected_back(team, study, rater):
    payout = prepare(team)
    assert "overpaid" not in adjust(study, rater, "correction", "-495")["detail"]
    console = team.console()
    advice = console.visit("/o/acme/payouts/").html.select_one("#overpaid").text
    assert ("add no correction" in advice, "add a correction" in advice) == (True, False)
    assert "Overpaid" not in rater.account().text

    mark_paid(team, payout)
    assert "add a correction" in console.visit("/o/acme/payouts/").html.select_one("#overpaid").text
    assert "Overpaid" in rater.account().text


def test_an_overpayment_says_how_much_of_it_other_earnings_cover(team, study, rater):
    mark_paid(team, prepare(team))
    adjust(study, rater, "correction", "-495")
    work_elsewhere(team, rater, per_task="7", currency="EUR")
    elsewhere = work_elsewhere(team, rater, per_task="300")
    assert "cover $300.00 of it" in team.console().visit("/o/acme/payouts/").text
    elsewhere.answer()
    assert [(row["covered"], row["on_hold"]) for row in team.every("payouts/overpaid/")] == [("495.00", False)]


def test_an_amount_that_is_too_large_is_told_the_limit(study, rater):
    assert "at most $" in adjust(study, rater, "bonus", "999999999", 400)["detail"]
