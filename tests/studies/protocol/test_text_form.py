"""A written answer, from the page to the downloads, and all that it is kept out of."""

import csv
import io
import json
from xml.etree import ElementTree
from zipfile import ZipFile

import openpyxl
import pytest
from pyarrow import parquet

from juryroom.analysis import analyze
from juryroom.core.errors import Refusal
from studies.exchange.langfuse.scores import scores_in
from studies.protocol.checks import validate_protocol
from tests.support import samples
from tests.support.judges import judged_by
from tests.support.pages import Rater

TEXT = {"key": "rewrite", "form": "text", "question": "Write a better reply."}
WITH_A_VOTE = [TEXT, {"key": "overall"}]
REPLY = 'Dear Zoë,\n\n  "退款" is <b>due</b>, today.'


def writing(text=REPLY):
    return lambda page: {"rewrite.text": text}


def voting_and_writing(page):
    first, second = (f"Better than merit {merit}." for merit in samples.qualities(page))
    return {"overall": samples.better_side(page), "rewrite.a.text": first, "rewrite.b.text": second}


def text_study(team, **protocol):
    return team.open_study(**{"cases": 1, "systems": ["Orion"], "criteria": [TEXT]} | protocol)


def download(study, name):
    return study.call("GET", f"downloads/{name}").content


def rows_of(study, name):
    return list(csv.DictReader(io.StringIO(download(study, name).decode("utf-8-sig"), newline="")))


def test_the_text_is_the_label_in_the_api_and_in_every_format(team):
    study = text_study(team)
    study.rater().work(writing(REPLY.replace("\n", "\r\n")))
    [judgment] = study.judgments()
    assert (judgment["labels"], judgment["rationales"]) == ({"rewrite": REPLY}, {})
    assert rows_of(study, "judgments.csv")[0]["label.rewrite"] == REPLY
    assert [(row["system"], row["label"]) for row in rows_of(study, "labels.csv")] == [("Orion", REPLY)]
    assert json.loads(download(study, "labels.jsonl"))["label"] == REPLY
    assert parquet.read_table(io.BytesIO(download(study, "labels.parquet")))["label"].to_pylist() == [REPLY]
    assert REPLY in list(openpyxl.load_workbook(io.BytesIO(download(study, "labels.xlsx"))).active.values)[1]


def test_a_text_is_no_formula_in_a_spreadsheet(team):
    study = text_study(team)
    study.rater().work(writing("=SUM(1,2)"))
    assert rows_of(study, "labels.csv")[0]["label"] == "'=SUM(1,2)"
    sheet = openpyxl.load_workbook(io.BytesIO(download(study, "labels.xlsx"))).active
    assert [cell.data_type for cell in sheet[2] if cell.value == "=SUM(1,2)"] == ["s"]


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("", "Write your answer"),
        ("\u3000 \n", "Write your answer"),
        ("\u200b \ufeff", "Write your answer"),
        ("长" * 21, "Keep it to 20 characters. This has 21."),
        ("abstain", "more than this one word"),
    ],
)
def test_a_text_that_cannot_be_stored_comes_back_whole(team, text, advice):
    study = text_study(team, criteria=[TEXT | {"max_length": 20}])
    page = study.rater().look().send(**{"rewrite.text": text})
    assert (page.status, advice in page.text, page.fields()["rewrite.text"]) == (400, True, text.strip())
    page.send(**{"rewrite.text": "长" * 20})
    assert [judgment["labels"] for judgment in study.judgments()] == [{"rewrite": "长" * 20}]


def test_a_non_answer_stores_no_text(team):
    study = text_study(team)
    rater = study.rater()
    rater.look().send(**{"rewrite": "unknown", "rewrite.text": "Half a thought"})
    assert [judgment["labels"] for judgment in study.judgments()] == [{"rewrite": "unknown"}]
    assert "Half a thought" not in json.dumps(rater.data())


def test_a_second_text_for_the_same_task_is_not_taken_for_the_first(team):
    study = text_study(team, criteria=[TEXT | {"key": "k" * 40}])
    page, field = study.rater().look(), f"{'k' * 40}.text"
    replies = [page.send(**{field: text}).text for text in ("One.", "One.", "Another.")]
    assert ["already answered" in reply for reply in replies] == [False, False, True]


def test_the_results_give_only_counts(team, tmp_path):
    study = text_study(team, cases=2, systems=["Orion", "Lyra"], per_unit=2, rules={"adjudicate": "any_disagreement"})
    first, second = study.raters(2)
    first.work(writing())
    second.work(lambda page: {"rewrite": "unknown"} if "1" in page.prompt else {"rewrite.text": "Another."})
    counts = {"judgments": 8, "units": 4, "cases": 2, "raters": 2, "answered": 6, "unknown": 2}
    expected = {"rewrite": {"form": "text", "counts": counts | {"not_applicable": 0, "abstain": 0}}}
    assert (study.results()["criteria"], study.every("disputes/"), study.alerts()) == (expected, [], [])
    assert not study.caveats().keys() & {"no_exam", "no_hidden_gold", "no_repeats", "no_senior_review", "no_overlap"}
    (bundle := tmp_path / "bundle.zip").write_bytes(download(study, "bundle.zip"))
    analysis = analyze(bundle)
    assert analysis.results["criteria"] == expected
    assert "6 written answers" in repr(analysis)


@pytest.mark.parametrize("criteria", [[TEXT], WITH_A_VOTE])
def test_every_page_of_the_study_opens(team, criteria):
    study = team.open_study(criteria=criteria, per_unit=2, analysis={"primary": "rewrite"})
    for rater in study.raters(2):
        rater.work(voting_and_writing if criteria[1:] else writing())
    study.amend(claim="The replies can be bettered.")
    study.alerts()
    home = team.console().visit(study.home)
    results = home.visit(f"{study.home}results/")
    assert "written answers" in results.text
    links = {link["href"] for page in (home, results) for link in page.html.select("a[href]")}
    paths = sorted(link for link in links if link.startswith("/o/") and "downloads" not in link)
    assert {path: status for path in paths if (status := home.visit(path).status) != 200} == {}


def test_it_is_asked_of_each_output_and_shown_with_its_case(team):
    study = team.open_study(cases=1, criteria=WITH_A_VOTE)
    study.rater().work(voting_and_writing)
    texts = {"Orion": "Better than merit 3.", "Lyra": "Better than merit 2."}
    assert study.judgments()[0]["labels"]["rewrite"] == texts
    assert {row["system"]: row["label"] for row in rows_of(study, "labels.csv")} == texts
    assert study.results()["study"]["primary"] == "overall"
    listed = team.console().visit(f"{study.home}cases/?source=live&criterion=rewrite")
    case = listed.visit(listed.html.select_one("[data-case] a")["href"])
    shown = {text.find_previous("span").text: text.text for text in case.html.select("[data-written]")}
    assert shown == texts


def test_names_are_masked_on_the_page_and_erasure_removes_the_text(team):
    study = text_study(team)
    invited = study.call("POST", "invitations/", json={"names": ["Zoe Quill"]})
    rater = Rater(team.new_session(), invited["urls"][0], invited["raters"][0]).consent()
    rater.work(writing("Regards, Quill"))
    assert "Regards, Quill" in json.dumps(rater.data())
    with ZipFile(io.BytesIO(download(study, "bundle.zip"))) as bundle:
        assert not any(b"Regards" in bundle.read(name) for name in bundle.namelist())
    case = team.console().visit(f"{study.home}cases/read/?case=q1")
    assert case.html.select_one("[data-written]").text == "Regards, [rater]"
    team.call("POST", f"raters/{rater.name}/erase/")
    assert study.judgments()[0]["labels"] == {"rewrite": "written"}
    assert case.visit("").html.select_one("[data-written]").text == "The text was erased."
    assert study.results()["criteria"]["rewrite"]["counts"]["answered"] == 1


def test_a_seal_hides_the_text(team):
    study = text_study(team, cases=2, analysis={"sealed": True})
    study.rater().look().send(**{"rewrite.text": "A secret."})
    assert study.results()["criteria"]["rewrite"]["counts"]["answered"] == 1
    results = team.console().visit(f"{study.home}results/")
    case = results.visit(f"{study.home}cases/read/?case=q1")
    assert (results.status, case.status) == (200, 200)
    assert "A secret" not in f"{study.judgments()} {download(study, 'judgments.csv')} {case.text}"
    study.call("GET", "downloads/labels.csv", expect=409)


def test_gold_asks_for_it_and_goes_by_the_other_criteria(team):
    gold = samples.gold(training=1, exam=1, hidden=1)
    study = team.open_study(criteria=WITH_A_VOTE, gold=gold, exam={"items": 1}, checks={"hidden_gold": 0.5})
    study.rater().work(voting_and_writing)
    hits = {judgment["purpose"]: judgment["hit"] for judgment in study.judgments()}
    assert hits == {"training": True, "exam": True, "hidden_gold": True, "work": None}
    assert study.judgments("exam")[0]["labels"]["rewrite"]["output_1"] == "Better than merit 3."


def test_it_has_no_gold_of_its_own(team):
    refusal = team.draft(criteria=[TEXT]).upload("gold", "prompt,output,answer\nQ,A,Better", expect=400)
    assert "not scored" in refusal["detail"]
    gold = [samples.gold(exam=1)[0] | {"answer.rewrite.first": "Better"}]
    assert "answer.rewrite.first" in team.draft(criteria=WITH_A_VOTE).upload("gold", gold, expect=400)["detail"]
    protocol = validate_protocol({"title": "T", "criteria": [TEXT], "checks": {"repeats": 0.1, "senior_review": 0.1}})
    assert (protocol.repeat_rate, protocol.review_rate) == (0, 0)


@pytest.mark.parametrize(
    "analysis",
    [
        {"primary": "rewrite", "candidate": "Orion", "baseline": "Lyra"},
        {"primary": "rewrite", "looks": 3},
        {"candidate": "Orion", "baseline": "Lyra", "guardrails": [{"criterion": "rewrite", "margin": 0.1}]},
    ],
)
def test_no_decision_can_rest_on_it(analysis):
    with pytest.raises(Refusal, match="rewrite takes written answers"):
        validate_protocol({"title": "T", "criteria": WITH_A_VOTE, "analysis": analysis})


def test_what_needs_a_score_is_refused(team):
    study = team.open_study(criteria=WITH_A_VOTE)
    judge = {"name": "length", "metric": "length", "criteria": ["rewrite"]}
    use = {"purpose": "training", "artifact": "model", "criterion": "rewrite"}
    assert "no judge or metric" in study.call("POST", "judges/", json=judge, expect=400)["detail"]
    assert "written answers" in study.call("POST", "uses/", json=use, expect=400)["detail"]
    assert "better and worse" in study.call("GET", "plan/?criterion=rewrite", expect=400)["detail"]
    ratings = "case,rater,criterion,system,label\nq1,r1,rewrite,Orion,Better"
    assert "only a rater here" in study.upload("ratings", ratings, expect=400)["detail"]


@pytest.mark.parametrize(("criteria", "offered"), [([TEXT], []), (WITH_A_VOTE, ["overall"])])
def test_no_menu_offers_it_where_it_would_be_refused(team, criteria, offered):
    study = team.open_study(criteria=criteria)
    home = team.console().visit(study.home)
    assert ("Preference pairs" in home.text) == bool(offered)
    assert [option["value"] for option in home.html.select("select[name=criterion] option")] == offered
    assert [link["href"] for link in home.visit("plan/").html.select(".questions a")] == [
        f"?criterion={key}" for key in offered
    ]


@pytest.mark.parametrize(("rationale", "is_hinted"), [("none", False), ("optional", True)])
def test_the_keys_for_a_reason_are_hinted_only_where_one_can_be_given(team, rationale, is_hinted):
    study = text_study(team, criteria=[TEXT | {"rationale": rationale}])
    assert ("Add a reason r" in study.rater().look().text) == is_hinted


def test_the_list_of_cases_counts_texts_in_the_readers_language(team):
    study = text_study(team, per_unit=2)
    first, second = study.raters(2)
    first.work(writing())
    second.work(lambda page: {"rewrite": "unknown"})
    listed = team.console().visit(f"{study.home}cases/?source=live&criterion=rewrite")
    assert "1 written answer, 1 for " in listed.text
    assert "written" not in listed.visit(f"{listed.response.url}&language=zh-hans").text


def test_a_judge_is_asked_the_other_criteria(team, endpoint):
    study = team.open_study(cases=1, criteria=WITH_A_VOTE)
    assert judged_by(study, endpoint)["judge"] == "bot"
    assert {"rewrite" in asked.system for asked in endpoint.asked} == {False}


def test_langfuse_gets_no_score_for_it():
    [criterion] = validate_protocol({"title": "T", "criteria": [TEXT]}).criteria
    judgment = {"case": "q1", "rater": "r1", "systems": ["Orion"], "lengths": [1], "labels": {"rewrite": "written"}}
    assert list(scores_in(judgment, criterion)) == []


def test_label_studio_has_a_box_whose_text_is_not_imported(team):
    study = team.open_study(cases=1, criteria=WITH_A_VOTE)
    with ZipFile(io.BytesIO(download(study, "label-studio.zip"))) as archive:
        [task], config = json.loads(archive.read("tasks.json")), ElementTree.fromstring(archive.read("config.xml"))
    boxes = {box.get("name"): REPLY for box in config.iter("TextArea")}
    assert len(boxes) == 2
    export = [task["data"] | {"id": 1, "overall": "first", **boxes, "annotator": 1, "annotation_id": 1, "lead_time": 9}]
    stored = study.upload("ratings", json.dumps(export))
    assert (stored["added"], "Written answers are not imported." in str(stored)) == (1, True)


def test_the_editor_makes_and_keeps_it(team):
    study = team.draft()
    fields = {"criteria.0.form": "text", "criteria.0.question": "Better?", "criteria.0.text.max_length": "300"}
    editor = team.console().visit(f"{study.home}protocol/edit/")
    asked = editor.send("#protocol-form", **fields | {"criteria.0.scale.levels.0.value": "Left over"})
    asked.send("#protocol-form", _showing="one output at a time")
    editor.visit("").send("#protocol-form")
    [criterion] = study.call("GET")["protocol"]["criteria"]
    assert (criterion["form"], criterion["max_length"]) == ("text", 300)
