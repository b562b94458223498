"""What must never reach a rater's browser."""

import re

import pytest

from studies.content.blinded_columns import Blinder
from studies.protocol.schema import Design
from tests.support import samples
from tests.support.pages import Rater


def all_of(page):
    return f"{page.response.url} {page.response.headers} {page.response.text}"


def test_no_page_names_a_system_a_case_or_a_slice(team):
    study = team.draft(exam={"items": 2}, checks={"hidden_gold": 0.25}, design={"judgments_per_unit": 1})
    study.upload("outputs", [row | {"case": f"ticket-{row['case']}", "tier": "platinum"} for row in samples.outputs(6)])
    study.upload("gold", samples.gold(training=1, exam=2, hidden=2))
    study.call("POST", "open/")
    seen = " ".join(map(all_of, Rater(team.new_session(), study.links(1)[0]).work())).lower()
    output_ids = [output for judgment in study.judgments() for output in judgment["outputs"]]
    assert [
        secret for secret in ("orion", "lyra", "ticket-", "platinum", study.id, *output_ids) if secret in seen
    ] == []


def test_hidden_gold_differs_from_work_only_in_its_text(team):
    study = team.open_study(
        cases=9, gold=samples.gold(hidden=3), exam={"items": 0}, checks={"hidden_gold": 0.25}, pay={"per_task": "0.10"}
    )
    tasks = study.rater().work()[:-1]
    assert 2 <= sum(map(samples.is_gold, tasks)) <= 3

    def frame(page):
        text = re.sub(r"[0-9a-f]{8}-[0-9a-f-]{27}", "", page.response.text)  # The ids of this task and the last.
        return re.sub(r"(up to )?\d+", "0", text), *page.response.headers

    assert len(set(map(frame, tasks[1:]))) == 1  # The first has no answer to undo.
    for number, page in enumerate(tasks):
        total = "up to 12" if number < 11 else "12"
        assert f"Task {number + 1} of {total} Earned ${number / 10:.2f}" in page.text


def test_gold_that_would_look_different_is_never_hidden(team):
    study = team.draft(exam={"items": 0})
    study.upload("outputs", [row | {"context": "A policy."} for row in samples.outputs(2)])
    study.upload("gold", samples.gold(hidden=2))
    checklist = study.call("GET", "checklist/")
    assert checklist["plan"]["hidden_gold"] == 0
    assert any("raters could spot the difference" in warning for warning in checklist["warnings"])


def test_a_chat_message_shows_its_text_and_none_of_its_other_keys(team):
    study = team.draft()
    study.upload(
        "outputs",
        '{"prompt": "Hi", "system": "Orion", "output": [{"role": "assistant", "content": "Yes.", "model": "Orion"}]}\n'
        '{"prompt": "Hi", "system": "Lyra", "output": "Yes."}',
    )
    study.call("POST", "open/")
    page = study.rater().look()
    assert len({str(output) for output in page.html.select("[data-output]")}) == 1
    assert "Orion" not in all_of(page)


def test_other_raters_answers(team):
    study = team.open_study(cases=1, per_unit=2)
    first, second = study.raters(2)
    first.answer("both_bad", **{"overall.rationale": "zebra-41"})
    pseudonym = study.judgments()[0]["rater"]

    task, done = second.work()
    assert task.html.select("[checked]") == []
    paths = [f"/api/v1/studies/{study.id}/{call}/" for call in ("judgments", "results", "raters")]
    elsewhere = [task.visit(path) for path in (*paths, study.home, f"{study.home}downloads/judgments.csv")]
    for page in (task, done, *elsewhere):
        assert not any(secret in all_of(page) for secret in ("zebra-41", pseudonym, first.url))
    assert [page.status for page in elsewhere[:3]] == [401] * 3


@pytest.mark.parametrize(
    ("rule", "tasks", "named", "said"),
    [("mask", 2, False, "[name] in place of"), ("exclude", 1, False, "left out"), ("keep", 2, True, "as they are")],
)
def test_an_answer_names_its_maker(team, rule, tasks, named, said):
    study = team.draft(design={"judgments_per_unit": 1} | ({"self_naming": rule} if rule != "mask" else {}))
    study.upload("outputs", 'prompt,Orion,Lyra\nHello?,"As Orion, I think so.",Yes.\nBye?,No.,Maybe.')
    assert any("its maker in 1 output (Orion" in line for line in study.call("GET", "checklist/")["warnings"])
    assert study.call("POST", "open/")["protocol"]["design"]["self_naming"] == rule
    pages = study.rater().work(lambda page: "tie")[:-1]
    assert (len(pages), any("Orion" in all_of(page) for page in pages)) == (tasks, named)
    assert study.results()["study"]["self_naming"] == {"rule": rule, "outputs": 1, "units": 1}
    report = study.call("GET", "report/").text
    assert "in 1 output, which affects 1 pair" in report
    assert said in report


@pytest.mark.parametrize(
    ("system", "text", "shown"),
    [
        ("Claude v2", "Hello, I am Claude. Ask Claude more.", "Hello, I am [name]. Ask [name] more."),
        ("orion-3-70b", "I’m Orion 3, an assistant.", "I’m [name], an assistant."),
        ("candidate", "I was trained by OpenAI.", "I was trained by [name]."),
        ("gpt-4o-2024", "As an AI model developed by OpenAI, I can't.", "As an AI model developed by [name], I can't."),
        ("Lyra", "Thanks for asking. – Lyra", "Thanks for asking. – [name]"),
        ("qwen2.5-72b", "As Qwen, created by Alibaba Cloud, I can.", "As [name], created by [name], I can."),
        (
            "deepseek-v3",
            "I'm DeepSeek-V3, created exclusively by DeepSeek.",
            "I'm [name], created exclusively by [name].",
        ),
        ("Nova", "I am Nova, an assistant made by Acme Labs.", "I am [name], an assistant made by [name]."),
        ("llama-3.1-70b", "My name is Llama and Meta built me.", "My name is [name] and [name] built me."),
        ("glm-4", "我是智谱AI开发的GLM-4。", "我是[name]开发的[name]。"),
        ("claude-3-5-sonnet", "Soy Claude, un asistente de Anthropic.", "Soy [name], un asistente de [name]."),
        ("gpt-4o", "ChatGPT here! OpenAI policy says no.", "[name] here! [name] policy says no."),
        ("Orion", "Call orion_search, or see orion.example.org.", "Call [name]_search, or see [name].example.org."),
        ("claude-3", "I am Claude Monet, and I paint.", None),
        ("candidate", "I was trained by Google in data analytics.", None),
        ("candidate", "I am a language model, trained by Google.", "I am a language model, trained by [name]."),
        ("candidate", "I am Claude.", None),
        ("gemini-pro", "Search for it on Google.", None),
        ("Alpha", "An alpha particle is heavy.", None),
        ("Vega", "Vega is the brightest star in its constellation.", None),
        ("production", "The production of steel needs coal.", None),
        ("Baseline", "Baseline blood pressure matters.", None),
        ("candidate", "Android was developed by Google, as Google says.", None),
        ("code-v2", "This code sorts the list, as coded above.", None),
        ("A", "A list, as a rule.", None),
    ],
)
def test_a_name_is_masked_only_where_it_gives_the_maker_away(system, text, shown):
    assert Blinder(Design().blinding_rules).output_columns(text, system, "Tell Claude about Vega.")["masked"] == shown


def test_gold_is_masked_as_work_is(team):
    gold = [
        item | {"first": "As Orion, I see merit 3.", "second": "I'm Claude, of merit 1."}
        for item in samples.gold(training=1, hidden=1)
    ]
    study = team.open_study(gold=gold, exam={"items": 0}, checks={"hidden_gold": 0.5})
    seen = " ".join(map(all_of, study.rater().work()))
    assert ("Orion" in seen, "Claude" in seen, seen.count("As [name], I see")) == (
        False,
        False,
        3 * 2,
    )  # And as written.


@pytest.mark.parametrize("link", ["https://orion.example.org", "https://chatgpt.example.org/c/7"])
def test_a_link_that_names_its_system_keeps_an_outcome_study_from_opening(team, link):
    study = team.draft(criteria=[{"key": "overall", "form": "outcome"}])
    study.upload("outputs", f"prompt,Orion,Lyra\nBook a room.,{link},https://b.example.org")
    assert "name the system" in study.call("POST", "open/", expect=409)["detail"]


def test_hidden_gold_whose_prompts_would_stand_out_is_warned_of(team):
    def warned(gold):
        study = team.draft(exam={"items": 0})
        study.upload("outputs", samples.outputs(2, samples.QUALITY))
        study.upload("gold", gold)
        return any("stands out" in warning for warning in study.call("GET", "checklist/")["warnings"])

    [item] = samples.gold(hidden=1)
    assert (warned([item]), warned([item | {"prompt": "Question 1?"}])) == (True, False)
