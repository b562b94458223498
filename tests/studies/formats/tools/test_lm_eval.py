import json

import pytest

from tests.studies.formats.test_other_tools import outputs_of, prompts_of
from tests.studies.formats.tools.files import lines, misread, one_output_study, preview, upload

DOCUMENT = {
    "passage": "Tea is grown on hills.\n\nIt is picked by hand.",
    "question": "Who picks it?",
    "answer": "People",
}
INSTRUCTION = "Answer from the passage."
ASKED = "Passage: Tea is grown on hills.\n\nIt is picked by hand.\nQuestion: Who picks it?\nAnswer:"
EXAMPLE = "Passage: Rice grows in water.\nQuestion: Where?\nAnswer:"
RENDERED = {
    "no template": f"{INSTRUCTION}\n\n{ASKED}",
    "examples": f"{INSTRUCTION}\n\n{EXAMPLE} Let us see.\n\nIn water.\n\n{EXAMPLE} In water.\n\n{ASKED}",
    "ChatML": f"<|im_start|>system\n{INSTRUCTION}<|im_end|>\n<|im_start|>user\n{EXAMPLE}<|im_end|>\n"
    f"<|im_start|>assistant\nIn water.<|im_end|>\n<|im_start|>user\n{ASKED}<|im_end|>\n"
    "<|im_start|>assistant\n<think>\n\n</think>\n\n",
    "Llama 3": "<|begin_of_text|><|start_header_id|>system<|end_header_id|>\n\nCutting Knowledge Date: December 2023\n"
    f"Today Date: 26 Jul 2024\n\n{INSTRUCTION}<|eot_id|><|start_header_id|>user<|end_header_id|>\n\n{ASKED}<|eot_id|>"
    "<|start_header_id|>assistant<|end_header_id|>\n\n",
    "Llama 2": f"<s>[INST] <<SYS>>\n{INSTRUCTION}\n<</SYS>>\n\n{ASKED} [/INST]",
    "Gemma": f"<bos><start_of_turn>user\n{INSTRUCTION}\n\n{ASKED}<end_of_turn>\n<start_of_turn>model\n",
    "Phi": f"<|system|>\n{INSTRUCTION}<|end|>\n<|user|>\n{ASKED}<|end|>\n<|assistant|>\n",
    "DeepSeek": f"<｜begin▁of▁sentence｜>{INSTRUCTION}<｜User｜>{ASKED}<｜Assistant｜><think>\n",
    "an API": [json.dumps([{"role": "system", "content": INSTRUCTION}, {"role": "user", "content": ASKED}])],
}


def samples(name, requests, responses, document=DOCUMENT, **fields):
    arguments = {f"gen_args_{n}": {"arg_1": second, "arg_0": first} for n, (first, second) in enumerate(requests)}
    sample = {"doc_id": 0, "doc": document, "target": "People", "arguments": arguments, "resps": responses}
    return f"{name}.jsonl", lines(sample | fields)


def generated(name, context, document=DOCUMENT):
    return samples(name, [(context, {"until": ["\n"]})], [["Farmers."]], document)


def scored(requests, likelihoods, **fields):
    return samples("orion", requests, [[[str(value), "False"]] for value in likelihoods], **fields)


@pytest.mark.parametrize(
    ("name", "asked"),
    [
        ("drop", "The Bears scored 7 in the first quarter and 14 in the second. How many points in the first half?"),
        ("mmlu", "Which of the following is a noble gas?\nA. N\nB. Ar\nC. O\nD. H\nAnswer:"),
    ],
)
def test_raters_see_the_passage_and_the_options(team, name, asked):
    upload(study := one_output_study(team), misread(f"samples_{name}.jsonl"))
    assert preview(study).prompt.split() == asked.split()


@pytest.mark.parametrize("template", RENDERED)
def test_a_prompt_is_the_same_under_every_chat_template(team, template):
    upload(study := team.draft(), generated("orion", RENDERED[template]))
    assert prompts_of(study) == {"0": RENDERED["no template"]}


def test_a_templates_own_system_message_is_not_shown(team):
    context = (
        "<|im_start|>system\nYou are Qwen, created by Alibaba Cloud. You are a helpful assistant.<|im_end|>\n"
        f"<|im_start|>user\n{ASKED}<|im_end|>\n<|im_start|>assistant\n"
    )
    upload(study := team.draft(), generated("orion", context))
    assert prompts_of(study) == {"0": ASKED}


@pytest.mark.parametrize(
    ("other", "shared"),
    [
        (f"Be Lyra.\n\n{INSTRUCTION}\n\n{ASKED}", f"{INSTRUCTION}\n\n{ASKED}"),
        (f"A chat. USER: {ASKED} ASSISTANT:", ASKED.removeprefix("Passage: ").removesuffix("\nAnswer:")),
    ],
)
def test_runs_join_under_another_system_instruction_or_an_unknown_template(team, other, shared):
    runs = [generated("orion", RENDERED["Llama 3"]), generated("lyra", other)]
    for files in (runs, runs[::-1]):
        upload(study := team.draft(), *files)
        assert (prompts_of(study), len(outputs_of(study))) == ({"0": shared}, 2)


def test_an_instruction_that_names_the_form_of_the_answer_is_no_example(team):
    context = f"End with a line such as\nAnswer: yes\n\n{ASKED}"
    upload(study := team.draft(), generated("orion", context))
    assert prompts_of(study) == {"0": context}


def test_a_documents_own_earlier_turns_are_no_examples(team):
    document = {"turns": ["Who came?", "Tom did.", "Why did he come so late at night?"]}
    context = "Q: Who came?\nA: Tom did.\n\nQ: Why did he come so late at night?\nA:"
    upload(study := team.draft(), generated("orion", context, document))
    assert prompts_of(study) == {"0": context}


def test_a_short_passage_stays_with_its_question_and_an_examples_does_not(team):
    own = "Text: Tea is hot.\n\nQuestion: What is said to be hot in this text?\n\nAnswer:"
    context = f"Text: Ice is cold.\n\nQuestion: What is cold?\n\nAnswer: Ice\n\n{own}"
    document = {"text": "Tea is hot.", "question": "What is said to be hot in this text?"}
    upload(study := team.draft(), generated("orion", context, document))
    assert prompts_of(study) == {"0": own}


def test_the_likeliest_letter_is_the_output_with_its_text(team):
    own = "Which of these is a drink?\nA. Tin\nB. Tea\nAnswer:"
    context = f"These are about food.\n\nWhich is a fruit?\nA. Fig\nB. Fog\nAnswer: A\n\n{own}"
    document = {"question": "Which of these is a drink?", "choices": ["Tin", "Tea"], "answer": 1}
    upload(study := team.draft(), scored([(context, " A"), (context, " B")], [-10.5, -2.0], document=document))
    assert (prompts_of(study), outputs_of(study)) == (
        {"0": f"These are about food.\n\n{own}"},
        {("0", "orion"): "B. Tea"},
    )


@pytest.mark.parametrize(
    ("metrics", "chosen"), [(["acc", "acc_norm"], "Cats"), (["acc_norm"], "People with baskets"), ([], "Cats")]
)
def test_options_that_the_prompt_lacks_are_listed_in_an_order_that_hides_the_target(team, metrics, chosen):
    requests = [(ASKED, " People with baskets"), (ASKED, " Cats")]
    upload(study := team.draft(), scored(requests, [-6, -4], metrics=metrics))
    assert prompts_of(study) == {"0": f"{ASKED}\n\n- Cats\n- People with baskets"}
    assert list(outputs_of(study).values()) == [chosen]


def test_options_that_are_beginnings_are_shown_whole(team):
    requests = [("The cup fell as the cup", " was wet."), ("The cup fell as the hand", " was wet.")]
    upload(study := team.draft(), scored(requests, [-6, -4]))
    assert prompts_of(study) == {"0": "- The cup fell as the cup was wet.\n- The cup fell as the hand was wet."}
    assert list(outputs_of(study).values()) == ["The cup fell as the hand was wet."]


def test_a_task_that_only_scores_its_target_is_refused(team):
    assert "wrote and chose nothing" in upload(team.draft(), scored([(ASKED, " People")], [-1]), expect=400)["detail"]
