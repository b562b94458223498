"""Requests that arrive at the same instant, on separate database connections."""

import threading
from concurrent.futures import ThreadPoolExecutor

import requests

from tests.support import samples
from tests.support.pages import Page, Rater


def all_at_once(actions):
    start = threading.Barrier(len(actions))

    def run(action):
        start.wait()
        return action()

    with ThreadPoolExecutor(len(actions)) as pool:
        return list(pool.map(run, actions))


def copies(page, count):
    return [Page(requests.Session(), page.response) for _ in range(count)]


def test_no_overfilling(served_team):
    study = served_team.open_study(cases=1, per_unit=2)
    pages = all_at_once([rater.look for rater in study.raters(10)])
    assert sorted(page.step for page in pages) == ["task"] * 2 + ["wait"] * 8

    answer = {"overall": "first", "overall.rationale": "It is clearer."}
    all_at_once([lambda page=page: page.send(**answer) for page in pages])
    assert len({judgment["rater"] for judgment in study.judgments()}) == len(study.judgments()) == 2
    assert [page.visit("").step for page in pages] == ["done"] * 10


def test_double_click(served_team):
    study = served_team.open_study(cases=3, pay={"per_task": "0.12"})
    answer = {"overall": "second", "overall.rationale": "It is kinder."}
    pages = all_at_once([lambda copy=copy: copy.send(**answer) for copy in copies(study.rater().look(), 20)])

    assert {(page.status, page.step) for page in pages} == {(200, "task")}
    assert len({page.fields()["_task"] for page in pages}) == 1
    assert all("Task 2 of" in page.text and "$0.12" in page.text for page in pages)
    [judgment], [entry] = study.judgments(), study.ledger()
    assert (judgment["rationales"], entry["judgment"]) == ({"overall": "It is kinder."}, judgment["id"])
    assert (study.progress()["filled"], study.progress()["leased"]) == (1, 1)


def test_consenting_twice_at_once_joins_once(served_team):
    study = served_team.open_study(gold=samples.gold(exam=2), exam={"items": 2})
    consent = Rater(requests.Session(), study.links(1)[0]).look()
    pages = all_at_once([copy.send for copy in copies(consent, 8)])
    assert {(page.step, page.fields()["_task"]) for page in pages} == {("exam", pages[0].fields()["_task"])}
    assert study.progress()["raters_joined"] == 1


def test_a_rush_of_raters_stays_within_the_budget(served_team):
    study = served_team.open_study(cases=20, pay={"per_task": "1", "budget": "3"})
    pages = all_at_once([rater.look for rater in study.raters(10)])
    assert sorted(page.step for page in pages) == ["task"] * 3 + ["wait"] * 7


def test_opening_twice_at_once_lays_the_work_out_once(served_team):
    study = served_team.draft(design={"judgments_per_unit": 1})
    study.upload("outputs", samples.outputs(3))
    url, headers = f"{served_team.url}/api/v1/studies/{study.id}/open/", served_team.api.headers
    answers = all_at_once([lambda: requests.post(url, headers=headers)] * 6)
    assert len({(answer.status_code, answer.json()["protocol_hash"]) for answer in answers}) == 1
    assert [page.step for page in study.rater().work()] == ["task"] * 3 + ["done"]
