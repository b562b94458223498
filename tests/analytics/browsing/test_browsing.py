"""The Cases tab, and the links that lead to it from the results."""

import re
from urllib.parse import parse_qs, urlencode, urlsplit

import pytest

from analytics.results.study.answers import part_id
from studies.judges.tuning import is_for_tuning
from tests.support import samples
from tests.support.judges import Endpoint, better, completion, judged_by, run
from tests.support.studies import (
    CATEGORY,
    CHECKLIST,
    RANKING,
    SCALE,
    by_merit,
    disputed_study,
    in_order,
    reviewed_study,
    ticked,
)

CONTEXT = {"source", "criterion", "adjudicated", "against", "row_rater"}
SYSTEMS = ("Orion", "Lyra", "Vega")


def listing(console, study, **filters):
    return console.visit(f"{study.home}cases/?{urlencode(filters)}")


def cases_on(page):
    return [row["data-case"] for row in page.html.select("[data-case]")]


def totals(page):
    found = re.findall(r"([\d,]+) (item|case|answer|judgment|rater)", page.html.select_one("[data-total]").text)
    return {noun: int(number.replace(",", "")) for number, noun in found}


def said(page):
    """Each entry's text, without its buttons."""
    return [
        " ".join(" ".join(part.get_text(" ") for part in row.find_all("div")).split())
        for row in page.html.select("[data-said]")
    ]


def follow_every_link(console, study):
    """Holds each link on the results page to the number that it stands for. Returns the kinds that there were."""
    found, kinds = study.results()["criteria"]["overall"], set()
    page = console.visit(f"{study.home}results/")
    for link in page.html.select("a.behind"):
        asked = {name: value for name, (value,) in parse_qs(urlsplit(link["href"]).query).items()}
        there, numbers = page.visit(link["href"]), [int(one) for one in re.findall(r"\d+", link.get_text(" "))]
        kinds.add(kind := " ".join(sorted(asked.keys() - CONTEXT)))
        if "case" in asked:
            assert len(said(there)) > 1, asked
            continue
        total, disputed = totals(there), found["agreement"]["disputed"]
        if asked["source"] == "judge":
            entry = next(one for one in found["judges"] if one["judge"] == asked["rater"])
            assert (total["item"], total["answer"]) == (entry["counts"]["units"], entry["counts"]["answers"]), asked
        elif "item" in asked:
            assert_behind_an_item(found, asked, total)
        elif kind == "cell":
            row, column = map(int, asked["cell"].split("-"))
            pairs = found["agreement"]["confusion"]["counts"][row][column]
            counted_twice = "ranking" in found and min(row, column) > 1  # A tie is its own mirror image.
            assert total["item"] * (1 + counted_twice) == pairs if "row_rater" in asked else total["item"] > 0, asked
        elif kind == "system":
            assert all(asked["system"] in row.text for row in there.html.select("[data-case]")) and total["item"]
        elif not numbers:
            assert total["answer"] > found["counts"]["judgments"] if kind == "including" else total["answer"], asked
        elif link.find("strong"):
            first = found["position"]["first_position_rate"]
            assert total["answer"] == round(first["value"] * first["n"])
        elif kind == "group with_group":
            assert total["item"] == numbers[0], asked
        elif kind == "slice" and len(numbers) == 1:
            assert [total["case"]] == numbers, asked
        elif kind == "":
            assert [
                total["judgment" if found["form"] == "ranking" else "answer"],
                total["case"],
                total["rater"],
            ] == numbers
        elif kind == "units":
            assert total["item"] == (disputed["of"] if asked["units"] == "shared" else numbers[0]), asked
        elif kind == "rater shared_with units":
            pair = {asked["rater"], asked["shared_with"]}
            assert total["item"] == next(k["n"] for k in found["agreement"]["cohen_kappa"] if set(k["raters"]) == pair)
        elif kind in ("slice", "group", "wording"):
            assert [total["case"], total["rater"]] == numbers, asked
        elif kind == "rater" and "earlier_revisions" in found:
            assert f"has {numbers[-1]} judgments" in there.text
        else:
            by_judgment = kind == "rater" or (kind == "answer" and found["form"] == "ranking")
            assert total["judgment" if by_judgment else "answer"] == numbers[-1], asked
    assert not re.search('<a [^>]*href="(?!#|data:)', study.call("GET", "report/").text)
    return kinds


def assert_behind_an_item(found, asked, total):
    if "measures" in found:
        [measure] = [one for name, one in found["measures"].items() if part_id(name) == asked["item"]]
        assert [total["answer"]] == [one["mean"]["n"] for one in measure["systems"] if one["system"] == asked["system"]]
        return
    [item] = [one for one in found["items"] if one["id"] == asked["item"]]
    rate = next((one for one in item["systems"] if one["system"] == asked.get("system")), item)["failure_rate"]
    if "answer" in asked:
        assert total["answer"] == round(rate["value"] * rate["n"]), asked
    else:
        assert total["item"] == item["agreement"]["alpha"]["n"]


def test_a_draft_can_be_searched_sliced_and_read(team):
    study, rows = team.draft(), samples.outputs(4, SYSTEMS)[:-1]
    rows = [row | {"topic": "Law" if row["case"] == "q1" else "art"} for row in rows]
    odd = {"case": "a/b?c=<i>", "prompt": '什么是 "100%"？', "topic": "art"}
    rows += [odd | {"system": name, "output": f"**Bold** <script>I am {name}.</script>"} for name in SYSTEMS[:2]]
    study.upload("outputs", rows)
    console = team.console()
    assert totals(listing(console, study)) == {"case": 5}
    for filters, expected in [
        ({"search": "question 2"}, ["q2"]),
        ({"search": "reply to 3 "}, ["q3"]),
        ({"search": '什么是 "100%'}, [odd["case"]]),
        ({"slice": "topic: law"}, ["q1"]),
        ({"system": "Orion", "versus": "Vega"}, ["q1", "q2", "q3"]),
        ({"search": "\0_", "page": "x"}, []),
        ({"source": "judge", "criterion": "?", "units": "?"}, []),
        ({"source": "imported", "rater": "?"}, []),
        ({"source": "?", "answer": "?"}, []),
        ({"source": "live", "cell": "9-x", "item": "?", "wording": "?", "including": "?", "with_group": "?"}, []),
    ]:
        assert cases_on(listing(console, study, **filters)) == expected, filters
    page = listing(console, study, search="Bold")
    page = page.visit(page.html.select_one("[data-case] a")["href"])
    assert (page.prompt, page.outputs[0]) == (odd["prompt"], "Bold <script>I am [name].</script>")
    assert page.html.select("[data-output] strong") and not page.html.select("main script, main i")
    assert console.visit(f"{study.home}cases/read/?case=unheard-of").status == 404


def test_answers_can_be_filtered(team):
    study = team.open_study(cases=3, per_unit=2)
    steady, other = study.raters(2)
    (
        steady.work(),
        other.work(lambda page: samples.worse_side(page) if "2" in page.prompt else samples.better_side(page)),
    )
    console = team.console()
    assert cases_on(listing(console, study, units="disputed")) == ["q2"]
    assert "1 for Lyra In all:" in listing(console, study, winner="Lyra").text
    assert totals(listing(console, study, winner="Orion", rater=other.name))["answer"] == 2
    assert cases_on(listing(console, study, source="live", search="question 3")) == ["q3"]
    assert totals(listing(console, study, source="", answer="tie")) == {"case": 3}
    assert "Nothing matches" in listing(console, study, answer="tie").text


def test_filters_that_no_longer_apply_are_dropped_and_a_case_leads_back_to_its_list(team):
    study, console = team.open_study(cases=2, criteria=[{"key": "overall"}, SCALE | {"key": "good"}]), team.console()
    study.rater().work(lambda _: {"overall": "tie", "good.a": "2", "good.b": "3"})
    page = listing(console, study, source="live", system="Orion", versus="Lyra", answer="tie")
    changed = listing(console, study, **page.fields("[role=search]") | {"criterion": "good"})
    assert (totals(page)["item"], totals(changed)["item"]) == (2, 2)
    case = changed.visit(changed.html.select_one("[data-case] a")["href"])
    assert case.visit(case.html.select_one("[rel=up]")["href"]).text == changed.text


def test_a_case_says_which_judgments_count(team):
    study, console = reviewed_study(team), team.console()
    rows = [row for n in (1, 2, 3) for row in said(console.visit(f"{study.home}cases/read/?case=q{n}"))]
    counting = [row for row in rows if not re.search("not counted|excluded|Final answer", row)]
    assert len(counting) == study.results()["criteria"]["overall"]["counts"]["judgments"] == 8
    assert sum("excluded from the results" in row and "Sent by mistake." in row for row in rows) == 1
    assert sum("Final answer" in row and "Orion is better" in row for row in rows) == 1
    assert "@" not in "".join(rows)
    ruled = listing(console, study, source="live", adjudicated="yes")
    assert (
        len(ruled.html.find_all(class_="badge", string="resolved")),
        ruled.text.count("The raters’ own answers that count: "),
    ) == (1, 1)
    assert {"answer system versus", "including"} < follow_every_link(console, study)


def test_a_rationale_is_shown_under_a_pseudonym(team):
    study = team.open_study(cases=1)
    (rater := study.rater()).answer(**{"overall.rationale": "<b>Clearer</b>, says Lovelace."})
    team.call("POST", f"raters/{rater.name}/edit/", json={"name": "Ada Lovelace"})
    for console, who in ((team.colleague("viewer")[1], rater.name), (team.console(), "Ada Lovelace")):
        [row] = said(console.visit(f"{study.home}cases/read/?case=q1"))
        assert row.startswith(who) and row.endswith("Orion is better <b>Clearer</b>, says [rater].")


def test_every_link_from_votes_agrees_with_its_number(team):
    study = team.draft(
        design={"judgments_per_unit": 2, "slices": ["topic"]},
        checks={"repeats": 0},
        rules={"too_fast": {"seconds": 0}},
        analysis={"ties": "drop"},
    )
    study.upload("outputs", [row | {"topic": "ab"[row["case"] < "q3"]} for row in samples.outputs(4, SYSTEMS)])
    study.call("POST", "open/")
    study.raters(1, group="north")[0].work()
    answers = {"1": "tie", "2": "unknown", "3": "first", "4": "second"}
    study.raters(1, group="south")[0].work(lambda page: answers[page.prompt[-2]])
    assert follow_every_link(team.console(), study) == {
        *("", "answer", "answer system versus", "case system versus", "group", "rater", "rater shared_with units"),
        *("slice", "system", "units", "cell", "group with_group"),
    }


@pytest.mark.parametrize(
    ("criterion", "answers"),
    [
        (SCALE, (by_merit, lambda _: 3)),
        (CATEGORY, (lambda _: "pass", lambda page: "fail" if by_merit(page) == 1 else "unknown")),
        (RANKING, (in_order, in_order)),
        (CHECKLIST, (ticked, ticked)),
    ],
)
def test_every_link_of_other_forms_agrees_with_its_number(team, criterion, answers):
    study, console = team.open_study(cases=2, systems=SYSTEMS, per_unit=2, criteria=[criterion]), team.console()
    for rater, answer in zip(study.raters(2), answers, strict=True):
        rater.work(answer)
    assert {"", "answer", "rater", "system", "units"} <= follow_every_link(console, study)
    assert ["Vega" in row for row in said(console.visit(f"{study.home}cases/read/?case=q1&system=Vega"))] == [True] * 2


def test_links_lead_to_a_stratum_an_earlier_wording_and_what_an_outcome_took(team):
    study = team.draft(
        design={"judgments_per_unit": 1, "sample": {"cases": 4, "by": "topic"}},
        checks={"repeats": 0},
        rules={"too_fast": {"seconds": 0}},
    )
    study.upload("outputs", [row | {"topic": "ab"[row["case"] < "q4"]} for row in samples.outputs(6)])
    study.call("POST", "open/")
    (rater := study.rater()).work()
    assert "slice" in follow_every_link(console := team.console(), study)
    assert "plain counts" in listing(console, study, source="live").text
    assert "plain counts" in console.visit(f"{study.home}results/").text

    study = team.open_study(cases=4)
    (rater := study.rater()).answer(), rater.answer("tie"), rater.answer()
    reworded = {"protocol": {"instructions": "Be strict."}, "reason": "Unclear.", "set_aside": True}
    study.call("POST", "amendments/", json=reworded), rater.work()
    assert "wording" in follow_every_link(console, study)

    study = team.open_study(cases=2, criteria=[{"key": "overall", "form": "outcome"}])
    took = {"overall.completed": "yes", "overall.minutes": "3", "overall.corrections": "1", "overall.escalated": "no"}
    study.rater().work(lambda _: took)
    assert "item system" in follow_every_link(console, study)


def test_imported_ratings_are_listed_with_no_outputs_and_no_names(team):
    study, console = team.draft(), team.console()
    votes = [("Ada Lovelace", "left", "human"), ("Charles Babbage", "right", "human"), ("bot", "left", "judge")]
    lines = [f"c{case},{rater},A,B,{winner},{kind}" for case in range(3) for rater, winner, kind in votes]
    study.upload("ratings", "\n".join(["case,rater,left,right,winner,kind", *lines]))
    assert totals(listing(console, study)) == {"item": 3, "case": 3, "answer": 6, "judgment": 6, "rater": 2}
    assert "rater" in follow_every_link(console, study)
    page = console.visit(f"{study.home}cases/read/?case=c2")  # A tuning case.
    assert ["a model’s label" in row for row in said(page)] == [False, False, True]
    assert "Lovelace" not in page.response.text + listing(console, study).response.text


@pytest.mark.parametrize("criterion", [{"key": "overall"}, SCALE])
def test_judges_labels_are_marked_and_kept_apart(team, settings, criterion):
    settings.ALLOW_PRIVATE_CALLS = True
    study, console = team.open_study(cases=2, criteria=[criterion]), team.console()
    study.rater().work(by_merit if criterion is SCALE else samples.better_side)
    with Endpoint((lambda _: "3") if criterion is SCALE else better) as endpoint:
        judged_by(study, endpoint)
    study.call("POST", "judges/", json={"name": "size", "metric": "length"}), run(study, "size")
    follow_every_link(console, study)
    assert "none by people" in listing(console, study, source="judge").text
    marks = {(row.split()[0], row.split()[2]) for row in said(console.visit(f"{study.home}cases/read/?case=q1"))}
    assert {("bot", "model’s"), ("size", "metric’s")} < marks


def test_under_seal_there_is_no_answer_and_no_system(team):
    study, console = disputed_study(team, title="T", analysis={"sealed": True}), team.console()
    study.results()
    for filters in ({}, {"system": "Nobody"}, {"source": "live", "winner": "Nobody"}, {"units": "disputed"}):
        page = listing(console, study, **filters)
        assert (totals(page), "Orion" in page.response.text) == ({"case": 3}, False)
    page = console.visit(f"{study.home}cases/read/?case=q1&system=Lyra")
    assert (len(page.outputs), said(page), "Orion" in page.response.text, "Lyra" in page.text) == (2, [], False, False)
    assert console.visit(f"{study.home}results/").html.select("a.behind") == []


def test_a_member_who_is_rating_sees_no_case(team):
    study, console = team.open_study(cases=2), team.console()
    console.visit(study.home).send("[action$='raters/me/']").send().send(overall="tie")
    for path in ("cases/", "cases/?source=live", "cases/read/?case=q1"):
        page = console.visit(study.home + path)
        assert "Question" not in page.text
    page.send("[action$='me/stop/']")
    assert cases_on(listing(console, study)) == ["q1", "q2"]


def test_a_page_costs_the_same_queries_for_few_cases_and_for_many(team, queries):
    console, costs = team.console(), []
    for cases, raters in ((2, 1), (55, 3)):
        study = team.open_study(cases=cases, per_unit=raters, design={"max_per_rater": None})
        study.upload("ratings", "case,rater,left,right,winner\n" + "".join(f"q{n},r,A,B,left\n" for n in range(cases)))
        for rater in study.raters(raters):
            rater.answer(), rater.answer()
        first = study.judgments()[0]["case"]
        study.call("POST", "tags/add/", json={"tag": "seen", "matching": ""})
        for _ in range(raters):
            study.call("POST", "comments/", json={"case": first, "text": "Odd."})
        paths = (
            "",
            "?search=Q&slice=a:+(none)",
            "?tag=seen&sort=-comments",
            "?source=live",
            "?source=imported",
            f"read/?case={first}",
        )
        costs.append([queries(console.visit, f"{study.home}cases/{path}") for path in paths])
    assert costs[0] == costs[1]
    for source in ("", "imported"):
        assert [len(cases_on(listing(console, study, source=source, page=page))) for page in (1, 2)] == [50, 5]


def test_no_page_shows_a_judges_label_on_a_locked_case(team, settings):
    settings.ALLOW_PRIVATE_CALLS = True
    study, console = team.open_study(cases=3), team.console()
    assert [is_for_tuning(f"Question {number}?") for number in (1, 2, 3)] == [True, True, False]
    study.rater().work()
    with Endpoint() as endpoint:
        judged_by(study, endpoint)
    with Endpoint(lambda asked: completion(f"On case {asked.case}, I prefer the first.")) as endpoint:
        study.call("POST", "judges/", json=endpoint.settings(name="chatty")), run(study, "chatty")
    study.call("POST", "judges/", json={"name": "size", "metric": "length"}), run(study, "size")
    study.upload(
        "ratings", "case,rater,left,right,winner,kind\nq1,ext,Orion,Lyra,left,judge\nq3,ext,Orion,Lyra,left,judge"
    )
    study.call("POST", "disagreements/open/", json={"judge": "bot"})
    study.results()

    tuning, locked = (console.visit(f"{study.home}cases/read/?case={case}") for case in ("q1", "q3"))
    assert {"bot", "chatty", "size", "ext"} < {row.split()[0] for row in said(tuning)}
    assert ([row.split("-")[0] for row in said(locked)], "This case is locked" in locked.text) == (["simulated"], True)
    rows = listing(console, study, source="judge", against="live", rater="bot").html.select("[data-case]")
    assert {row["data-case"]: "is locked" in row.text for row in rows} == {"q1": False, "q2": False, "q3": True}
    assert sorted(cases_on(listing(console, study, source="judge", rater="bot", winner="Orion"))) == ["q1", "q2"]
    replies = console.visit(f"{study.home}judges/chatty/").text
    assert ("I prefer the first" in replies, "On case 3" in replies) == (True, False)
