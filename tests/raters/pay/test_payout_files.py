"""A payout's files keep what it was prepared with, say who took them first, and are what PayPal takes."""

import pytest

from juryroom.checking import check_installation
from tests.raters.pay.test_payouts import adjust, prepare, rows_of


def paid_rater(team, **pay):
    rater = team.open_study(pay={"per_task": "1", **pay}).rater()
    rater.answer()
    team.call("POST", f"raters/{rater.name}/edit/", json={"name": "Ana", "paypal": "ana@example.org"})
    return rater


def test_a_payout_keeps_its_payees_until_they_are_erased(team):
    rater = paid_rater(team)
    payout = prepare(team)
    before = rows_of(team, payout), rows_of(team, payout, "paypal.csv")
    changes = {"name": "Other", "email": "other@example.org", "paypal": "other@example.org"}
    team.call("POST", f"raters/{rater.name}/edit/", json=changes)
    assert (rows_of(team, payout), rows_of(team, payout, "paypal.csv")) == before
    assert "PayPal address has changed" in team.console().visit("/o/acme/payouts/").text

    team.call("POST", f"payouts/{payout['id']}/paid/")
    rater.account().send(paypal="third@example.org")
    assert rows_of(team, payout) == before[0]
    team.call("POST", f"raters/{rater.name}/erase/")
    assert rows_of(team, payout)[1][:5] == [rater.name, "", "", "", "1.00"]


def test_a_second_download_says_who_took_the_first(team):
    paid_rater(team)
    payout = prepare(team)
    left_open = team.console().visit("/o/acme/payouts/")
    manager, _ = team.colleague("manager")
    path = f"payouts/{payout['id']}/files/paypal.csv"
    assert "First-Downloaded-By" not in manager.call("GET", path).headers

    assert "manager@acme.example" in team.call("GET", path).headers["First-Downloaded-By"]
    assert "manager@acme.example" in team.every("payouts/")[0]["downloaded_by"]
    told = left_open.visit(left_open.html.select_one("a[href*='paypal.csv']")["href"])
    assert "already downloaded" in told.text
    assert "First downloaded by manager@acme.example" in told.text
    again = told.session.get(team.url + told.html.select_one("a[href*='paypal.csv']")["href"])
    assert again.text.startswith("ana@example.org,1.00,USD")


@pytest.mark.parametrize("currency", ["TWD", "HUF", "JPY"])
def test_paypal_gets_whole_amounts_where_it_takes_no_decimals(team, currency):
    paid_rater(team, per_task="10.50", currency=currency)
    payout = prepare(team)
    assert rows_of(team, payout, "paypal.csv")[0][1:3] == ["11", currency]
    assert float(payout["amount"]) == sum(float(entry["amount"]) for entry in team.every("ledger/")) == 11

    team.call("POST", f"payouts/{payout['id']}/cancel/")
    assert prepare(team)["amount"] == payout["amount"]
    assert team.every("payouts/owed/") == []


def test_pay_that_does_not_go_through_paypal_keeps_its_decimals(team):
    team.open_study(pay={"per_task": "10.50", "currency": "TWD"}).rater().answer()
    assert rows_of(team, prepare(team))[1][4] == "10.50"


@pytest.mark.parametrize("currency", ["INR", "KRW", "KWD"])
def test_there_is_no_paypal_file_in_a_currency_that_paypal_lacks(team, currency):
    paid_rater(team, currency=currency)
    assert f"PayPal does not pay in {currency}" in prepare(team, 409, paypal_only=True)["detail"]
    payout = prepare(team)
    team.call("GET", f"payouts/{payout['id']}/files/paypal.csv", expect=409)
    assert [link.text for link in team.console().visit("/o/acme/payouts/").html.select("a[href*='.csv']")] == [
        "For a bank or payroll"
    ]


def cancel(team, payout):
    return team.call("POST", f"payouts/{payout['id']}/cancel/")


def test_the_rounding_of_cancelled_payouts_does_not_pile_up(team):
    rater = paid_rater(team, per_task="10.10", currency="TWD")
    for _ in range(2):
        cancel(team, prepare(team))
        rater.answer()
    assert [owed["amount"] for owed in team.every("payouts/owed/")] == ["30.30"]
    assert rows_of(team, prepare(team), "paypal.csv")[0][1] == "31"
    assert check_installation()["faults"] == []


def test_a_bonus_that_is_taken_back_leaves_no_rounding_to_pay(team):
    study = team.open_study(pay={"per_task": "1", "currency": "TWD"})
    rater = study.rater()
    rater.account().send(paypal="ana@example.org")
    adjust(study, rater, "bonus", "10.50")
    payout = prepare(team)
    adjust(study, rater, "correction", "-10.50")
    cancel(team, payout)
    assert (team.every("payouts/owed/"), check_installation()["faults"]) == ([], [])


def test_cancelling_reverses_only_its_own_rounding_across_studies(team):
    rater = paid_rater(team, per_task="10.10", currency="TWD")
    elsewhere = team.open_study(pay={"per_task": "0.20", "currency": "TWD"}).invite(rater).consent()
    elsewhere.answer()
    kept = prepare(team)
    elsewhere.answer()
    cancel(team, prepare(team))
    assert (kept["amount"], [owed["amount"] for owed in team.every("payouts/owed/")]) == ("11.00", ["0.20"])
    assert check_installation()["faults"] == []


def test_cancelling_from_a_page_left_open_says_that_a_colleague_took_the_file(team):
    paid_rater(team)
    payout = prepare(team)
    left_open = team.console().visit("/o/acme/payouts/")
    manager, _ = team.colleague("manager")
    rows_of(manager, payout, "paypal.csv")
    refused = left_open.send("form[action$='cancel/']")
    assert "manager@acme.example has downloaded it" in refused.text
    assert team.every("payouts/")[0]["state"] == "prepared"

    cancelled = refused.visit("/o/acme/payouts/").send("form[action$='cancel/']")
    assert "manager@acme.example downloaded its file" in cancelled.text
    assert team.every("payouts/")[0]["state"] == "cancelled"


def test_ones_own_download_does_not_stop_a_cancellation(team):
    paid_rater(team)
    payout = prepare(team)
    page = team.console().visit("/o/acme/payouts/")
    page.visit(f"/o/acme/payouts/{payout['id']}/files/payout.csv")
    page.send("form[action$='cancel/']")
    assert team.every("payouts/")[0]["state"] == "cancelled"


def test_a_rater_reads_that_a_prepared_payment_goes_to_their_earlier_address(team):
    rater = paid_rater(team)
    payout = prepare(team)
    assert "earlier PayPal address" not in rater.account().text
    assert "earlier PayPal address" in rater.account().send(paypal="new@example.org").text
    cancel(team, payout)
    assert "earlier PayPal address" not in rater.account().text
