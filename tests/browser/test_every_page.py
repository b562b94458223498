"""Every page that a link leads to: axe-core in light and in dark, the keyboard, and the width of a phone."""

from urllib.parse import urlsplit

import pytest
from django.urls import resolve

from studies.protocol.yaml_text import from_yaml
from tests.studies.lifecycle.test_placing import judge_all, open_board, outputs
from tests.support import samples
from tests.support.crowd import NO_BREAKS
from tests.support.needs import EXAMPLES, axe
from tests.support.queue import open_queue, passing, trace
from tests.support.workforce import import_people, member, simulated, staff

FILES = ("download", "report", "export-organization", "rater-data", "payout-file", "own-data", "api-schema")
CHECK = """async only => (await axe.run({resultTypes: ["violations"], ...only})).violations
    .filter(one => ["serious", "critical"].includes(one.impact))
    .flatMap(one => one.nodes.slice(0, 3).map(node => `${one.id}: ${node.html.slice(0, 160)}`))"""
OUT_OF_REACH = """[...document.querySelectorAll("a, button, input, select, textarea, summary, [data-copy], [tabindex]")]
    .filter(one => one.checkVisibility() && !one.disabled && !one.matches("main, [aria-hidden]"))
    .filter(one => {
        one.focus({preventScroll: true, focusVisible: true});
        const marked = [one, one.closest("label") ?? one].some(part => getComputedStyle(part).outlineStyle != "none");
        return one.tabIndex < 0 || document.activeElement != one || !marked;
    }).map(one => one.outerHTML.slice(0, 160))"""
# A link's fragment may open a dialog, which would put the page behind it out of reach.
LINKS_TO_PAGES = """[...document.links].filter(a => a.host == location.host && !a.hasAttribute("download"))
    .map(a => a.href.split("#")[0])"""


class Inspector:
    def __init__(self, page):
        self.page, self.faults, self.seen = page, [], set()
        page.add_init_script(axe())

    def check(self, name):
        self.seen.add(name)
        self.page.evaluate("document.querySelectorAll('main details').forEach(one => one.open = true)")
        for scheme, only in (("light", {}), ("dark", {"runOnly": ["color-contrast", "link-in-text-block"]})):
            self.page.emulate_media(color_scheme=scheme)
            self.faults += [(name, scheme, fault) for fault in self.page.evaluate(CHECK, only)]
        self.page.keyboard.press("Tab")
        self.faults += [(name, "no key reaches or marks", one) for one in self.page.evaluate(OUT_OF_REACH)]
        if (width := self.page.evaluate("document.documentElement.scrollWidth")) > 360:
            self.faults.append((name, f"is {width} px wide"))

    def follow_links(self, *starts):
        """One page of each kind, and every one of `starts`."""
        waiting = {url: url for url in starts}
        while waiting:
            name = next(iter(waiting))
            assert self.page.goto(url := waiting.pop(name)).ok, url
            self.check(name)
            for link in self.page.evaluate(LINKS_TO_PAGES):
                kind = resolve(urlsplit(link).path).url_name
                if kind not in self.seen and kind not in FILES and "language=" not in link:
                    waiting.setdefault(kind, link)


@pytest.fixture
def inspector(new_page):
    found = Inspector(new_page(viewport={"width": 360, "height": 740}))
    yield found
    assert not found.faults, "\n".join(map(str, found.faults))


def test_the_console(served_team, inspector, tmp_path):
    protocol = {
        "pay": {"per_task": "1", "hourly_floor": "9"},
        "exam": {"items": 2},
        "analysis": {"candidate": "Orion", "baseline": "Lyra"},
    }
    running = served_team.open_study(8, per_unit=2, gold=samples.gold(exam=2, hidden=2), **protocol)
    for rater in running.raters(2):
        rater.work()
    import_people(served_team, [simulated(1, team="Core", languages="de")])
    staff(running, "Core", due="in 3 days")
    staff(waiting := served_team.open_study(), "Core", priority=1)
    member(waiting, 1).consent().look().send("#ask", _question="Does tone count?")
    served_team.call("POST", "announcements/", json={"team": "Core", "text": "Pay comes on Friday."})
    running.call("POST", "judges/", json={"name": "length", "metric": "length"})
    running.results()
    (draft := served_team.draft()).upload("outputs", samples.outputs(3))
    page, url = inspector.page, served_team.url
    page.goto(f"{url}/accounts/login/")
    inspector.check("sign in")
    page.goto(served_team.sign_in_url)
    page.wait_for_url("**/o/*/")
    inspector.follow_links(url + running.home, url + draft.home)
    assert {
        "results",
        "raters",
        "rater",
        "plan",
        "judges",
        "pool",
        "payouts",
        "inbox",
        "capacity",
        "teams",
        "import-people",
        "team",
        "cases",
        "case",
    } < inspector.seen
    page.goto(url + draft.home)
    page.get_by_text("Add or remove outputs").click()
    page.locator("#upload-outputs [type=file]").set_input_files(EXAMPLES / "pairwise/outputs.csv")
    page.locator("#upload-outputs button").click()
    page.wait_for_url("**/uploads/*/")
    inspector.check("an upload")
    (report := tmp_path / "report.html").write_bytes(page.request.get(f"{url}{running.home}report/").body())
    page.goto(report.as_uri())
    inspector.check("the report")


def test_the_pages_of_a_leaderboard_and_a_review_queue(served_team, inspector):
    board = open_board(served_team, 3, "Lyra", "Vega")
    board.add(outputs(3, "Orion"))
    judge_all(board, board.raters(1))
    queue = open_queue(served_team, analysis={"threshold": {"at_least": 0.85}}, **NO_BREAKS)
    queue.add([trace(f"Question {number}?", time=f"2026-03-0{1 + number % 2}") for number in range(4)])
    queue.rater().work(passing), queue.results()
    page, url = inspector.page, served_team.url
    page.goto(served_team.sign_in_url)
    page.wait_for_url("**/o/*/")
    paths = [board.home + path for path in ("results/", "changes/", "retirement/?system=Vega", "withdrawal/?cases=q1")]
    for path in (*paths, queue.home, f"{queue.home}results/"):
        assert page.goto(url + path).url == url + path
        inspector.check(path)


def test_a_raters_pages(served_team, inspector):
    criteria = [{"key": "overall"}, {"key": "good", "form": "scale", "question": "Good?", "levels": list("abc")}]
    gold = [
        {"answer.overall" if name == "answer" else name: cell for name, cell in row.items()}
        for row in samples.gold(training=1, exam=1)
    ]
    rules = {"pay": {"per_task": "1"}, "exam": {"items": 1}, "breaks": {"batch_size": 1}, "criteria": criteria}
    study, page = served_team.open_study(2, gold=gold, **rules), inspector.page
    page.goto(study.call("POST", "sign-up/open/")["url"])
    inspector.check("sign-up")
    page.goto(link := study.links(1)[0])
    while (step := page.locator("main").get_attribute("data-step")) != "break":
        if step not in inspector.seen:
            inspector.check(step)
            page.reload()  # The check has moved the keys' place.
        if step in ("training", "exam", "task"):
            first = page.locator("[data-output]").first.inner_text()
            page.keyboard.type("1" if "merit 3" in first else "2")
            page.evaluate("document.querySelectorAll('[name^=good][value=\"2\"]').forEach(one => one.click())")
        with page.expect_navigation():
            page.keyboard.press("Enter")
    inspector.check(step)
    with page.expect_navigation():
        page.keyboard.press("z")
    inspector.check("undo")
    study.call("POST", "clarifications/", json={"text": "Ignore tone."})
    for address in (f"{link}account/", f"{link}home/", f"{served_team.url}/lost-link/"):
        page.goto(address)
        inspector.check(address.split("/")[-2])
    assert {"consent", "training", "review", "exam", "task", "break"} < inspector.seen


@pytest.mark.parametrize("form", ["ranking", "checklist", "category", "outcome"])
def test_the_task_page_of_each_other_form(served_team, inspector, form):
    protocol = from_yaml((EXAMPLES / form / "protocol.yaml").read_text("utf-8"))
    study = served_team.draft(**protocol | {"exam": {"items": 0}})
    study.upload("outputs", next((EXAMPLES / form).glob("outputs.*")).read_bytes())
    study.call("POST", "open/")
    inspector.page.goto(study.rater().url)
    assert inspector.page.locator("main").get_attribute("data-step") == "task"
    inspector.check(form)
