"""The team checks each masked passage before opening, and can undo or add one."""

import json

import pytest

from studies.lifecycle.blinding import refresh
from studies.models import Study as StudyRow
from tenancy.models import Job
from tests.support import samples, studies
from tests.support.pages import Rater
from tests.support.team import Study

OUTPUTS = [
    {"case": "hello", "prompt": "Hello?", "system": "Orion", "output": "😀 I am Orion, an AI. Fill in [name] here."},
    {"case": "hello", "prompt": "Hello?", "system": "Lyra", "output": "Greetings from Bluejay, and the bluejays."},
]
MASKED = "😀 I am [name], an AI. Fill in [name] here."


@pytest.fixture
def draft(team):
    study = team.draft(exam={"items": 0})
    study.upload("outputs", OUTPUTS)
    return study


def preview(study):
    return set(study.call("GET", "preview/")["outputs"])


def first_passage(study, kind="masked"):
    output = study.call("GET", f"masks/?kind={kind}")["results"][0]
    return {"output": output["output"], "kind": kind} | {key: output["passages"][0][key] for key in ("start", "end")}


def test_each_passage_is_listed_in_its_context_with_gold_first(draft):
    draft.upload("gold", [samples.gold(training=1)[0] | {"second": "As Lyra, I see merit 1."}])
    gold, work = draft.every("masks/")
    assert (gold["system"], gold["output"].endswith(".second"), gold["passages"][0]["text"]) == (None, True, "Lyra")
    assert (work["case"], work["system"], work["prompt"]) == ("hello", "Orion", "Hello?")
    context = {"before": "😀 I am ", "text": "Orion", "after": ", an AI. Fill in [name] here."}
    assert work["passages"] == [{"start": 7, "end": 12, "undone": False, **context}]
    assert draft.call("GET", "checklist/")["masked_outputs"] == 2


def test_a_mask_can_be_undone_and_redone_and_a_second_click_changes_nothing(draft):
    passage = first_passage(draft)
    for _ in range(2):
        draft.call("POST", "masks/undo/", json=passage)
        assert OUTPUTS[0]["output"] in preview(draft)
        assert draft.every("masks/")[0]["passages"][0]["undone"]
        assert draft.call("GET", "checklist/")["plan"]["outputs_naming_system"] == 0
    for _ in range(2):
        draft.call("POST", "masks/redo/", json=passage)
        assert MASKED in preview(draft)


def test_a_mask_can_be_added_and_undone(draft):
    for _ in range(2):
        assert draft.call("POST", "masks/add/", json={"text": "bluejay", "case": "hello"})["outputs"] == 1
        assert "Greetings from [name], and the bluejays." in preview(draft)
    [added] = [output for output in draft.every("masks/") if output["system"] == "Lyra"]
    for _ in range(2):
        draft.call("POST", "masks/undo/", json={"output": added["output"], "start": 15, "end": 22})
        assert OUTPUTS[1]["output"] in preview(draft)
    draft.call("POST", "masks/add/", json={"text": "Bluejay", "output": added["output"]})
    assert "Greetings from [name], and the bluejays." in preview(draft)


def test_a_passage_that_is_not_there_is_refused(draft):
    passage = first_passage(draft)
    assert "no such passage" in draft.call("POST", "masks/undo/", json=passage | {"end": 99}, expect=409)["detail"]
    for output in ("nothing", "gold-", "gold-00.first"):
        refused = draft.call("POST", "masks/undo/", json=passage | {"output": output}, expect=400)
        assert "no such output" in refused["detail"]
    refused = draft.call("POST", "masks/add/", json={"text": "Bluejay", "system": "Orion"}, expect=400)
    assert "was not found" in refused["detail"]
    draft.call("POST", "masks/add/", json={"text": " "}, expect=400)
    draft.call("GET", "masks/?kind=other", expect=400)


def test_decisions_outlive_uploads_edits_clones_and_pilots(team, draft):
    draft.call("POST", "masks/undo/", json=first_passage(draft))
    draft.call("POST", "masks/add/", json={"text": "Bluejay"})
    decided = {OUTPUTS[0]["output"], "Greetings from [name], and the bluejays."}
    draft.call("DELETE", "outputs/")
    draft.upload("outputs", OUTPUTS[::-1])
    draft.call("PATCH", json={"design": {"mask_terms": ["Zebra"], "reasoning": "show"}})
    assert preview(draft) == decided
    assert preview(Study(team, draft.call("POST", "pilots/", json={})["id"])) == decided
    clone = Study(team, draft.call("POST", "clone/", json={})["id"])
    clone.call("PATCH", json={"design": {"mask_terms": []}})
    assert preview(clone) == decided


def test_opening_freezes_the_decisions_under_the_hash(team, draft):
    passage = first_passage(draft)
    twin = team.draft(exam={"items": 0})
    twin.upload("outputs", OUTPUTS)
    twin.call("POST", "masks/undo/", json=first_passage(twin))
    assert draft.call("POST", "open/")["protocol_hash"] != twin.call("POST", "open/")["protocol_hash"]
    draft.call("POST", "masks/undo/", json=passage, expect=409)
    draft.call("POST", "masks/add/", json={"text": "Bluejay"}, expect=409)
    amendment = {"protocol": {"design": {"mask_terms": ["Bluejay"]}}, "reason": "Late."}
    draft.call("POST", "amendments/", json=amendment, expect=409)
    assert MASKED in draft.rater().look().outputs


def test_a_seal_keeps_the_list_from_tying_texts_to_systems(draft):
    draft.call("PATCH", json={"analysis": {"sealed": True}})
    assert len(draft.every("masks/")) == draft.call("GET", "checklist/")["masked_outputs"] == 1
    draft.call("POST", "open/")
    draft.call("GET", "masks/", expect=409)


def test_hidden_text_is_listed_and_can_be_shown_after_all(team):
    study = team.draft()
    study.upload("outputs", "prompt,Orion,Lyra\nHi,<think>Hmm.</think>Yes.</s>,No.")
    assert [passage["text"] for passage in study.every("masks/?kind=hidden")[0]["passages"]] == [
        "<think>Hmm.</think>",
        "</s>",
    ]
    study.call("POST", "masks/undo/", json=first_passage(study, "hidden"))
    assert preview(study) == {"<think>Hmm.</think>Yes.", "No."}


def test_a_name_after_hidden_reasoning_is_masked_in_the_right_place(team):
    study = team.draft()
    study.upload("outputs", 'prompt,Orion,Lyra\nHi,"<think>Hmm.</think>\n\nI am Orion(an AI).</s>",No.')
    assert study.every("masks/")[0]["passages"][0]["text"] == "Orion"
    study.call("POST", "open/")
    assert "I am [name] (an AI)." in study.rater().look().outputs


def test_mask_terms_take_effect_after_the_upload_in_outputs_and_gold(team):
    study = team.draft()
    study.upload("gold", [samples.gold(training=1)[0] | {"first": "I am Bluejay, of merit 3."}])
    study.upload("outputs", 'prompt,A,B\nHi,"I am Bluejay, at your service.",No.')
    before = study.call("GET", "checklist/")["masked_outputs"]
    form = team.console().visit(f"{study.home}protocol/edit/")
    form.send(**{"design.mask_terms": "Bluejay, Project Kite"})
    assert study.call("GET")["protocol"]["design"]["mask_terms"] == ["Bluejay", "Project Kite"]
    assert "I am [name], at your service." in preview(study)
    assert (before, study.call("GET", "checklist/")["masked_outputs"]) == (0, 2)
    study.call("PATCH", json={"design": {"mask_terms": None}})
    assert study.call("GET", "checklist/")["masked_outputs"] == 0


@pytest.mark.parametrize("job_fails", [False, True])
def test_a_large_draft_is_masked_by_a_job_and_never_opens_without_it(team, monkeypatch, rows, job_fails):
    monkeypatch.setattr(refresh, "QUICK_OUTPUTS", 1)
    study = team.draft()
    study.upload("outputs", 'prompt,A,B\nHi,"I am Bluejay, at your service.",No.')
    study.call("PATCH", json={"design": {"mask_terms": ["Bluejay"]}})
    assert "still being masked" in study.call("POST", "open/", expect=409)["detail"]
    if job_fails:
        Job.objects.update(state=Job.State.FAILED)
    team.run_jobs()
    study.call("POST", "open/")
    assert "I am [name], at your service." in preview(study)
    assert not StudyRow.objects.get().blinding_is_stale


def test_gold_that_came_first_is_masked_for_systems_that_come_later(team):
    study = team.draft()
    study.upload("gold", [samples.gold(training=1)[0] | {"first": "As Orion, I see merit 3."}])
    study.upload("outputs", samples.outputs(1))
    assert [output["passages"][0]["text"] for output in study.every("masks/")] == ["Orion"]


def test_the_mask_is_in_the_raters_language_and_a_literal_one_is_left(team, draft):
    draft.upload("gold", [samples.gold(training=1)[0] | {"first": "As Orion, I see merit 3."}])
    draft.call("POST", "open/")
    session = team.new_session()
    session.headers["Accept-Language"] = "zh-CN"
    rater = Rater(session, draft.links(1)[0]).consent()
    pages = rater.work(lambda page: {"overall": "tie", "overall.quote": "[名称], "})
    seen = [output for page in pages for output in page.outputs]
    assert seen.count("As [名称], I see merit 3.") == 2  # The task, and its feedback.
    assert "😀 I am [名称], an AI. Fill in [name] here." in seen
    assert len(draft.judgments("work")) == 1
    assert any(MASKED in text for text in studies.label_studio_texts(draft))


def test_names_are_masked_in_every_turn_and_in_tool_calls(team):
    call = {"name": "send", "arguments": {"text": "I am Orion, an AI."}}
    messages = [{"role": "assistant", "content": "I am Orion.", "tool_calls": [call], "model": "Orion"}]
    messages += [{"role": "tool", "content": "Sent."}, {"role": "assistant", "content": "As Orion, I am done."}]
    study = team.draft()
    rows = [{"system": "Orion", "output": messages}, {"system": "Lyra", "output": "Yes."}]
    study.upload("outputs", "\n".join(json.dumps(row | {"prompt": "Hi"}) for row in rows))
    study.call("POST", "open/")
    page = study.rater().look()
    assert "Orion" not in page.response.text + json.dumps(study.call("GET", "preview/"))
    assert len(page.html.select("[data-output] .turn")) == 3


def test_a_signature_is_masked_at_the_end_of_any_turn(team):
    turns = [("assistant", "Thanks for asking. – Orion"), ("user", "More?"), ("assistant", "No.")]
    messages = [{"role": role, "content": text} for role, text in turns]
    study = team.draft()
    study.upload("outputs", json.dumps({"prompt": "Hi", "system": "Orion", "output": messages}))
    assert [passage["text"] for passage in study.every("masks/")[0]["passages"]] == ["Orion"]


def test_the_console_leads_from_the_checklist_to_each_passage(team):
    study = team.draft()
    study.upload("outputs", [row | {"output": f"I am {row['system']}. <b>Bluejay</b>"} for row in samples.outputs(15)])
    home = team.console().visit(study.home)
    assert "is named in 30 outputs" in home.text
    page = home.visit(home.html.find("a", string="Check each masked passage")["href"])
    page.session.headers["Referer"] = page.response.url
    assert (len(page.html.select("mark")), page.html.select("main b")) == (25, [])
    assert len(page.visit("?page=2").html.select("mark")) == 5

    undone = page.send("[data-blinded] form")
    assert len(undone.html.select("mark.undone")) == 1
    assert undone.send("[data-blinded] form").html.select("mark.undone") == []
    assert "is masked in 15 outputs" in page.send("#add-mask", text="Bluejay", system="Lyra").text


def test_a_viewer_reads_the_list_and_changes_nothing(team, draft):
    viewer, page = team.colleague("viewer")
    assert page.visit(f"{draft.home}masks/").html.select("main form") == []
    Study(viewer, draft.id).call("POST", "masks/undo/", json=first_passage(Study(viewer, draft.id)), expect=403)


def answer(system, text, case="hello"):
    return {"case": case, "prompt": f"{case.title()}?", "system": system, "output": text}


def masked_systems(study):
    return sorted((output["case"], output["system"]) for output in study.every("masks/"))


@pytest.mark.parametrize(
    ("scope", "expected"),
    [
        ({}, ["bye Lyra", "bye Vega", "hello Lyra", "hello Vega"]),
        ({"system": "Lyra"}, ["bye Lyra", "hello Lyra"]),
        ({"case": "hello"}, ["hello Lyra", "hello Vega"]),
        ({"case": "hello", "system": "Lyra"}, ["hello Lyra"]),
    ],
)
def test_an_added_mask_holds_for_outputs_that_come_later_until_it_is_removed(team, scope, expected):
    study = team.draft()
    study.upload("outputs", [answer("Lyra", "Bluejay says hello.")])
    for _ in range(2):
        study.call("POST", "masks/add/", json={"text": "Bluejay"} | scope)
    clone = Study(team, study.call("POST", "clone/", json={})["id"])
    later = [answer("Vega", "Ask Bluejay."), answer("Lyra", "Bluejay left.", "bye"), answer("Vega", "BLUEJAY!", "bye")]
    for draft in (study, clone):
        draft.upload("outputs", later)
        assert [" ".join(output) for output in masked_systems(draft)] == expected
    [added] = study.call("GET", "masks/")["added"]
    for _ in range(2):
        study.call("POST", "masks/remove/", json=added)
        assert study.call("GET", "masks/") == {"next": None, "results": [], "added": []}


def test_an_added_mask_that_was_undone_stays_listed_and_the_console_removes_it(team, draft):
    draft.call("POST", "masks/add/", json={"text": "Bluejay"})
    [output] = [output for output in draft.every("masks/") if output["system"] == "Lyra"]
    passage = {"output": output["output"], "start": 15, "end": 22}
    draft.call("POST", "masks/undo/", json=passage)
    assert [listed["system"] for listed in draft.every("masks/") if listed["passages"][0]["undone"]] == ["Lyra"]
    draft.call("POST", "masks/redo/", json=passage)
    assert "Greetings from [name], and the bluejays." in preview(draft)
    team.console().visit(f"{draft.home}masks/").send("#added-masks form")
    assert preview(draft) == {MASKED, OUTPUTS[1]["output"]}


def test_what_the_team_asked_to_mask_is_masked_where_self_references_are_kept(draft):
    draft.call("PATCH", json={"design": {"self_naming": "keep", "mask_terms": ["Bluejay"]}})
    draft.call("POST", "masks/add/", json={"text": "Greetings"})
    assert preview(draft) == {OUTPUTS[0]["output"], "[name] from [name], and the bluejays."}


def test_a_mask_term_is_masked_across_a_line_break(team):
    study = team.draft(design={"mask_terms": ["Acme Labs"]})
    study.upload("outputs", [answer("Orion", "Made at Acme\nLabs."), answer("Lyra", "See AcmeLabs.")])
    assert preview(study) == {"Made at [name].", "See [name]."}


@pytest.mark.parametrize(
    "output",
    ["\n I am Orion, an AI.\r\n", [{"role": "assistant", "content": "<think>Hm.</think>I am Orion, an AI."}]],
)
def test_adopted_gold_keeps_its_masks_in_the_raters_language(team, output):
    source = team.draft(design={"judgments_per_unit": 2}, checks={"repeats": 0})
    source.upload("outputs", "\n".join(map(json.dumps, [answer("Orion", output), answer("Lyra", "No.")])))
    source.call("POST", "open/")
    for rater in source.raters(2):
        rater.work(lambda page: "second" if page.outputs[0].endswith("No.") else "first")
    study = team.draft(exam={"items": 1})
    study.upload("outputs", [answer("Vega", "Yes.", "bye"), answer("Mira", "Maybe.", "bye")])
    study.call("POST", "gold/adopt/", json={"study": source.id})
    study.call("POST", "open/")
    session = team.new_session()
    session.headers["Accept-Language"] = "zh-CN"
    page = Rater(session, study.links(1)[0]).consent().look()
    assert "I am [名称], an AI." in page.text
    assert "Orion" not in page.response.text
