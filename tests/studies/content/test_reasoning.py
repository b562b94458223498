"""Reasoning blocks and chat control tokens are hidden, and nothing else is."""

import csv
import io
import json
import time

import pytest

from studies.content.ranges import without
from studies.content.reasoning import find_reasoning
from tests.support import judges, needs, samples, studies


def shown(text, prompt=""):
    return "".join(text[start:end] for start, end in without((0, len(text)), find_reasoning(text, prompt)))


@pytest.mark.parametrize(
    "text",
    [
        "<think>\n\n</think>\n\nParis.",
        "<think>It is a capital.</think>Paris.",
        "\ufeff<think>It is a capital.</think>Paris.",
        "<think>Hmm.</think>Par<think>More.</think>is.",
        "<think>Hmm.</think>\n<answer>\nParis.\n</answer><|eos|>",
        "<think>Hmm.</think><answer>Paris.",
        "<unused94>thought\nHmm.<unused95>Paris.",
        "Here is my thought process:\nHmm.\n\nHere is my response:\n\nParis.",
        "assistant\n\nParis.",
        *(f"Paris.{token}" for token in ("<extra_id_1>", "[|endofturn|]", "<EOT>", "<end_of_utterance>", "[e~[")),
        "<think> and so it is a capital </think> Paris.",
        '<think>"Capital" it says.</think>Paris.',
        "<THINK>Hmm.</THINK>\nParis.",
        "\n<thinking>\nOne.\n\nTwo.\n</thinking>\n\nParis.",
        "<reasoning>Hmm.</reasoning>\n\nParis.",
        "<think>One.</think>\n<think>Two.</think>\nParis.",
        "<think>\n```python\nprint(1)\n</think>\n\nParis.",
        "<think>I must not write `</think>` yet.</think>Paris.",
        "Paris.\n\n<think>\nWas that right?\n</think>",
        "Paris.\n<think>\nWas that",
        "◁think▷Hmm.◁/think▷Paris.",
        "[THINK]Hmm.[/THINK]Paris.",
        "<seed:think>Hmm.</seed:think>Paris.",
        "<|begin_of_thought|>\nHmm.\n<|end_of_thought|>\n<|begin_of_solution|>\nParis.\n<|end_of_solution|>",
        "Okay, a capital.\n\nIt is in France.\n</think>\n\nParis.",
        "好的，用户问首都。</think>Paris.",
        "<|channel|>analysis<|message|>Hmm.<|end|><|start|>assistant<|channel|>final<|message|>Paris.<|return|>",
        "<|start|>assistant<|channel|>analysis<|message|>Hmm.<|end|><|start|>assistant<|channel|>final<|message|>Paris.",
        "analysisThe user asks.assistantfinalParis.",
        "Thinking...\nHmm.\n...done thinking.\n\nParis.",
        "Thinking: Add two to it.\n\nParis.",
        "Thinking: The user asks for a capital.\n\nFrance has one.\n\nWait, is it Lyon? No.\n\nParis.",
        "Thinking: One.\n\nTwo.\n\nThree.\n\n\nParis.",
        "Thinking: One.\n\nTwo.\nSignature: EqQBCg==\n\nRedacted Thinking: EmwKAh\n\nParis.",
        "Paris.<|im_end|>",
        "Paris.<|im_end|>\n<|endoftext|>",
        "<|im_start|>assistant\n<think>\n</think>\n\nParis.<|im_end|>",
        "<|start_header_id|>assistant<|end_header_id|>\n\nParis.<|eot_id|>",
        "<start_of_turn>model\nParis.<end_of_turn>\n<eos>",
        "<s> Paris. </s>",
        "<s>Paris.</s>",
        "[/INST] Paris.</s>",
        "Paris.<\uff5cend▁of▁sentence\uff5c>",
        "<bot>: Paris.",
        "Paris.<pad><pad><pad>",
    ],
)
def test_only_the_answer_is_left(text):
    assert shown(text) == "Paris."


def test_an_answer_element_stays_if_the_prompt_asks_for_it():
    assert shown("<think>Hmm.</think><answer>4</answer>", "Reply in <answer> tags.") == "<answer>4</answer>"


def test_a_lesson_on_tokens_loses_only_the_one_that_ends_it():
    lesson = "Write:\n<|user|>\nHello\n\nThat is all."
    assert shown(f"{lesson}<|end|>", "Show me a chat template.") == lesson


def test_reasoning_that_starts_from_the_prompts_words_is_no_title():
    assert shown("Thinking: Capital of France is Paris.\n\nParis.", "Capital of France?") == "Paris."


@pytest.mark.parametrize(
    "text", ["<think>\nOkay, so the", "<think>Okay, so the", "<think>Hmm.</think>", "</s>", "Thinking: Okay, so the"]
)
def test_an_output_with_no_answer_is_left_empty(text):
    assert shown(text) == ""


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("<think>Hmm.</think>\n\n    indented()", "    indented()"),
        ("One.\n\n<think>Hmm.</think>\n\nTwo.", "One.\n\nTwo."),
        ("<think>Hmm.</think>Write `<think>` first.<|im_end|>", "Write `<think>` first."),
        ("```\nx = 1\n```<|im_end|>", "```\nx = 1\n```"),
        ("```json\n[1, 2]</s>", "```json\n[1, 2]"),
        ("Run ```sh\nls\n```<|end|>\n<|user|>\nThanks.", "Run ```sh\nls\n```\nThanks."),
        ("It was <s>$5</s></s>", "It was <s>$5</s>"),
        ('<think>Hmm.</think>"Yes," she said.', '"Yes," she said.'),
        ('Hmm.</think>"Yes," she said.', '"Yes," she said.'),
        ("The answer is 42</s>", "The answer is 42"),
        ("Thinking: Hmm, a list.\n\nOne.\n\nTwo.\n\nThree.", "One.\n\nTwo.\n\nThree."),
    ],
)
def test_the_answer_keeps_its_own_layout(text, answer):
    assert shown(text) == answer


@pytest.mark.parametrize(
    ("text", "prompt"),
    [
        ("Like so:\n\n```xml\n<think>\nHmm.\n</think>\n<|im_end|>\n```\n\nThat is all.", ""),
        ("Like so:\n\n~~~\n<think>\nHmm.", ""),
        ("Like so:\n\n    <think>Hmm.</think>\n    </s>", ""),
        ("Wrap it in `<think>` and `</think>`, then send `<|im_end|>`", ""),
        ("The <think> tag opens the block and </think> closes it.", ""),
        ("<think> tags hold a model's reasoning.", ""),
        ("<think>…</think> blocks hold a model's reasoning.", ""),
        ("It puts its reasoning between <think> and </think>.", ""),
        ("Strip everything up to </think> before you parse.", ""),
        ("模型用<think>和</think>标签包住推理。", ""),
        ("The <|im_end|> token ends a turn, as </s> does in Llama.", ""),
        ("Llama 2 wraps a question in [INST] and [/INST].", ""),
        ("- <|im_start|>\n- <|im_end|>", ""),
        ("It is <|im_end|>", "Which token ends a turn in ChatML?"),
        ("It was <s>$5</s> and is $3.", ""),
        ("Now $3, down from <s>$5</s>", ""),
        ("<s>Monday</s> Tuesday", ""),
        ("<s>Hello</s>", "Strike out Hello in HTML."),
        ("<result>\n<reasoning>It is large.</reasoning>\n<city>Paris</city>\n</result>", ""),
        ("<reasoning>It is large.</reasoning>\nParis.", "Explain in <reasoning> tags, then answer."),
        ("Thinking: Fast and Slow is a book by Daniel Kahneman.\n\nIt describes two systems.", ""),
        ("Thinking: Fast and Slow, by Daniel Kahneman, came out in 2011.\n\nIt describes two systems.", ""),
        ("Thinking: Fast and Slow changed how I decide.\n\nIt describes two systems.", ""),
        ("Thinking: Fast and Slow\n\nKahneman describes two systems.", ""),
        ("Thinking: A Short History\n\nPeople have always done it.", ""),
        ("Thinking: the use of the mind.\n\nFeeling: the use of the heart.", ""),
        ("Thinking: the use of the mind.", ""),
        ("Thinking: the use of the mind.\n\nIt takes effort.", "Define thinking."),
        ("Thinking about it, I would go.\n\nParis is lovely.", ""),
        ("[Think] before you speak.", ""),
        ("模型的输出以</think>结束推理，然后给出答案。", ""),
        ("最后用 <|im_end|> 来结束。", ""),
        ("<answer>Paris.</answer>", ""),
        ("Pad them:\n<s> I am Sam </s>\n<s> Sam I am </s>", "Explain bigrams."),
        ("It looks like this:\n\n[INST] Hello [/INST]\n\nThat is all.", "What is Llama 2's prompt format?"),
        ("In Haskell, write a <|> b <|> c.", ""),
    ],
)
def test_content_is_not_hidden(text, prompt):
    assert shown(text, prompt) == text


@pytest.mark.parametrize(
    "piece", ["<think>", "a <think> ", "</think>", "</s> a", "<s>a", "`<think>", "```\n</s>", "<|", "\n\n<s>", " "]
)
def test_a_long_output_full_of_marks_takes_no_long_time(piece):
    started = time.process_time()
    find_reasoning("Thinking: a\n\n</s>" + piece * (200_000 // len(piece)))
    assert time.process_time() - started < 3


@pytest.mark.parametrize("name", ["think-blocks.csv", "promptfoo-thinking.json"])
def test_raters_see_the_answers_of_real_files_without_the_reasoning(team, name):
    study = team.draft(design={"judgments_per_unit": 1})
    study.upload("outputs", needs.shared(f"data/misread/{name}").read_bytes())
    study.call("POST", "open/")
    seen = {output for page in study.rater().work(lambda page: "tie") for output in page.outputs}
    assert seen & {"It is 3.", "Paris."}
    assert [output for output in seen if "think" in output.lower() or "Add two" in output] == []


def thinking_outputs(cases=2):
    return [
        row | {"output": f"<think>\nZebras? I am Orion.\n</think>\n\n{row['output']}<|im_end|>"}
        if row["system"] == "Orion"
        else row
        for row in samples.outputs(cases)
    ]


def test_everything_blind_hides_reasoning_and_what_is_stored_stays_whole(team, settings):
    settings.ALLOW_PRIVATE_CALLS = True
    study = team.draft(
        design={"judgments_per_unit": 2},
        exam={"items": 0},
        checks={"repeats": 0},
        rules={"adjudicate": "any_disagreement", "too_fast": {"seconds": 0}},
    )
    study.upload("outputs", thinking_outputs())
    study.upload("gold", [item | {"first": f"<think>Zebras?</think>{item['first']}"} for item in samples.gold(1)])
    checklist = study.call("GET", "checklist/")
    assert (checklist["outputs_with_hidden_text"], checklist["masked_outputs"]) == (3, 0)
    blind = [json.dumps(study.call("GET", "preview/")), *studies.label_studio_texts(study)]

    study.call("POST", "open/")
    for rater, choose in zip(study.raters(2), (samples.better_side, samples.worse_side), strict=True):
        blind += [page.response.text for page in rater.work(choose)]
    blind.append(json.dumps(study.call("GET", "disputes/")["results"][0]))
    with judges.Endpoint() as endpoint:
        judges.judged_by(study, endpoint)
    blind += [asked.quoted for asked in endpoint.asked]
    assert [text for text in blind if "Zebras" in text or "im_end" in text] == []

    stored = csv.DictReader(io.StringIO(study.call("GET", "downloads/outputs.csv").content.decode("utf-8-sig")))
    assert sorted(row["output"] for row in stored) == sorted(row["output"] for row in thinking_outputs())
    lengths = {length for judgment in study.judgments("work") for length in judgment["lengths"]}
    assert lengths == {len(row["output"]) for row in samples.outputs(2)}


def test_the_protocol_can_show_reasoning_after_the_upload(team):
    study = team.draft()
    study.upload("outputs", thinking_outputs(1))
    study.call("PATCH", json={"design": {"reasoning": "show"}})
    assert study.call("GET", "checklist/")["outputs_with_hidden_text"] == 0
    study.call("POST", "open/")
    assert "<think> Zebras? I am [name]. </think>" in study.rater().look().text
    study.call("POST", "amendments/", json={"protocol": {"design": {"reasoning": "hide"}}, "reason": "No."}, expect=409)


def test_an_output_that_is_all_reasoning_is_an_empty_one(team):
    study = team.draft()
    study.upload("outputs", "prompt,Orion,Lyra\nOne?,<think>So the,Yes.\nTwo?,No.,Yes.")
    plan = study.call("GET", "checklist/")["plan"]
    assert (plan["empty_outputs"], plan["units"]) == (1, 2)
    study.call("PATCH", json={"design": {"empty_outputs": "exclude"}})
    assert study.call("GET", "checklist/")["plan"]["units"] == 1


@pytest.mark.parametrize(
    "messages",
    [
        [{"role": "assistant", "content": "<think>Zebras?</think>Yes."}],
        [{"role": "assistant", "content": "Yes.", "reasoning_content": "Zebras?"}],
        [{"role": "assistant", "content": [{"type": "thinking", "thinking": "Zebras?"}, {"text": "Yes."}]}],
        [{"role": "model", "content": [{"text": "Zebras?", "thought": True}, {"text": "Yes."}]}],
        [{"role": "reasoning", "content": "Zebras?"}, {"role": "assistant", "content": "Yes."}],
        [{"role": "assistant", "content": "<think>Zebras?</think>"}, {"role": "assistant", "content": "Yes."}],
    ],
)
def test_a_chat_message_looks_like_the_plain_answer(team, messages):
    study = team.draft()
    rows = [{"system": "Orion", "output": messages}, {"system": "Lyra", "output": "Yes."}]
    study.upload("outputs", "\n".join(json.dumps(row | {"prompt": "Hi"}) for row in rows))
    assert "Zebras" not in json.dumps(study.call("GET", "preview/"))
    assert "Zebras?" in study.every("masks/?kind=hidden")[0]["passages"][0]["text"]
    study.call("PATCH", json={"design": {"reasoning": "show"}})
    assert "Zebras" in json.dumps(study.call("GET", "preview/"))
    study.call("PATCH", json={"design": {"reasoning": "hide"}})
    study.call("POST", "open/")
    assert len({str(output) for output in study.rater().look().html.select("[data-output]")}) == 1


def test_a_metric_scores_the_answer(team):
    study = team.draft(criteria=[studies.SCALE])
    study.upload("outputs", "prompt,reference,system,output\nOne?,Yes.,Orion,<think>Hmm.</think>Yes.")
    study.call("POST", "open/")
    study.call("POST", "judges/", json={"name": "same", "metric": "exact_match"})
    study.call("POST", "judges/same/run/")
    team.run_jobs()
    assert [label["score"] for label in study.every("judges/same/labels/")] == [1]
