from datetime import timedelta

import pytest
from django.db import IntegrityError, OperationalError, connection, transaction

from raters.pay import ledger
from studies.work import participants
from tests.support import samples
from tests.support.studies import reviewed_study


def test_the_record_holds_the_conditions_of_the_answer(team, clock):
    study = team.open_study(cases=1, gold=samples.gold(exam=1), exam={"items": 1})
    rater = study.rater()
    page = rater.work(until=["task"])[-1]
    clock.shift(timedelta(seconds=42))
    page.send(overall="second", **{"overall.rationale": "One\r\ntwo"})

    [record] = study.judgments("work")
    assert [samples.QUALITY[system] for system in record["systems"]] == samples.qualities(page)
    assert (record["case"], record["labels"], record["state"]) == ("q1", {"overall": "second"}, "answered")
    assert (record["rationales"], record["seconds"], record["flags"]) == ({"overall": "One\ntwo"}, 42, [])
    assert (record["population"], record["batch"], record["position"]) == ("simulated", 1, 1)
    assert record["protocol_hash"] == study.call("GET")["protocol_hash"]
    assert all([record["qualification"], record["rubric_revision"], record["interface_revision"], *record["outputs"]])


def test_idle_page(team, clock):
    """There is no login to expire, so the old page simply still works."""
    keys = ("accuracy", "tone", "overall")
    study = team.open_study(criteria=[{"key": key} for key in keys])
    page = study.rater().look()
    clock.shift(timedelta(days=40))
    page.session.cookies.clear()
    labels = dict(zip(keys, ("first", "tie", "second"), strict=True))
    for _ in range(2):
        assert page.send(**labels, **{"overall.rationale": "Warmer."}).step == "task"
    [judgment] = study.judgments()
    assert (judgment["labels"], judgment["rationales"]) == (labels, {"overall": "Warmer."})


@pytest.mark.parametrize(
    ("sent", "message"),
    [
        ({"overall.rationale": "Kept."}, "Choose one of the answers."),
        ({"overall": "third", "overall.rationale": "Kept."}, "Choose one of the answers."),
        ({"overall": ["first", "second"], "overall.rationale": "Kept."}, "Choose one answer only."),
        ({"overall": "first", "overall.rationale": "Kept." * 1001}, "Keep it to 5,000 characters."),
    ],
)
def test_a_faulty_answer_stores_nothing_and_keeps_what_was_typed(team, sent, message):
    study = team.open_study()
    page = study.rater().look()
    again = page.send(**sent)
    assert (again.status, again.outputs, study.judgments()) == (400, page.outputs, [])
    assert message in again.text
    assert again.fields()["overall.rationale"] == sent["overall.rationale"]


def test_a_required_rationale_is_required_except_of_one_who_abstains(team):
    study = team.open_study(criteria=[{"key": "overall", "rationale": "required"}])
    page = study.rater().look()
    again = page.send(overall="first", **{"overall.rationale": "  "})
    assert "Give a reason" in again.text
    assert again.fields()["overall"] == "first"
    assert page.send(overall="abstain").status == 200


def test_a_rater_cannot_answer_the_task_of_another(team):
    study = team.open_study()
    mine, theirs = (rater.look() for rater in study.raters(2))
    assert mine.send(overall="first", _task=theirs.fields()["_task"]).fields() == mine.fields()
    assert study.judgments() == []


def test_a_judgment_is_not_stored_without_its_pay(team, monkeypatch):
    study = team.open_study(pay={"per_task": "0.10"})
    rater = study.rater()
    page = rater.look()
    with monkeypatch.context() as broken:
        broken.setattr(ledger, "pay_for_judgment", lambda *args, **kwargs: 1 / 0)
        assert rater.session.post(rater.url, data=page.fields() | {"overall": "first"}).status_code == 500
    assert (study.judgments(), study.progress()["filled"]) == ([], 0)
    page.send(overall="first")
    assert len(study.judgments()) == len(study.ledger()) == 1


@pytest.mark.parametrize(
    "table",
    [
        "raters_ledgerentry",
        *(f"studies_{name}" for name in ("judgment", "adjudication", "exclusion", "amendment", "labeluse")),
    ],
)
@pytest.mark.parametrize("statement", ["UPDATE {} SET id = id", "DELETE FROM {}"])
def test_the_database_refuses_to_change_evidence(team, table, statement):
    reviewed_study(team, pay={"per_task": "0.10"})
    with pytest.raises(IntegrityError, match="append-only"), transaction.atomic(), connection.cursor() as cursor:
        cursor.execute(statement.format(table))


def test_one_cycle_costs_the_same_few_queries_however_much_is_done(team, queries):
    study = team.open_study(
        cases=12, checks={"senior_review": 0}, pay={"per_task": "0.10", "hourly_floor": "9", "budget": "99"}
    )
    rater = study.rater()
    rater.answer()
    assert {queries(rater.answer) for _ in range(10)} == {22}


def test_a_busy_database_gives_a_page_that_keeps_the_answer(team, monkeypatch):
    def locked(*arguments):
        raise OperationalError("database is locked")

    study = team.open_study()
    page = study.rater().look()
    with monkeypatch.context() as busy:
        busy.setattr(participants, "lock", locked)
        kept = page.send(overall="tie", **{"overall.rationale": "Both\nfine."})
    assert (kept.status, kept.step, kept.send().step) == (503, "wait", "task")
    assert study.judgments()[0]["rationales"] == {"overall": "Both\nfine."}


def test_reloading_after_the_lease_keeps_the_time_spent(team, clock):
    study = team.open_study(design={"lease_minutes": 1})
    rater = study.rater()
    rater.look()
    clock.shift(timedelta(seconds=63))
    rater.answer()
    assert study.judgments()[0]["seconds"] == 60


@pytest.mark.parametrize(
    ("path", "pinned"),
    [
        ("", 39),
        ("progress/", 24),
        ("raters/", 23),
        ("results/", 27),
        ("/o/acme/", 23),
        ("/o/acme/pool/", 21),
        ("/o/acme/inbox/", 16),
    ],
)
def test_a_busy_page_costs_the_same_queries_however_many_rate(team, queries, path, pinned):
    study, console, counts = team.open_study(cases=9, pay={"per_task": "0.10"}), team.console(), []
    for more in (1, 6):
        [rater.answer() for rater in study.raters(more)]
        study.results()
        counts.append(queries(console.visit, path if path.startswith("/") else study.home + path))
    assert counts == [pinned, pinned]
