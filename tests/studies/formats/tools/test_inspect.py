import json

import pytest

from tests.studies.formats.test_other_tools import outputs_of, prompts_of
from tests.studies.formats.tools.files import lines, misread, one_output_study, preview, upload


def system(text):
    return {"role": "system", "content": text}


def user(text):
    return {"role": "user", "content": text}


def reply(content, **more):
    return {"role": "assistant", "content": content, "source": "generate", **more}


def log(model, *messages, given="Why is the sea salty?", output=None, **fields):
    output = {"choices": [{"message": messages[-1]}]} | (output or {})
    sample = {"id": 1, "input": given, "target": "Minerals", "messages": messages, "output": output, **fields}
    return f"{model}.json", json.dumps(
        {"version": 2, "plan": {}, "eval": {"task": "sea", "model": model}, "samples": [sample]}
    )


@pytest.mark.parametrize(
    ("name", "asked", "said"),
    [
        ("choices", ["multiple choice question", "Capital of France?", "A) Paris", "C) Oslo"], ["ANSWER: A"]),
        ("template", ["Translate into German: The cat sat on the mat."], ["Die Katze sass."]),
        ("turns", ["Write a poem about rain.", "Now give its title only."], ["Rain falls", "Drizzle"]),
    ],
)
def test_raters_see_all_that_the_model_was_asked(team, name, asked, said):
    upload(study := one_output_study(team), misread(f"inspect-{name}.eval"))
    page = preview(study)
    assert [text for text in asked if text not in page.prompt] == []
    assert [text for text in said if text not in page.outputs[0] or text in page.prompt] == []
    assert "mockllm" not in page.response.text


def test_runs_join_although_their_earlier_replies_differ(team):
    def run(model, first, second):
        return log(model, user("Why is the sea salty?"), reply(first), user("Say it shorter."), reply(second))

    upload(study := team.draft(), run("orion", "Rivers bring salt.", "Rivers."), run("lyra", "Rocks wear.", "Rocks."))
    assert prompts_of(study) == {"sea/1": [user("Why is the sea salty?"), user("Say it shorter.")]}
    assert [turn["content"] for turn in outputs_of(study)["sea/1", "lyra"]] == [
        "Rocks wear.",
        "Say it shorter.",
        "Rocks.",
    ]
    assert "Minerals" not in preview(study).response.text


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_raters_see_only_the_part_of_a_system_message_that_all_runs_share(team, order):
    runs = [
        log(name, system(f"You are {name}.\nAnswer in one word."), user("Why is the sea salty?"), reply(answer))
        for name, answer in (("orion", "Rivers."), ("lyra", "Rocks."))
    ]
    study = team.draft()
    stored = [upload(study, runs[place]) for place in (*order, *order)]
    assert prompts_of(study) == {"sea/1": [system("Answer in one word."), user("Why is the sea salty?")]}
    assert "Raters see what they share" in stored[1]["notes"][0]
    assert [upload["outputs_added"] for upload in stored] == [1, 1, 0, 0]


def test_a_name_that_only_one_runs_system_message_gave_is_masked(team):
    named = log("orion", system("You are Claude."), user("Why is the sea salty?"), reply("I am Claude. Rivers."))
    upload(study := team.draft(), named, log("lyra", user("Why is the sea salty?"), reply("Rocks.")))
    assert "Claude" not in preview(study).text


def test_runs_with_different_templates_show_the_question_and_its_options(team):
    def run(model, instruction, options=("Rivers", "Fish")):
        asked = f"{instruction} Why is the sea salty?\n\nA) {options[0]}\nB) {options[1]}"
        return log(model, user(asked), reply("A"), choices=options)

    upload(study := team.draft(), run("orion", "Think first."), run("lyra", "Be quick."))
    assert prompts_of(study) == {"sea/1": "Why is the sea salty?\n\nA) Rivers\nB) Fish"}
    shuffled = run("vega", "Be quick.", options=("Fish", "Rivers"))
    assert "already has another prompt" in upload(study, shuffled, expect=400)["detail"]


def test_runs_join_where_a_solver_has_replaced_the_input(team):
    runs = [log(name, system(f"Be {name}."), user("Why?"), reply("So."), given="sea.txt") for name in ("orion", "lyra")]
    upload(study := team.draft(), *runs)
    assert prompts_of(study) == {"sea/1": "Why?"}


def test_a_turn_that_quotes_a_models_own_reply_stays_out_of_the_shared_prompt(team):
    def run(model, draft):
        return log(model, user("Why is the sea salty?"), reply(draft), user(f"Improve this:\n{draft}"), reply("Salt."))

    upload(study := team.draft(), run("orion", "Rivers."), run("lyra", "Rocks."))
    assert prompts_of(study) == {"sea/1": "Why is the sea salty?"}


def test_worked_examples_are_prompt_and_tool_calls_are_output(team):
    given = [user("Why is ice cold?"), {"role": "assistant", "content": "It takes heat."}, user("And the sea?")]
    call = reply("", tool_calls=[{"id": "toolu_1", "function": "look", "arguments": {"at": "sea"}}])
    seen = {"role": "tool", "content": [{"type": "image", "image": "data:"}]}
    answer = reply([{"type": "reasoning", "reasoning": "Let me think."}, {"type": "text", "text": "It is deep."}])
    upload(study := one_output_study(team), log("orion", *given, call, seen, answer, given=given))
    page = preview(study)
    assert "It takes heat." in page.prompt
    assert all(text in page.outputs[0] for text in ("look", "[image]", "It is deep."))
    assert "Let me think" not in page.response.text and "toolu_1" not in page.response.text


def test_a_providers_rejection_is_no_output(team):
    rejected = reply("This model's maximum context length is 8192 tokens.")
    choices = {"choices": [{"message": rejected, "stop_reason": "model_length"}]}
    refusal = upload(team.draft(), log("orion", user("Why?"), rejected, output=choices), expect=400)
    assert "samples that ended in an error" in refusal["detail"]


@pytest.mark.parametrize(
    "part",
    [
        {"type": "thinking", "thinking": "Let me think."},
        {"type": "reasoning", "text": "Let me think."},
        {"text": "Let me think.", "thought": True},
    ],
)
def test_reasoning_in_chat_messages_is_not_part_of_the_answer(team, part):
    answer = {"role": "assistant", "content": [part, {"type": "text", "text": "Rivers."}]}
    upload(study := team.draft(), ("orion.jsonl", lines({"messages": [user("Why?"), answer]})))
    assert list(outputs_of(study).values()) == ["Rivers."]
