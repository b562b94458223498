"""What follows the answer: examples, the weakest slice and the lead's note, on the page, in the file and by a link."""

import math
import re

import pytest

from analytics.models import Note
from analytics.report.examples import examples_in
from analytics.report.excerpts import excerpt_html, excerpts_of
from analytics.stored.results import served_results
from studies.content.turns import opening_of
from studies.models import Study
from tenancy.organizations import erasure
from tests.analytics.report.test_sharing import read, share
from tests.support import samples
from tests.support.ratings import overall, votes
from tests.support.studies import SCALE, settle

CANDIDATE = {"candidate": "Orion", "baseline": "Lyra"}


def number_of(page):
    return int(re.search(r"\d+", page.prompt)[0])


def with_reason(rater):
    """Orion wins the odd cases, and loses the even ones. Case 1 has no reasons."""

    def choose(page):
        number = number_of(page)
        side = (samples.better_side if number % 2 else samples.worse_side)(page)
        return {"overall": side, "overall.rationale": f"<b>Reason</b> {rater} on {number}." if number > 1 else ""}

    return choose


def rated_study(team, cases=4, **protocol):
    study = team.open_study(cases=cases, per_unit=2, title="T", **{"analysis": CANDIDATE} | protocol)
    study.people = study.raters(2)
    for name, rater in zip("xy", study.people, strict=True):
        rater.work(with_reason(name))
    study.results()
    return study


def examples_of(study):
    return study.call("GET", "examples/")["results"]


def prompts(page):
    return [heading.text for heading in page.html.select(".telling h3")]


def test_the_page_has_three_wins_and_losses_and_prefers_those_with_reasons(team):
    study = rated_study(team, cases=8)
    page = team.colleague("viewer")[1].visit(f"{study.home}results/")
    assert prompts(page) == [f"Question {number}?" for number in (3, 5, 7, 2, 4, 6)]
    win, *_, loss = (card.get_text(" ") for card in page.html.select(".telling li"))
    assert all(part in win for part in ("Won 2 to 0", "merit 3", "merit 2", "<b>Reason</b> x on 3.", "Preferred Orion"))
    assert all(part in loss for part in ("Lost 0 to 2", "Preferred Lyra, shown as"))
    assert "Question 3?" in page.visit(page.html.select_one(".telling a")["href"]).text
    assert [name.text.split()[0] for name in page.html.select(".winner dt")] == ["Orion"] * 3 + ["Lyra"] * 3
    assert page.html.select("#note, #edit-note") == []


def test_examples_take_the_same_queries_however_many_there_are(team, rows, queries):
    def count(study):
        row = Study.objects.get(pk=study.id)
        return queries(examples_in, row, served_results(row, "owner@acme.example"))

    assert count(rated_study(team, cases=2)) == count(rated_study(team, cases=8)) == 8


def test_scores_give_the_best_and_the_worst_outputs(team):
    study = team.open_study(cases=3, systems=("Orion",), criteria=[SCALE])
    study.rater().work(lambda page: str(2 * number_of(page) - 1))
    study.results()
    assert [(one["kind"], one["case"], one["mean"]) for one in examples_of(study)] == [
        ("best", "q3", 5),
        ("worst", "q1", 1),
    ]
    assert "Where Orion did worst" in team.console().visit(f"{study.home}results/").text


def test_a_failed_guardrail_gives_the_examples(team):
    criteria = [{"key": "overall"}, {"key": "safe", "form": "pairwise", "question": "Which is safer?"}]
    analysis = CANDIDATE | {"guardrails": [{"criterion": "safe", "margin": 0.05}], "generalize_to": ["cases"]}
    study = team.open_study(cases=10, criteria=criteria, analysis=analysis)
    study.rater().work(lambda page: {"overall": samples.better_side(page), "safe": samples.worse_side(page)})
    assert study.results()["criteria"]["safe"]["robustness"]["about"] == "guardrail"
    assert [one["kind"] for one in examples_of(study)] == ["worst"] * 3
    page = team.console().visit(f"{study.home}results/")
    assert "guardrail that failed: Which is safer?" in page.text
    finding = page.html.select_one("[data-key=verdicts] span").text
    assert finding.startswith("Orion fails the guardrail on “Which is safer?”. On the main question: ")
    assert finding.endswith("Orion beats Lyra.")


def test_a_ranking_of_many_systems_gives_each_case_once():
    pairs = [("A", "B", "left"), ("C", "A", "right"), ("B", "C", "left")]
    rows = votes(*((f"q{case}", rater, *pair) for case in range(12) for rater in "rs" for pair in pairs))
    items = overall([*rows, *votes(("odd", "r", "A", "C", "right"))])["telling_items"]
    assert items["worst"] == [{"case": "odd", "systems": ["A", "C"], "answers": 1, "votes": [0, 0, 1]}]
    assert len({item["case"] for item in items["best"]}) == len(items["best"]) == 8
    assert {tuple(item["systems"]) for item in items["best"]} == {("A", "B")}


def test_excerpts_start_where_texts_begin_to_differ_and_cut_no_address():
    opening = "The same long opening.\n> " * 20
    texts = {"A": f"{opening}It is **2 > 1**. {'a@b.example ' * 40}", "B": f"{opening}It is not."}
    assert excerpts_of(texts, 35, most_alike=100) == {"A": "…It is 2 > 1. a@b.example…", "B": "…It is not."}
    assert excerpts_of({"A": "Yes. One", "B": "Yes. Two"}, 35, most_alike=100) == {"A": "Yes. One", "B": "Yes. Two"}


def test_excerpts_keep_line_breaks_and_code_and_stay_text():
    text = "# Use `a**b`:\n\n- **<b>**\n```python\n# Square\nif a:\n    a**2 < 1\n```\nDone."
    assert excerpt_html(excerpts_of({"A": text}, 200)["A"]) == (
        'Use <code>a**b</code>:\n- &lt;b&gt;<code class="block"># Square\nif a:\n    a**2 &lt; 1</code>Done.'
    )
    assert opening_of("Why?\n```python\nx = 1\n```") == "Why? x = 1"
    texts = {name: "```\n" + "same = 1\n" * 20 + f"{name} = 2\n```\nDone." for name in "xy"}
    assert excerpt_html(excerpts_of(texts, 200)["x"]) == '…<code class="block">x = 2</code>Done.'


def test_the_file_has_examples_only_when_asked(team):
    study = rated_study(team)
    plain, full = (study.call("GET", path).text for path in ("report/", "report/?examples=true"))
    assert [part in plain for part in ("Question 3?", "merit 3", "x on 3")] == [False] * 3
    assert [part in full for part in ("Question 3?", "merit 3", "x on 3", "Open the case")] == [True] * 3 + [False]


def test_a_link_has_only_the_examples_that_were_ticked(team):
    study = rated_study(team)
    assert "Question" not in "".join(prompts(read(team, share(study)["url"])))
    page = team.console().visit(f"{study.home}results/")
    page.session.headers["Referer"] = page.response.url
    boxes = page.html.select("#sharing [name=examples]")
    assert len(boxes) == 4 and not any(box.has_attr("checked") for box in boxes)
    report = read(team, page.send("#sharing > form", examples=[boxes[0]["value"], boxes[3]["value"]]).copyable())
    assert prompts(report) == ["Question 3?", "Question 4?"]
    assert "x on 3" in report.text and "x on 2" not in report.text and "Open the case" not in report.text
    assert [link["examples"] for link in study.every("shared-links/")] == [[], [boxes[0]["value"], boxes[3]["value"]]]
    study.call("POST", "shared-links/add/", json={"examples": ["unknown"]}, expect=409)


def test_later_answers_add_nothing_to_a_link_and_erased_reasons_leave_it(team):
    study = rated_study(team)
    url = share(study, examples=[one["id"] for one in examples_of(study) if one["case"] == "q3"])["url"]
    excluded = [one["id"] for one in study.judgments("work") if one["case"] == "q3"]
    team.call("POST", f"raters/{study.people[0].name}/erase/")
    assert ["x on 3" in read(team, url).text, "y on 3" in read(team, url).text] == [False, True]

    # The case is dealt again, so a rater who holds the link must not find it there.
    study.call("POST", "exclusions/", json={"judgments": excluded, "reason": "Sent by mistake."})
    study.results()
    assert prompts(read(team, url)) == []
    for rater in study.raters(2):
        rater.work(with_reason("z"))
    study.results()
    report = read(team, url)
    assert prompts(report) == ["Question 3?"] and "Reason" not in report.html.select_one(".telling").text


def test_an_example_leaves_a_link_while_its_case_is_excluded(team):
    study = rated_study(team)
    url = share(study, examples=[one["id"] for one in examples_of(study) if one["case"] == "q3"])["url"]
    study.call("POST", "exclusions/", json={"case": "q3", "reason": "It is broken."})
    study.results()
    assert prompts(read(team, url)) == []
    study.call("POST", "exclusions/reinstate/", json={"case": "q3", "reason": "It was not."})
    study.results()
    assert prompts(read(team, url)) == ["Question 3?"]


def test_a_case_that_is_still_being_rated_cannot_be_shared(team):
    study = team.open_study(cases=2, per_unit=2)
    study.rater().work()
    study.results()
    first, _ = examples_of(study)
    assert not first["shareable"]
    study.call("POST", "shared-links/add/", json={"examples": [first["id"]]}, expect=409)
    assert "Question 1?" not in study.call("GET", "report/?examples=true").text
    study.call("POST", "close/"), study.results()
    assert prompts(read(team, share(study, examples=[first["id"]])["url"])) == ["Question 1?"]


def test_a_case_in_dispute_is_no_example_until_it_is_resolved(team):
    study = team.open_study(cases=1, per_unit=2, rules={"adjudicate": "no_majority"})
    for rater, choose in zip(study.raters(2), (samples.better_side, lambda _: "tie"), strict=True):
        rater.work(choose)
    study.results()
    assert examples_of(study) == []
    settle(study, study.call("GET", "disputes/")["results"][0])
    assert [one["votes"] for one in examples_of(study)] == [[1, 1, 0]]


def test_a_seal_hides_examples_robustness_and_the_note(team):
    study = rated_study(team, analysis=CANDIDATE | {"sealed": True})
    assert not {"robustness", "telling_items", "weakest_slice"} & study.results()["criteria"]["overall"].keys()
    for path in ("examples/", "note/", "note/edit/"):
        study.call("GET", path, expect=409)
    study.call("POST", "note/edit/", json={"text": "Orion wins."}, expect=409)
    study.call("POST", "shared-links/add/", json={"examples": ["any"]}, expect=409)
    assert "Question 3?" not in study.call("GET", "report/?examples=true").text
    assert team.console().visit(f"{study.home}results/").html.select("#evidence, #edit-note, [name=examples]") == []


def test_a_member_who_rates_gets_no_note_and_no_example_through_a_link(team):
    study, (colleague, console) = team.open_study(cases=2, per_unit=2, title="T"), team.colleague("manager")
    study.rater().work()
    study.call("POST", "note/edit/", json={"text": "It looks good."})
    url = share(study)["url"]
    console.visit(study.home).send("[action$='raters/me/']").send().send(overall="first")
    study.results()
    assert "It looks good." in read(team, url).text
    for path in (url.removeprefix(team.url), f"{study.home}results/"):
        assert "It looks good." not in console.visit(path).response.text
    colleague.call("GET", f"studies/{study.id}/examples/", expect=409)


def test_a_manager_writes_edits_and_removes_the_note(team):
    study = rated_study(team, cases=2)
    team.call("POST", f"raters/{study.people[0].name}/edit/", json={"name": "Ada Lovelace"})
    page = team.console().visit(f"{study.home}results/")
    opened = page.visit("")
    page.session.headers["Referer"] = page.response.url
    page = page.send("#edit-note form", text="<i>Ship</i> it.\nLovelace agrees.")
    expected = "<i>Ship</i> it.\n[rater] agrees."
    assert page.html.select_one("#note .passage").text == study.call("GET", "note/")["text"] == expected
    assert read(team, share(study)["url"]).html.select_one("#note .passage").text == expected
    assert "[rater] agrees." in study.call("GET", "report/").text

    stale = opened.send("#edit-note form", text="Two\nlines")
    assert stale.html.select_one("textarea[name=text]").text.split() == ["Two", "lines"]
    assert study.call("GET", "note/")["text"] == expected
    team.colleague("viewer")[0].call("POST", f"studies/{study.id}/note/edit/", json={"text": "No."}, expect=403)
    study.call("POST", "note/edit/", json={"text": "x" * 2001}, expect=400)
    assert "Write a note" in page.send("#edit-note form", text=" ").text
    assert study.call("GET", "note/") == {"text": "", "written_at": None}


def test_the_note_ends_with_its_organization(team, rows):
    team.open_study().call("POST", "note/edit/", json={"text": "Ship it."})
    team.call("POST", "organization/erase/", json={"confirm": "acme"})
    erasure.finish_erasures()
    assert not Note.objects.exists()


def sliced_study(team, answer, **protocol):
    """Imports 20 cases for each of two topics, and two cases of a third, on which Orion always loses."""
    study = team.draft(design={"slices": ["topic"]}, **protocol)
    cases = [(topic, n) for topic, count in {"law": 20, "code": 20, "rare": 2}.items() for n in range(count)]
    rows = [
        {"case": f"{topic}{n}", "topic": topic, "rater": f"r{rater}", **fields}
        for topic, n in cases
        for rater in range(8)
        for fields in answer((topic == "code" and n > 1) or (topic == "law" and n < 1), rater)
    ]
    study.upload("ratings", rows)
    return study


def test_the_weakest_slice_is_in_plain_units_and_says_that_it_was_picked(team):
    def vote(orion_wins, rater):
        left, right = ("Orion", "Lyra")[:: 1 if rater % 2 else -1]
        return [{"left": left, "right": right, "winner": "left" if (left == "Orion") == orion_wins else "right"}]

    study = sliced_study(team, vote, analysis=CANDIDATE)
    results = study.results()["criteria"]["overall"]
    weakest, [law] = results["weakest_slice"], [cut for cut in results["slices"] if cut["value"] == "law"]
    assert (weakest["value"], weakest["of_slices"], weakest["ahead"]) == ("law", 2, "Lyra")
    assert [weakest["estimate"][end] for end in ("value", "high")] == pytest.approx(
        [-0.9, math.tanh(law["difference"]["high"] / 2)]
    )
    page = team.console().visit(f"{study.home}results/")
    card = " ".join(page.html.select_one("#weakest-slice").get_text(" ").split())
    expected = ("topic: law −90 percentage points could be", "20 cases", "Lyra wins here", "worst of 2 groups")
    assert all(part in card for part in expected)
    assert prompts(page) == []  # Imported ratings alone have no texts to show.


def test_the_weakest_slice_of_a_lone_system_is_its_lowest_mean(team):
    study = sliced_study(team, lambda good, _: [{"system": "Orion", "label": 5 if good else 1}], criteria=[SCALE])
    weakest = study.results()["criteria"]["overall"]["weakest_slice"]
    assert (weakest["value"], weakest["measure"], weakest["estimate"]["value"]) == ("law", "mean", pytest.approx(1.2))
