import csv
from datetime import timedelta

from tests.support import samples
from tests.support.pages import Rater


def prepare(team, expect=None, **which):
    return team.call("POST", "payouts/prepare/", json=which, expect=expect)


def rows_of(team, payout, name="payout.csv"):
    return list(csv.reader(team.call("GET", f"payouts/{payout['id']}/files/{name}").content.decode().splitlines()))


def adjust(study, rater, kind, amount, expect=None, **more):
    body = {"kind": kind, "amount": amount, "note": "For Orion’s hard cases.", **more}
    return study.call("POST", f"raters/{rater.name}/ledger/", json=body, expect=expect)


def test_cents(team):
    """The launch and the offer show 2.50, and the statement and both files 7.50."""
    study = team.draft(design={"judgments_per_unit": 1}, pay={"per_task": "2.50"}, checks={"senior_review": 0})
    study.upload("outputs", samples.outputs(3))
    launch = team.console().visit(study.home)
    assert ("at $2.50 each" in launch.text, "likely to cost $7.50" in launch.text) == (True, True)
    study.call("POST", "open/")
    rater = Rater(team.new_session(), study.links(1)[0])
    assert "$2.50 for each task" in rater.work()[0].text
    assert rater.account().send(paypal="Ana@Example.org").html.select_one("[data-total]").text == "$7.50"
    payout = prepare(team)
    assert rows_of(team, payout)[1][4:6] == ["7.50", "USD"]
    [[recipient, amount, currency, reference, _, wallet]] = rows_of(team, payout, "paypal.csv")
    assert (recipient, amount, currency, wallet) == ("ana@example.org", "7.50", "USD", "PAYPAL")
    assert len(reference) <= 30 and " " not in reference


def test_the_floor_settles_at_payout_and_is_never_added_twice(team, clock):
    study = team.open_study(cases=3, pay={"per_task": "0.50", "hourly_floor": "12"})
    rater, slow = study.rater(), samples.taking(clock, 600)
    rater.answer(slow)
    assert (prepare(team)["amount"], "Nobody is owed" in prepare(team, 409)["detail"]) == ("2.00", True)
    rater.answer(samples.taking(clock, 0)), rater.answer(slow)
    assert prepare(team)["amount"] == "2.00"
    assert [(one["kind"], one["amount"]) for one in study.ledger() if not one["judgment"]] == [
        ("floor", "1.50"),
        ("floor", "1.00"),
    ]
    assert study.progress()["spending"]["hourly"] == "12.00"


def test_pay_by_the_hour_loses_no_fraction_and_gains_none(team, clock):
    study = team.open_study(cases=30, pay={"per_hour": "12"})
    study.rater().work(samples.taking(clock, 10))
    assert ({one["amount"] for one in study.ledger()}, prepare(team)["amount"]) == ({"0.03", "0.04"}, "1.00")


def test_a_raise_keeps_the_fraction_that_was_earned(team):
    study = team.open_study(cases=2, pay={"per_task": "0.004"})
    rater = study.rater()
    rater.answer()
    study.amend(pay={"per_task": "0.007"})
    rater.work()
    assert prepare(team)["amount"] == "0.02"


def test_a_lease_reserves_the_floor_too(team):
    study = team.open_study(pay={"per_task": "0.10", "hourly_floor": "12", "budget": "13"})
    assert [rater.look().step for rater in study.raters(3)] == ["task", "task", "wait"]


def test_the_budget_counts_the_floor_and_never_unpays(team, clock):
    study = team.open_study(cases=9, pay={"per_task": "0.10", "hourly_floor": "12", "budget": "13"})
    pages = study.rater().work(samples.taking(clock, 20 * 60))
    assert [page.step for page in pages] == ["task", "task", "done"]
    study.amend(pay={"budget": "6"})
    assert prepare(team)["amount"] == "8.00"


def test_the_likely_cost_allows_for_the_floor(team):
    study = team.draft(pay={"per_task": "0.01", "hourly_floor": "12", "budget": "7"})
    study.upload("outputs", samples.outputs(100))
    checklist = study.call("GET", "checklist/")
    cost = checklist["cost"]
    assert (cost["tasks"], cost["hourly"], round(float(cost["amount"]) / 12, 1)) == (324, "12.00", cost["hours"])
    assert any("will stop the study early" in warning for warning in checklist["warnings"])


def test_a_bonus_comes_on_top_and_a_correction_cannot_touch_the_pay_for_work(team, clock):
    study = team.open_study(pay={"per_task": "0.50", "hourly_floor": "12"})
    rater = study.rater()
    rater.answer(samples.taking(clock, 600))
    assert len({adjust(study, rater, "bonus", "5", key="a")["id"] for _ in range(2)}) == 1
    adjust(study, rater, "correction", "-2")
    assert "Work done is work paid" in adjust(study, rater, "correction", "-3.01", 409)["detail"]
    [adjust(study, rater, "bonus", amount, 400) for amount in ("-1", "0", "0.001")]
    assert prepare(team)["amount"] == "5.00"
    statement = rater.account()
    assert ("For [system]’s hard cases." in statement.text, "Orion" in statement.text) == (True, False)


def test_a_payout_is_marked_paid_once_and_a_cancelled_one_is_owed_again(team):
    study = team.open_study(pay={"per_task": "1"})
    rater = study.rater()
    rater.answer()
    cancelled = prepare(team)
    team.call("POST", f"payouts/{cancelled['id']}/cancel/")
    team.call("GET", f"payouts/{cancelled['id']}/files/payout.csv", expect=409)
    page = team.console().visit("/o/acme/payouts/").send("form[action$='prepare/']")
    assert "On its way" in rater.account().text
    other_tab = page.visit("/o/acme/payouts/")
    assert "is marked paid" in page.send("form[action$='paid/']").text
    assert "already marked paid" in other_tab.send("form[action$='paid/']").text
    for payout in team.every("payouts/"):
        [team.call("POST", f"payouts/{payout['id']}/{step}/", expect=409) for step in ("paid", "cancel")]
    assert (rater.account().html.select_one("[data-owed]").text, study.progress()["spending"]["paid_out"]) == (
        "$0.00",
        "1.00",
    )


def test_one_row_for_each_rater_and_one_currency_for_each_payout(team):
    studies = [
        team.open_study(pay={"per_task": rate, "currency": code})
        for rate, code in (("1", "USD"), ("2", "USD"), ("9", "JPY"))
    ]
    made = studies[0].call("POST", "invitations/", json={"names": ["=cmd() <ana@example.org>"]})
    rater = Rater(team.new_session(), made["urls"][0], made["raters"][0])
    [study.invite(rater).consent().answer() for study in studies]
    assert "JPY, USD" in prepare(team, 400)["detail"]
    assert rows_of(team, prepare(team, currency="usd"))[1:][0][1:5] == ["'=cmd", "ana@example.org", "", "3.00"]
    assert rows_of(team, prepare(team))[1][4:6] == ["9", "JPY"]


def test_paypals_file_never_leaves_someone_out_silently(team):
    first, second = team.open_study(pay={"per_task": "1"}).raters(2)
    first.answer(), second.answer(), first.account().send(paypal="ana@example.org")
    assert second.account().send(paypal="=1+1@example.org").status == 400
    whole = prepare(team)
    assert second.name in team.call("GET", f"payouts/{whole['id']}/files/paypal.csv", expect=409)["detail"]
    team.call("POST", f"payouts/{whole['id']}/cancel/")
    assert len(rows_of(team, prepare(team, paypal_only=True), "paypal.csv")) == 1
    assert [(one["raters"], one["amount"]) for one in team.every("payouts/owed/")] == [(1, "1.00")]


def test_time_on_a_task_that_was_never_answered_is_paid_too(team, clock):
    study = team.open_study(pay={"per_hour": "36"})
    page = study.rater().look()
    clock.shift(timedelta(seconds=15))
    page.session.post(page.response.url, data={"_beat": page.fields()["_task"], "_active": 15})
    assert (prepare(team)["amount"], study.ledger()[0]["kind"]) == ("0.15", "time")
