"""The pool's list and the scorecards. All raters here are simulated."""

import csv
import io
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from analytics.stats.scorecard import measure
from tests.support import samples
from tests.support.crowd import NO_BREAKS
from tests.support.samples import better_side, worse_side
from tests.support.workforce import import_people, member, simulated, staff

CHECKED = {"checks": {"hidden_gold": 0.5}, "exam": {"items": 0}, "rules": {"gold_drift": "flag"}, **NO_BREAKS}


def work(rater, clock, seconds, choose=better_side, tasks=1000):
    page = rater.look()
    while page.step == "task" and tasks:
        clock.shift(timedelta(seconds=seconds))
        page, tasks = page.send(overall=choose(page)), tasks - 1


def measures(team, rater, query=""):
    return {row["measure"]: row for row in team.call("GET", f"raters/{rater.name}/scorecard/{query}")["measures"]}


def test_filters_combine(team, clock):
    console = team.console()
    people = [
        ("expert", "de", "Medical"),  # Qualified and idle.
        ("expert", "de", "Medical"),  # Qualified, but active.
        ("expert", "de", "Medical"),  # Has taken no exam.
        ("expert", "fr", "Medical"),
        ("internal", "de", "Legal"),
    ]
    import_people(
        team,
        [
            simulated(number, population=kind, languages=code, team=name)
            for number, (kind, code, name) in enumerate(people)
        ],
    )
    exam = {"gold": samples.gold(exam=1), "exam": {"items": 1}, "cases": 10}
    earlier, study = team.open_study(**exam), team.open_study(**exam)
    staff(earlier, "Medical", "Legal")
    for number in (0, 1, 3, 4):
        member(earlier, number).work(until=["task"])
    team.call("POST", f"raters/{member(earlier, 4).name}/credentials/verify/", json={"name": "Notary"})
    clock.shift(timedelta(days=10))
    member(earlier, 1).answer()
    week_ago = (datetime.now(UTC) - timedelta(days=7)).isoformat()

    def matching(query):
        return sorted(int(row["email"][9]) for row in team.every(f"raters/?{query}"))

    experts = f"language=German&population=expert&qualified_for={study.id}"
    assert (matching(experts), matching(f"{experts}&idle_since={week_ago}"), matching(f"active_since={week_ago}")) == (
        [0, 1],
        [0],
        [1],
    )
    assert (
        matching("team=LEGAL"),
        matching("credential=notary&language=de"),
        matching("team=nobody"),
        matching("q=medical&language=fr"),
    ) == ([4], [4], [], [3])
    page = console.visit(f"/o/{team.slug}/pool/?language=de&population=expert&qualified_for={study.id}&activity=idle-7")
    assert [link.get_text() for link in page.html.select("td.main a")] == ["simulated0@example.org"]
    for query in ("active_since=lately", "language=Elvish", "population=wizard", "qualified_for=7"):
        team.call("GET", f"raters/?{query}", expect=400)


def test_the_pool_shows_and_sorts_by_quality_pace_hours_pay_and_activity(team, clock):
    study = team.open_study(cases=4, per_unit=2, gold=samples.gold(hidden=3), pay={"per_task": "0.50"}, **CHECKED)
    careful, careless, absent = study.raters(3)
    work(careful, clock, 30), work(careless, clock, 10, worse_side), study.results()
    rows = {row["rater"]: row for row in team.every("raters/")}
    figures = [rows[careful.name][name] for name in ("seconds_per_task", "active_seconds", "earned")]
    assert (figures, rows[careful.name]["gold_accuracy"]["value"], rows[absent.name]["last_answer_at"]) == (
        [30, 210, {"USD": "3.50"}],
        1,
        None,
    )
    console = team.console()
    for column, expected in {"accuracy": careful, "pace": careful, "hours": careful, "activity": careless}.items():
        page = console.visit(f"/o/{team.slug}/pool/?sort=-{column}")
        order = [link.get_text() for link in page.html.select("td.main a")]
        assert (order[0], order[2]) == (expected.name, absent.name)
    assert "100% 44%–100% 30 s a task 3 min 30 s 7 tasks $3.50" in console.visit("pool/?sort=earned").text


def test_a_scorecard_spans_studies_and_sets_each_measure_against_the_others(team, clock):
    terms = {"cases": 12, "per_unit": 3, "pay": {"per_task": "0.10"}, **CHECKED}
    first = team.open_study(gold=samples.gold(hidden=11), **terms)
    second = team.open_study(**terms)
    slow, *others = first.raters(3)
    for raters in ([slow, *others], [second.invite(rater).consent() for rater in (slow, *others)]):
        work(raters[0], clock, 60, worse_side)
        for rater in raters[1:]:
            work(rater, clock, 20)
    card = measures(team, slow)
    assert {
        name: (round(row["own"]["value"], 2), round(row["others"], 2), row["own"]["n"])
        for name, row in card.items()
        if row["own"]["n"]
    } == {
        "gold_accuracy": (0, 1, 11),
        "agreement": (0, 1, 24),
        "pace": (60, 20, 35),
        "pay": (6, 18, 35),
    }
    assert card["gold_accuracy"]["difference"]["high"] < 0 < card["gold_accuracy"]["own"]["high"]
    assert (card["pace"]["difference"]["value"], card["consistency"]["own"]["value"]) == (pytest.approx(3), None)
    page = team.console().visit(f"/o/{team.slug}/raters/{slow.name}/")
    assert "Typical time for a task 35 answers 1 min 0 s Slower Others: 20 s No clear change" in page.text


def test_hard_items_count_against_nobody(team, clock):
    easy = team.open_study(cases=11, per_unit=3, gold=samples.gold(hidden=10), **CHECKED)
    hard = team.open_study(cases=11, per_unit=3, gold=samples.gold(hidden=10), **CHECKED)
    on_easy, on_hard = easy.raters(3), hard.raters(3)
    for rater in on_easy:
        work(rater, clock, 10)
    for rater in on_hard:
        work(rater, clock, 90, worse_side)
    for name in ("gold_accuracy", "pace"):
        one, other = (measures(team, raters[0])[name] for raters in (on_easy, on_hard))
        assert one["own"]["value"] != other["own"]["value"]
        assert one["difference"]["value"] == pytest.approx(other["difference"]["value"])


def test_a_period_a_trend_and_the_export(team, clock):
    clock.move_to(datetime(2020, 3, 1, 9, tzinfo=UTC))
    study = team.open_study(cases=45, checks={"repeats": 0.25}, **NO_BREAKS)
    rater = study.rater()
    work(rater, clock, 60, tasks=25)
    clock.move_to(datetime(2020, 3, 9, 23, tzinfo=UTC))
    rater.look().send(overall="abstain")
    work(rater, clock, 15, tasks=25)
    whole = measures(team, rater)
    assert (whole["pace"]["trend"]["high"] < 0.5, whole["consistency"]["own"]["value"], whole["pace"]["others"]) == (
        True,
        1,
        None,
    )
    paces = [
        measures(team, rater, query)["pace"]["own"]["value"]
        for query in ("?until=2020-03-01", "?since=9 March 2020&until=2020-03-09", "?since=2020-03-10")
    ]
    assert paces == [pytest.approx(60), pytest.approx(15), None]
    team.call("GET", f"raters/{rater.name}/scorecard/?since=2020-03-09&until=2020-03-01", expect=400)
    page = team.console().visit(f"/o/{team.slug}/raters/{rater.name}/?since=2020-03-09&until=")
    file = page.visit(page.html.select_one("#scorecard [download]")["href"]).response.content.decode("utf-8-sig")
    rows = {row["measure"]: row for row in csv.DictReader(io.StringIO(file))}
    assert (rows["pace"]["rater"], rows["pace"]["since"], float(rows["pace"]["value"]), len(rows)) == (
        rater.name,
        "2020-03-09",
        15,
        4,
    )


@pytest.mark.parametrize("kind", ["rate", "time", "amount"])
def test_a_rater_like_the_others_is_seldom_called_different_or_changing(kind):
    rng, level, wrong = np.random.default_rng(3), 1 if kind == "time" else 0, np.zeros(2)
    for _ in range(400):
        difficulty = rng.uniform(0.6, 1, 40)
        if kind == "rate":
            values, others = rng.random(40) < difficulty, (rng.random((3, 40)) < difficulty).mean(axis=0)
        else:
            values, others = 30 * difficulty * rng.lognormal(0, 0.4, (2, 40))
        measured = measure(kind, values.astype(float), others)
        wrong += [not estimate.low <= level <= estimate.high for estimate in (measured.difference, measured.trend)]
    assert (wrong / 400 <= 0.075).all()


def test_the_pool_the_scorecard_and_the_home_cost_the_same_queries_for_one_study_and_for_many(team, queries):
    """`benchmarks/workforce_pages.py` does the same for 200."""
    import_people(team, [simulated(number, team="Core") for number in (1, 2)])
    terms = {"gold": samples.gold(exam=1, hidden=2), "exam": {"items": 1}, "checks": {"hidden_gold": 0.5}}
    terms |= {"pay": {"per_task": "0.10", "hourly_floor": "9", "budget": "500"}, "recruit": {"languages": ["de"]}}
    console = team.console()

    def add_a_study(number):
        study = team.open_study(cases=8, instructions=f"Rubric {number}", **terms)
        staff(study, "Core", due="in 9 days")
        rater = member(study, 1)
        page = rater.look().send(_languages="de")
        for _ in range(5):
            page = page.send(**({"overall": better_side(page)} if page.outputs else {}))
        page.send("#ask", _question="Why?")
        study.call("POST", "clarifications/", json={"text": "Because."})
        study.results()
        return rater

    def counts():
        paths = (
            "pool/",
            f"pool/?qualified_for={team.every('studies/')[0]['id']}",
            "pool/capacity/",
            "pool/teams/",
            f"raters/{rater.name}/",
        )
        pages = [queries(console.visit, f"/o/{team.slug}/{path}") for path in paths]
        calls = [
            queries(team.call, "GET", path)
            for path in ("raters/", f"raters/{rater.name}/", f"raters/{rater.name}/scorecard/")
        ]
        return [*pages, *calls, queries(rater.home), queries(rater.account)]

    rater = add_a_study(0)
    counts()
    with_one = counts()
    for number in range(1, 6):
        add_a_study(number)
    counts()
    assert (counts(), len(rater.home().html.select("a[data-study]"))) == (with_one, 6)
