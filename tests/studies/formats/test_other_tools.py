"""Other tools' files, as those tools wrote them. The counts are those of the files' own documentation."""

import io
import json
from collections import Counter

import pandas
import pytest

from juryroom.analysis import analyze
from studies.formats.name_patterns import is_named_like_a_model
from studies.formats.tools import inspect_ai
from studies.models import Case, Output, Rating
from tenancy.models.scoping import within
from tests.support import samples
from tests.support.needs import shared

SAMPLES = "lm-eval/samples_gsm8k_2025-09-09T13-{}.jsonl"
RESULTS = "lm-eval/results_2025-09-09T13-{}.json"
RUNS = ("31-53.431753", "42-42.857006")
MT_BENCH = ["mt-bench/model_answer/phi-3.jsonl", "mt-bench/model_answer/phi-3-dpo.jsonl", "mt-bench/question.jsonl"]
POPULARITY = "inspect/2025-05-12T20-28-13-04-00_popularity.json"


def sample(name):
    return shared(f"data/exports/{name}")


def upload(study, kind, *names, expect=201, **fields):
    files = [("file", (sample(name).name, sample(name).read_bytes())) for name in names]
    return study.call("POST", f"{kind}/", expect=expect, files=files, data=fields)


def as_lines(*records):
    return "\n".join(map(json.dumps, records))


def outputs_of(study):
    with within(study.team.id):
        rows = Output.objects.filter(case__study=study.id).values_list("case__key", "system__name", "content")
        return {(case, system): content for case, system, content in rows}


def prompts_of(study):
    with within(study.team.id):
        return dict(Case.objects.filter(study=study.id).values_list("key", "prompt"))


def ratings_of(study, *columns):
    with within(study.team.id):
        return Counter(Rating.objects.filter(study=study.id).values_list(*columns))


@pytest.mark.parametrize(
    ("names", "cases", "outputs", "systems"),
    [
        (["inspect/2025-05-12T20-28-26-04-00_security-guide.json"], 3, 3, ["openai/gpt-4o-mini"]),
        ([POPULARITY, "inspect/log_formats.eval"], 3, 4, ["ollama/llama3.1", "openai/gpt-4o-mini"]),
        (
            [name.format(run) for name in (SAMPLES, RESULTS) for run in RUNS],
            3,
            6,
            ["gemma3:12b-it-q4_K_M", "gemma3:12b-u1"],
        ),
        (MT_BENCH, 52, 104, ["phi-3", "phi-3-dpo"]),
        (["alpaca-eval/model_outputs.json"], 30, 30, ["alpaca-7b"]),
        (["promptfoo/results.json"], 4, 11, None),
    ],
)
def test_outputs_are_read_as_they_are_and_can_be_shown_and_exported(team, names, cases, outputs, systems):
    study = team.draft(criteria=[{"key": "good", "form": "category", "question": "Good?"}])
    stored = upload(study, "outputs", *names)
    assert (stored["added"], stored["already_present"], stored["outputs_added"]) == (cases, 0, outputs)
    assert stored["systems"] == systems or (systems is None and len(stored["systems"]) == 3)
    assert "attachment://" not in json.dumps([*outputs_of(study).values(), *prompts_of(study).values()])
    assert upload(study, "outputs", *names)["outputs_added"] == 0

    console = team.console()
    assert console.visit(f"{study.home}preview/").outputs
    copy = team.draft()
    copy.upload("outputs", console.visit(f"{study.home}downloads/outputs.jsonl").response.content)
    assert (outputs_of(copy), prompts_of(copy)) == (outputs_of(study), prompts_of(study))


@pytest.mark.parametrize(
    ("kind", "name", "reason"),
    [
        ("outputs", "inspect/2025-05-12T20-28-13-04-00_no-samples.json", "holds no samples"),
        ("outputs", RESULTS.format(RUNS[0]), "Upload its samples with it"),
        ("outputs", MT_BENCH[0], "questions are in a file of their own"),
        ("outputs", "label-studio/export.json", "Ratings collected elsewhere"),
        ("ratings", "promptfoo/results.json", "as outputs"),
        ("ratings", "made-up/prolific-demographic-export.csv", "holds no outputs and no ratings"),
        ("ratings", "label-studio/label-config.xml", "holds no answers"),
        ("ratings", "label-studio-1.23-config.xml", "holds no answers"),
    ],
)
def test_a_file_with_nothing_to_import_is_refused_with_the_reason(team, kind, name, reason):
    assert reason in upload(team.draft(), kind, name, expect=400)["detail"]


def test_a_provider_error_is_left_out_and_a_failed_assertion_is_kept(team):
    stored = upload(study := team.draft(), "outputs", "promptfoo/results.json")
    assert stored["notes"] == ["Left out: provider errors, with no output (1)."]
    assert [text for (case, system), text in outputs_of(study).items() if "sally" in case and system == "GPT 4"] == [
        "Sally has 2 sisters."
    ]
    again = json.loads(sample("promptfoo/results.json").read_text())
    for result in again["results"]["results"]:
        result |= {"testIdx": 3 - result["testIdx"], "provider": {"id": f"new {result['provider']['id']}"}}
    assert study.upload("outputs", json.dumps(again))["added"] == 0


@pytest.mark.parametrize(
    "name", ["label-studio/export-min.json", "label-studio/export.json", "mt-bench/model_judgment/gpt-4_pair.jsonl"]
)
def test_a_file_that_pandas_saved_as_csv_gives_the_same_result(name, tmp_path):
    text = sample(name).read_text()
    records = list(map(json.loads, text.splitlines())) if name.endswith("l") else json.loads(text)
    pandas.DataFrame(records).to_csv(tmp_path / "again.csv", index=False)
    assert analyze(tmp_path / "again.csv").results["criteria"] == analyze(sample(name)).results["criteria"]


def test_names_tell_models_from_people():
    models = (
        "o3 o4-mini phi-4 sonnet-4.5 kimi-k2 command-r-plus prometheus-7b-v2.0 nova-pro Skywork-Reward-V2 zephyr-7b"
    )
    people = "Claude Gemma Kimi Phil Nova o2 expert_0 arena_user_7 A3B7 r12b worker_12 rater_1b"
    assert list(filter(is_named_like_a_model, f"{models} {people}".split())) == models.split()


def test_a_tools_header_in_another_letter_case_is_still_known(team):
    header, _, rows = sample("made-up/mturk-batch-results.csv").read_text().partition("\n")
    (study := team.draft()).upload("ratings", f"{header.upper()}\n{rows}")
    assert ratings_of(study, "winner", "seconds") == {("left", 42): 1, ("left", 57): 1}


def test_a_column_of_plain_text_that_is_called_conversation_can_be_the_prompt(team):
    (study := team.draft()).upload("outputs", "conversation,system,output\nWhy?,Orion,So.", map="prompt=conversation")
    assert list(prompts_of(study).values()) == ["Why?"]


def test_a_column_for_each_option_is_one_question(team):
    work = {"HITId": "h", "AssignmentStatus": "Submitted", "Input.model_a": "Orion", "Input.model_b": "Lyra"}
    rows = [
        work | {"WorkerId": worker, "Answer.best.A": "false", "Answer.best.B": "true", "Reject": reason}
        for worker, reason in (("w1", ""), ("w2", "Too fast"))
    ]
    (study := team.draft()).upload("ratings", samples.as_csv(rows))
    assert ratings_of(study, "rater", "right", "winner") == {("w1", "Lyra", "right"): 1}


def test_a_shared_report_does_not_print_a_prompt_that_names_its_case(team):
    vote = {"prompt": "Is the plan secret?", "left": "Orion", "right": "Lyra"}
    (study := team.draft()).upload("ratings", [vote | {"rater": side, "winner": side} for side in ("left", "right")])
    study.results()
    report = team.new_session().get(study.call("POST", "shared-links/add/", json={})["url"]).text
    assert ("Disputed items" in report, "secret?" in report) == (True, False)


def test_files_that_come_one_at_a_time_join_too(team):
    study = team.draft()
    for name in reversed(MT_BENCH):
        upload(study, "outputs", name)
    assert len(outputs_of(study)) == 104
    assert [turn["role"] for turn in prompts_of(study)["81 turn 2"]] == ["user", "user"]
    unnamed = upload(other := team.draft(), "outputs", SAMPLES.format(RUNS[0]))
    assert "do not name their model" in unnamed["notes"][0]
    assert upload(other, "outputs", SAMPLES.format(RUNS[1]), system="tuned")["already_present"] == 3
    assert all(prompt.count("Question:") == 0 for prompt in prompts_of(other).values())


def test_several_prompts_of_one_provider_are_systems_that_raters_cannot_tell_apart(team):
    def result(template, output):
        asked = {"raw": template.replace("{{q}}", "Why?"), "label": template}
        about = {"provider": {"id": "orion"}, "testIdx": 0, "promptIdx": 0, "vars": {"q": "Why?"}}
        return about | {"prompt": asked, "response": {"output": output}}

    study = team.draft()
    stored = study.upload("outputs", as_lines(result("Be brief. {{q}}", "So."), result("Be kind. {{q}}", "Well, so.")))
    assert stored["systems"] == ["orion · Be brief. {{q}}", "orion · Be kind. {{q}}"]
    assert list(prompts_of(study).values()) == ["Why?"]


def test_chat_files_are_named_after_themselves_and_join_on_the_conversation(team):
    asked = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Why?"}]
    turns = [{"from": "system", "value": "Be brief."}, {"from": "human", "value": "Why?"}]
    files = [
        ("file", ("orion.jsonl", as_lines({"messages": [*asked, {"role": "assistant", "content": "So."}]}))),
        ("file", ("lyra.jsonl", as_lines({"conversations": [*turns, {"from": "gpt", "value": "Just so."}]}))),
    ]
    stored = (study := team.draft()).call("POST", "outputs/", files=files)
    assert (stored["added"], stored["systems"]) == (1, ["lyra", "orion"])
    assert sorted(outputs_of(study).values()) == ["Just so.", "So."]


def test_a_bad_file_among_several_is_named_and_none_is_stored(team):
    files = [("file", ("orion.csv", "prompt,output\nWhy?,So.")), ("file", ("lyra.csv", "prompt,output\n,So."))]
    refusal = (study := team.draft()).call("POST", "outputs/", files=files, expect=400)
    assert (refusal["detail"], outputs_of(study)) == ("lyra.csv: Line 2: The prompt is empty.", {})


def test_too_many_files_get_a_refusal_that_names_the_limit(team):
    refusal = team.draft().call("POST", "outputs/", files=[("file", ("a.csv", "a"))] * 101, expect=413)
    assert "100 files" in refusal["detail"]


def test_an_archive_in_zstandard_keeps_first_epochs_and_drops_reasoning(team):
    said = [{"type": "reasoning", "reasoning": "Hm."}, {"type": "text", "text": "attachment://k"}]
    one = {"id": "a", "input": "Why?", "attachments": {"k": "So."}}
    one["output"] = {"choices": [{"message": {"role": "assistant", "content": said}}]}
    parts = {
        "header.json": {"version": 2, "plan": {}, "eval": {"task": "why", "model": "orion"}},
        "samples/a_epoch_1.json": one | {"epoch": 1},
        "samples/a_epoch_2.json": one | {"epoch": 2},
        "samples/b_epoch_1.json": {"id": "b", "input": "How?", "error": {"message": "Timed out"}},
    }
    with inspect_ai.zipfile.ZipFile(file := io.BytesIO(), "w", inspect_ai.zipfile.ZIP_ZSTANDARD) as archive:
        for name, content in parts.items():
            archive.writestr(name, json.dumps(content))
    stored = (study := team.draft()).upload("outputs", file.getvalue())
    assert outputs_of(study) == {("why/a", "orion"): "So."}
    assert "later epochs of a sample (1) and samples that ended in an error" in stored["notes"][0]


def test_a_record_of_another_shape_is_a_refusal(team):
    broken = as_lines({"question_id": 1, "model_id": "orion", "choices": []})
    assert "looks like MT-Bench answers" in team.draft().upload("outputs", broken, expect=400)["detail"]


def test_both_orders_of_a_judgment_are_labels_and_an_error_is_a_failure(team):
    name = "mt-bench/model_judgment/gpt-4_pair.jsonl"
    study = team.draft()
    assert upload(study, "ratings", name)["added"] == 52
    assert ratings_of(study, "kind", "rater") == {("judge", "gpt-4"): 52}
    records = list(map(json.loads, sample(name).read_text().splitlines()))
    said = Counter(one.get(one[game], one[game]) for one in records for game in ("g1_winner", "g2_winner"))
    won = Counter()
    for (left, right, winner), count in ratings_of(study, "left", "right", "winner").items():
        won[{"left": left, "right": right, "failed": "error"}.get(winner, winner)] += count
    assert won == said
    found = analyze(sample(name))
    [judge] = found.results["criteria"]["overall"]["judges"]
    assert (judge["counts"]["answers"], judge["counts"]["failures"]) == (52, said["error"])
    assert found.results["criteria"]["overall"]["counts"]["judgments"] == 0
    assert "gpt-4" in repr(found) and "gpt-4" in found.report()


@pytest.mark.parametrize(
    ("name", "judge"),
    [("annotations.json", "weighted_alpaca_eval_gpt4_turbo"), ("annotations-v1.json", "alpaca_eval_gpt4")],
)
def test_annotations_are_a_judges_on_the_cases_of_the_outputs(team, name, judge):
    upload(study := team.draft(), "outputs", "alpaca-eval/model_outputs.json")
    assert upload(study, "ratings", f"alpaca-eval/{name}")["added"] == 30
    assert ratings_of(study, "kind", "rater") == {("judge", judge): 30}
    assert {case for (case,) in ratings_of(study, "case")} == set(prompts_of(study))
    second = sum(one["preference"] > 1.5 for one in json.loads(sample(f"alpaca-eval/{name}").read_text()))
    assert ratings_of(study, "winner")[("right",)] == second
    [found] = analyze(sample(f"alpaca-eval/{name}")).results["criteria"]["overall"]["judges"]
    assert (found["judge"], found["first_position_rate"]["value"]) == (judge, None)


def test_both_label_studio_layouts_give_the_same_answers(team):
    full, minimal = (analyze(sample(f"label-studio/{name}.json")).results for name in ("export", "export-min"))
    assert full["criteria"]["comparison"]["counts"]["judgments"] == 20
    assert full["criteria"]["comparison"]["ranking"] == minimal["criteria"]["comparison"]["ranking"]
    assert {"quality", "verdict", "problems.too long", "problems.off topic"} < full["criteria"].keys()
    for key, results in full["criteria"].items():
        assert results["counts"]["judgments"] == minimal["criteria"][key]["counts"]["judgments"] == 20
        assert results["agreement"]["alpha"]["value"] == pytest.approx(
            minimal["criteria"][key]["agreement"]["alpha"]["value"]
        )
    stored = upload(team.draft(), "ratings", "label-studio/export.json")
    assert stored["added"] == 20
    assert "skipped annotations (1)" in stored["notes"][0] and "quality" in stored["notes"][1]


def test_a_study_takes_each_question_that_it_has_a_criterion_for(team):
    items = [{"key": key, "text": key, "weight": -1} for key in ("off_topic", "incomplete", "too_long")]
    criteria = [
        {"key": "comparison"},
        {"key": "quality", "form": "scale", "question": "?", "levels": list("abcde")},
        {"key": "problems", "form": "checklist", "items": items},
    ]
    upload(study := team.draft(criteria=criteria), "ratings", "label-studio/export.json")
    assert ratings_of(study, "criterion") == {("comparison",): 20, ("quality",): 20, ("problems",): 60}


def test_a_comparison_asked_as_choices_gives_votes(team):
    tasks = json.loads(sample("label-studio-1.23-choices.json").read_text())
    stored = upload(study := team.draft(), "ratings", "label-studio-1.23-choices.json")
    expected = Counter(
        (task["data"]["model_first"], {"first": "left", "second": "right"}.get(said, said))
        for task in tasks
        for one in task["annotations"]
        for said in one["result"][0]["value"]["choices"]
    )
    assert (stored["added"], ratings_of(study, "left", "winner")) == (expected.total(), expected)


def test_a_rejected_assignment_is_left_out(team):
    stored = upload(study := team.draft(), "ratings", "made-up/mturk-batch-results.csv")
    assert ratings_of(study, "left", "winner", "seconds") == {("answer_a", "left", 42): 1, ("answer_a", "left", 57): 1}
    assert "rejected assignments (1)" in stored["notes"][0]
    assert analyze(sample("made-up/mturk-batch-results.csv")).results["criteria"]["choice"]["counts"]["judgments"] == 2


def test_battles_keep_turns_apart_and_a_model_out_of_peoples_votes(team):
    battle = {"question_id": 7, "model_a": "orion", "model_b": "lyra", "winner": "model_a", "judge": "expert_0"}
    by_a_model = battle | {"turn": 1, "judge": "gpt4_pair", "winner": "tie (inconsistent)"}
    study = team.draft()
    stored = study.upload("ratings", as_lines(battle | {"turn": 1}, battle | {"turn": 2}, by_a_model))
    assert stored["notes"] == ["Taken for people: expert_0.", "Taken for model judges: gpt4_pair."]
    assert set(ratings_of(study, "case", "kind", "winner")) == {
        ("7", "human", "left"),
        ("7 turn 2", "human", "left"),
        ("7", "judge", "tie"),
    }
    marked = {"prompt": "Why?", "model_a": "orion", "model_b": "lyra", "winner_model_a": 0, "winner_model_b": 1}
    (other := team.draft()).upload("ratings", samples.as_csv([marked | {"winner_tie": 0}]))
    assert ratings_of(other, "case", "winner") == {("Why?", "right"): 1}


def test_a_second_turn_that_repeats_the_first_narrows_no_interval(team, tmp_path):
    def battles(turns):
        sides = {"model_a": "orion", "model_b": "lyra"}
        return as_lines(
            *(
                sides | {"question_id": n, "turn": turn, "judge": f"p{n}_{turn}", "winner": "model_" + "aab"[n % 3]}
                for n in range(60)
                for turn in turns
            )
        )

    def width(results):
        [score] = results["criteria"]["overall"]["differences"]
        return score["high"] - score["low"]

    (once := tmp_path / "once.jsonl").write_text(battles([1]))
    (twice := tmp_path / "twice.jsonl").write_text(battles([1, 2]))
    (study := team.draft()).upload("ratings", twice.read_text())
    assert width(analyze(twice).results) == pytest.approx(width(analyze(once).results), rel=0.1)
    assert width(study.results()) == pytest.approx(width(analyze(twice).results))
    assert "count as one case" in study.caveats()["turns"]


def test_peoples_file_and_a_judges_are_analyzed_together(tmp_path):
    judged = sample("mt-bench/model_judgment/gpt-4_pair.jsonl")
    votes = [
        {"case": one["question_id"], "rater": "r1", "left": one["model_1"], "right": one["model_2"], "winner": "left"}
        for one in map(json.loads, judged.read_text().splitlines())
    ]
    (people := tmp_path / "people.csv").write_text(samples.as_csv(votes))
    results = analyze(people, judged).results["criteria"]["overall"]
    assert (results["counts"]["judgments"], results["judges"][0]["counts"]["human_judgments"] > 20) == (26, True)
