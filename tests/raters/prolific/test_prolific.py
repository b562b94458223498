"""Against a local server that follows Prolific's documented contract."""

from decimal import Decimal
from urllib.parse import urlencode

import pytest
from cryptography.hazmat.primitives.asymmetric import rsa

from raters.models import Payout
from raters.prolific import client
from studies.enrollment import prolific as service
from studies.tasks import sweep_personal_data
from tenancy.models import Job
from tests.raters.pay.test_payouts import adjust
from tests.support import samples
from tests.support.pages import Page, Rater
from tests.support.prolific import TOKEN, FakeProlific
from tests.tenancy.test_isolation import snapshot

PAY = {"per_task": "0.75", "hourly_floor": "12"}


@pytest.fixture
def prolific(settings, monkeypatch):
    monkeypatch.setattr(client, "TIMEOUT", 1)
    with FakeProlific() as fake:
        settings.PROLIFIC_URL = fake.url
        yield fake
        fake.shutdown()


def connect(study, prolific, expect=None, **changes):
    body = {"prolific_study": prolific.study_id, "token": TOKEN, "currency": "USD", **changes}
    return study.call("POST", "prolific/connect/", json=body, expect=expect)


def connected(team, prolific, **protocol):
    study = team.open_study(pay=PAY, population={"raters": "crowd"}, **protocol)
    connect(study, prolific, failed_exam="EXAM1234")
    study.entry = study.call("GET", "prolific/")["entry_url"].partition("?")[0]
    return study


def enter(study, ids):
    return Page.open(study.team.new_session(), f"{study.entry}?{urlencode(ids)}")


def worker(study, prolific, tasks=2, status="AWAITING REVIEW"):
    rater = Rater(study.team.new_session(), enter(study, ids := prolific.arrive()).response.url).consent()
    [rater.answer() for _ in range(tasks)]
    prolific.set_status(ids, status)
    rater.participant, rater.ids = ids["PROLIFIC_PID"], ids
    return rater


def run(study, step, **body):
    job = study.call("POST", f"prolific/{step}/", json=body, expect=202)["job"]
    study.team.run_jobs()
    return study.team.call("GET", job)


def pay_calls(prolific):
    return sum(path.endswith("/pay/") for _, path in prolific.calls)


def test_connecting_checks_everything_and_stores_no_readable_token(team, prolific):
    study = team.open_study(pay=PAY)
    assert "401" in connect(study, prolific, 400, token="wrong")["detail"]
    assert "DONE1234" in connect(study, prolific, 400, left="TYPO")["detail"]
    assert "pays in USD" in connect(study, prolific, 409, currency="GBP")["detail"]
    connect(study, prolific), connect(study, prolific, token="")
    shown = study.call("GET", "prolific/")
    assert (shown["codes"], shown["reward"]) == ({"completed": "DONE1234", "no_consent": "NOPE1234"}, "1.00")
    assert shown["entry_url"].endswith(
        "?PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}"
    )
    assert TOKEN not in f"{shown} {snapshot(team.id)} {team.console().visit(study.home + 'prolific/').response.text}"
    connect(team.open_study(pay=PAY), prolific, 409)


def test_only_ids_that_prolific_confirms_get_in(team, prolific):
    study = connected(team, prolific)
    ids, elsewhere = prolific.arrive(), prolific.arrive(study_id="another")
    forged = [
        ids | {"PROLIFIC_PID": "a" * 24},
        ids | {"SESSION_ID": "b" * 24},
        ids | {"SESSION_ID": "../studies"},
        elsewhere,
        {},
    ]
    assert {enter(study, one).status for one in forged} == {403}
    assert team.every("raters/") == []
    prolific.faults["submissions"] = [429, 429, 429, 429]
    assert enter(study, ids).status == 503
    first, again = enter(study, ids), enter(study, prolific.arrive(ids["PROLIFIC_PID"]))
    assert (first.step, first.response.url) == ("consent", again.response.url)
    assert [(one["prolific_id"], one["population"]) for one in team.every("raters/")] == [
        (ids["PROLIFIC_PID"], "crowd")
    ]


def test_a_secure_link_needs_its_signature(team, prolific):
    prolific.secure = True
    study, ids = connected(team, prolific), prolific.arrive()
    good = prolific.signed(study.entry, ids)
    bad = [
        ids,
        good | {"PROLIFIC_PID": "a" * 24},
        prolific.signed(study.entry, ids, exp=1),
        prolific.signed(study.entry, ids, iss="https://example.org"),
        prolific.signed(study.entry.replace("testserver", "example.org"), ids),
        prolific.signed(study.entry, ids, key=rsa.generate_private_key(65537, 2048)),
    ]
    assert ({enter(study, one).status for one in bad}, enter(study, good).step) == ({403}, "consent")
    assert sum("jwks" in path for _, path in prolific.calls) == 1


def test_each_ending_has_its_code_or_asks_for_a_return(team, prolific):
    study = connected(team, prolific, cases=1, gold=samples.gold(exam=1), exam={"items": 1, "attempts": 1})

    def code(page):
        link = page.html.select_one("a[href^='https://app.prolific.com/submissions/complete?cc=']")
        return link["href"].partition("=")[2] if link else "return your submission" in page.text

    assert code(enter(study, prolific.arrive()).send("form:has([name=_decline])")) == "NOPE1234"
    assert code(worker(study, prolific, 0).work(samples.worse_side)[-1]) == "EXAM1234"
    assert code(worker(study, prolific, 0).look().send("form:has([name=_leave])")) is True
    assert code(worker(study, prolific, 0).work()[-1]) == "DONE1234"
    assert code(worker(study, prolific, 0).look()) is True


def test_approvals_and_bonuses_through_pages_and_429s_add_up_to_what_was_earned(team, prolific, monkeypatch):
    monkeypatch.setattr(service, "BONUSES_AT_ONCE", 2)
    study = connected(team, prolific, cases=12)
    for _ in range(43):
        prolific.set_status(prolific.arrive(), "AWAITING_REVIEW")
    much, more, little = (
        worker(study, prolific, 2),
        worker(study, prolific, 3, "AWAITING_REVIEW"),
        worker(study, prolific, 1),
    )
    returned, busy = worker(study, prolific, 1, "TIMED-OUT"), worker(study, prolific, 2, "ACTIVE")
    returned.look()
    prolific.faults = {"submissions/$": [429, 429], "transition": [429], "bonus-payments/$": [429]}

    assert run(study, "approve")["result"] == {"submissions": 48, "never_came": 43, "approved": 3}
    assert study.progress()["leased"] == 0
    assert [run(study, "pay")["result"].get("bonuses") for _ in range(2)] == [3, None]
    owed = {much.participant: "0.50", more.participant: "1.25", returned.participant: "0.75"}
    assert (sorted(prolific.paid), pay_calls(prolific)) == (sorted((who, Decimal(n)) for who, n in owed.items()), 2)
    shown = [
        [rater.account().html.select_one(f"[data-{name}]").text for name in ("total", "owed")]
        for rater in (much, little, busy)
    ]
    assert shown == [["$1.50", "$0.00"], ["$1.00", "$0.00"], ["$1.50", "$1.50"]]
    team.call("POST", "payouts/prepare/", expect=409)


@pytest.mark.parametrize("fault", ["hang", 500])
def test_a_payment_with_no_clear_answer_is_never_sent_again(team, prolific, fault):
    study = connected(team, prolific)
    rater = worker(study, prolific, status="RETURNED")
    prolific.faults["/pay/"] = [fault]
    assert "The money may have moved" in run(study, "pay")["errors"][0]["message"]
    assert run(study, "pay")["state"] == "done"
    [payout] = team.every("payouts/")
    assert (pay_calls(prolific), payout["in_doubt"], payout["reference"] in prolific.bonuses) == (1, True, True)

    # A person looks in Prolific, and says what they found.
    team.console().visit("/o/acme/inbox/").send("form[action$='paid/']" if prolific.paid else "form[action$='cancel/']")
    run(study, "pay")
    assert (prolific.paid, team.call("GET", "inbox/")["payouts"]) == ([(rater.participant, Decimal("1.50"))], 0)


def test_a_payment_that_is_refused_waits_for_a_person_to_send_it_again(team, prolific):
    study = connected(team, prolific)
    worker(study, prolific, status="RETURNED")
    prolific.faults["/pay/"] = [429]
    assert "Nothing was paid" in run(study, "pay")["errors"][0]["message"]
    assert (pay_calls(prolific), prolific.paid) == (1, [])
    team.call("POST", f"payouts/{team.every('payouts/')[0]['id']}/paid/", expect=409)
    run(study, "pay")
    assert (len(prolific.paid), [one["state"] for one in team.every("payouts/")]) == (1, ["paid"])


def test_a_worker_that_dies_after_paying_does_not_pay_on_its_next_run(team, rows, prolific, clock, monkeypatch):
    study, real = connected(team, prolific), client.Prolific.pay_bonuses
    worker(study, prolific, status="RETURNED")

    def pay_and_die(self, bonus):
        real(self, bonus)
        raise KeyboardInterrupt

    with monkeypatch.context() as dying, pytest.raises(KeyboardInterrupt):
        dying.setattr(client.Prolific, "pay_bonuses", pay_and_die)
        run(study, "pay")
    team.call("POST", f"payouts/{Payout.objects.get().pk}/cancel/", expect=409)
    clock.shift(600)
    team.run_jobs()
    assert (Job.objects.get().attempts, pay_calls(prolific), Payout.objects.get().is_in_doubt) == (2, 1, True)


def test_erasure_waits_for_the_reward_and_is_no_way_to_be_paid_twice(team, prolific):
    study = connected(team, prolific, per_unit=2)
    rater = Rater(team.new_session(), enter(study, ids := prolific.arrive()).response.url).consent()
    rater.look().send("form:has([name=_skip])", _active=0)
    prolific.set_status(ids, "AWAITING REVIEW"), run(study, "sync")
    assert "as soon as you have been paid" in rater.account().send("form:has([name=erase])", erase="yes").text
    assert run(study, "approve")["result"]["approved"] == 1
    sweep_personal_data()
    assert rater.look().status == 404
    assert "taken part in this study already" in enter(study, ids).text


def come_again(study, prolific, rater, tasks=0):
    """Starts a further submission for the same person, and returns its ids."""
    ids = prolific.arrive(rater.participant)
    enter(study, ids)
    for _ in range(tasks):
        rater.answer()
    prolific.set_status(ids, "AWAITING REVIEW")
    return ids


def approve_and_pay(study):
    for step in ("approve", "pay", "approve", "pay"):
        assert run(study, step)["state"] == "done"


@pytest.mark.parametrize(("tasks_later", "approved", "received"), [(0, 1, "1.50"), (1, 8, "8.25")])
def test_coming_again_pays_only_for_more_work(team, prolific, tasks_later, approved, received):
    study = connected(team, prolific, cases=12)
    rater = worker(study, prolific)
    for _ in range(9):
        come_again(study, prolific, rater, tasks_later)
    approve_and_pay(study)
    assert (len(prolific.rewards), prolific.received(rater.participant)) == (approved, Decimal(received))
    assert study.call("GET", "prolific/")["unearned_repeats"] == 10 - approved
    assert "Ask for them to be returned" in team.console().visit(study.home + "prolific/").text


@pytest.mark.parametrize(("first_visit", "gets_a_code"), [("AWAITING REVIEW", False), ("TIMED-OUT", True)])
def test_a_second_visit_gets_a_code_only_if_the_first_is_not_paid(team, prolific, first_visit, gets_a_code):
    study = connected(team, prolific, cases=2)
    rater = worker(study, prolific, status=first_visit)
    page = enter(study, prolific.arrive(rater.participant))
    assert bool(page.html.select("[data-code]")) == gets_a_code
    assert ("return your submission" in page.text) != gets_a_code


def test_an_earlier_submission_that_timed_out_does_not_end_a_later_one(team, prolific):
    study = connected(team, prolific)
    rater = worker(study, prolific, status="ACTIVE")
    enter(study, prolific.arrive(rater.participant))
    prolific.set_status(rater.ids, "TIMED-OUT")
    run(study, "sync")
    assert rater.look().step == "task"


@pytest.mark.parametrize(
    ("tasks", "code", "received"), [(2, "OUT12345", "1.50"), (1, "OUT67890", "0.75"), (0, "OUT67890", "0.35")]
)
def test_a_screen_out_payment_counts_toward_what_was_earned(team, prolific, tasks, code, received):
    study = connected(team, prolific)
    rater = worker(study, prolific, tasks)
    prolific.screen_out(rater.ids, code)
    approve_and_pay(study)
    assert prolific.received(rater.participant) == Decimal(received)
    assert study.progress()["spending"]["paid_out"] == received


def test_a_partial_approval_settles_with_the_amount_that_prolific_lists(team, prolific):
    study = connected(team, prolific)
    rater = worker(study, prolific)
    prolific.approve_in_part(rater.ids, 40, listed=True)
    approve_and_pay(study)
    assert prolific.paid == [(rater.participant, Decimal("1.10"))]
    assert team.call("POST", f"raters/{team.every('raters/')[0]['rater']}/erase/")["erased"] is True


def test_a_partial_approval_of_unknown_size_settles_once_a_person_gives_it(team, prolific):
    study = connected(team, prolific)
    rater = worker(study, prolific)
    prolific.approve_in_part(rater.ids, 40, listed=False)
    approve_and_pay(study)
    [submission] = study.call("GET", "prolific/")["submissions"]
    assert (prolific.paid, submission["needs_amount"]) == ([], True)

    for amount in ("1.01", "-1", "0.001"):
        study.call("POST", "prolific/record/", json={"submission": submission["id"], "amount": amount}, expect=400)
    team.console().visit(study.home + "prolific/").send("form[action$='record/']", amount="0.40")
    study.call("POST", "prolific/record/", json={"submission": submission["id"], "amount": "0.10"}, expect=409)
    run(study, "pay")
    assert prolific.received(rater.participant) == Decimal("1.50")


def test_a_bonus_that_waits_is_sent_less_a_later_correction(team, prolific):
    study = connected(team, prolific)
    rater = worker(study, prolific, status="RETURNED")
    rater.name = team.every("raters/")[0]["rater"]
    adjust(study, rater, "bonus", "500")
    prolific.faults["/pay/"] = [429]
    run(study, "pay")
    adjust(study, rater, "correction", "-495")
    run(study, "pay")
    assert prolific.paid == [(rater.participant, Decimal("6.50"))]


def test_a_reward_after_a_full_bonus_is_an_overpayment_that_the_next_study_takes_back(team, prolific):
    study = connected(team, prolific)
    rater = worker(study, prolific, status="REJECTED")
    run(study, "pay")
    prolific.set_status(rater.ids, "APPROVED")
    run(study, "sync")
    assert [row["amount"] for row in team.every("payouts/overpaid/")] == ["1.00"]

    prolific.study_id = "another"
    second = connected(team, prolific)
    again = Rater(team.new_session(), enter(second, ids := prolific.arrive(rater.participant)).response.url).consent()
    again.answer(), again.answer()
    prolific.set_status(ids, "RETURNED")
    run(second, "pay")
    assert [amount for _, amount in prolific.paid] == [Decimal("1.50"), Decimal("0.50")]
    assert team.every("payouts/overpaid/") == []
