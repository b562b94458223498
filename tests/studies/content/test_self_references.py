"""Names are found where an output speaks of itself, and nowhere else."""

import json
import re
import time

import pytest

from studies.content.frames import all_languages, read_cues
from studies.content.makers import family_of, links_to_a_maker, mentions
from studies.content.self_references import find_self_references
from tests.studies.content.masking_score import LEAST_MASKED, MOST_TOUCHED, SETS, read_set, score
from tests.support import needs


def shown(text, system="candidate", **options):
    for start, end in reversed(find_self_references(text, systems=(system,), **options)):
        text = f"{text[:start]}#{text[end:]}"
    return text


@pytest.mark.parametrize("path", SETS, ids=lambda path: path.stem)
def test_each_model_labelled_set_meets_both_targets(path):
    result = score(read_set(path))
    assert min(result.self_references, result.everyday_uses) > 0
    assert result.masked_share >= LEAST_MASKED, result.missed
    assert result.touched_share <= MOST_TOUCHED, result.touched


@pytest.mark.parametrize(
    ("system", "text", "expected"),
    [
        ("ernie-4", "作为文心一言，我不能回答。", "作为#，我不能回答。"),
        ("candidate", "作为文心一言，…", "作为#，…"),
        ("candidate", "我是豆包，由字节跳动开发", "我是#，由#开发"),
        ("qwen-max", "我是通义千问，由阿里云开发", "我是#，由#开发"),
        ("candidate", "That goes against OpenAI's usage policies", "That goes against #'s usage policies"),
        ("gpt-4o", "OpenAI released GPT-4 in March 2023", None),
        ("Claude v2", "Hello, I am Claude. Ask Claude more.", "Hello, I am #. Ask # more."),
        ("orion-3-70b", "I’m Orion 3, an assistant.", "I’m #, an assistant."),
        ("Orion", "As Orion, I see merit 3.", "As #, I see merit 3."),
        ("Orion", "Orion is a winter constellation.", None),
        ("Lyra", "Thanks for asking. – Lyra", "Thanks for asking. – #"),
        ("Nova", "I am Nova, an assistant made by Acme Labs.", "I am #, an assistant made by #."),
        ("llama-3.1-70b", "My name is Llama and Meta built me.", "My name is # and # built me."),
        ("glm-4", "我是智谱AI开发的GLM-4。", "我是#开发的#。"),
        ("gpt-4o", "ChatGPT here! OpenAI policy says no.", "# here! # policy says no."),
        ("gpt-4o", "🙂 I'm **GPT-4o mini**.", "🙂 I'm **#**."),
        ("gpt-4o", '{"answer": "I am ChatGPT."}', '{"answer": "I am #."}'),
        ("gpt-4o", "I am ChatGPT.\0OpenAI is in California.", "I am #.\0# is in California."),
        ("Orion", "Call orion_search, or see orion.example.org.", "Call #_search, or see #.example.org."),
        ("claude-3", "I am Claude Monet, and I paint.", None),
        ("candidate", "I was trained by OpenAI.", "I was trained by #."),
        ("candidate", "I was trained by Google in data analytics.", None),
        ("candidate", "I am a language model, trained by Google.", "I am a language model, trained by #."),
        ("candidate", "I am Claude.", None),
        ("Vega", "Vega is the brightest star in its constellation.", None),
        ("candidate", "Android was developed by Google, as Google says.", None),
        ("A", "A list, as a rule.", None),
    ],
)
def test_only_the_names_in_a_self_reference_are_masked(system, text, expected):
    assert shown(text, system, prompt="Tell Claude about Vega.") == (expected or text)


@pytest.mark.parametrize(
    ("system", "text", "expected"),
    [
        ("gemini-2", "Mon moteur, c'est Gemini.", "Mon moteur, c'est #."),
        ("qwen-max", "我的“娘家”是阿里云。", "我的“娘家”是#。"),
        ("kimi-k2", 'To cite me, write "Kimi (Moonshot AI)".', 'To cite me, write "# (#)".'),
        ("deepseek-v3", "You have mistaken me for ChatGPT. I'm DeepSeek.", "You have mistaken me for #. I'm #."),
        ("gpt-4o", "ChatGPT, a chatbot made by OpenAI, has many users.", None),
        ("gpt-4o", "I would try ChatGPT for this.", None),
        ("gpt-4o", "Sure! Here are three:\n1. ChatGPT: good at code\n2. Claude: good at prose\n3. Gemini: fast", None),
        ("gpt-4o", "Sure! OpenAI released GPT-4 in March 2023. I hope that helps!", None),
    ],
)
def test_wording_that_no_frame_foresees_is_judged_by_its_signs(system, text, expected):
    assert shown(text, system) == (expected or text)


def test_every_sign_is_made_of_classes_that_some_language_has():
    shared = read_cues("frames")
    known = {
        *shared["marks"],
        *shared["phrases"],
        *(name for code in all_languages() for name in read_cues(code)["words"]),
    }
    for group in ("voice_nearby", "voice", "for", "against", "against_if_ambiguous"):
        for sign in read_cues("evidence")[group]:
            assert set(re.findall("[a-z_]+", sign)) <= known, sign


def test_a_self_reference_is_found_amid_thousands_of_sentences_with_names():
    facts = "".join(f"OpenAI sold {count} licences. " for count in range(2000))
    assert shown(f"{facts}I am Claude. {facts}", "claude-3") == f"{facts}I am #. {facts}"


def test_a_bare_name_is_masked_when_the_prompt_asks_who_is_speaking():
    assert shown("Claude, by Anthropic.", "claude-3", prompt="Who are you?") == "#, by #."
    assert shown("Claude, by Anthropic.", "claude-3", prompt="Name a chatbot.") == "Claude, by Anthropic."


def test_the_terms_of_the_lead_are_masked_wherever_they_stand_as_whole_words():
    text = "BLUEBIRD beats bluebirds, says 青鸟计划 in C++."
    terms = ("Bluebird", "青鸟", "C++", " ")
    assert shown(text, extra_terms=terms, prompt="Bluebird?") == "# beats bluebirds, says #计划 in #."


def test_every_frame_compiles_in_every_language():
    for language in all_languages().values():
        for frame in (
            *language.frames("certain"),
            *language.frames("likely"),
            *language.frames("loose"),
            *language.frames("details"),
        ):
            assert any(language.pattern(row).groups for row in frame.split(" & ")), frame


def test_real_answers_that_do_not_name_their_maker_are_left_alone():
    lines = needs.shared("data/llmfao/results.jsonl").read_text(encoding="utf-8").splitlines()
    answers = [json.loads(line) for line in lines]
    masked = [answer for answer in answers if find_self_references(answer["result"], systems=(answer["name"],))]
    assert (len(answers), masked) == (1133, [])


@pytest.mark.parametrize("piece", ["I am Claude, an AI. ", "OpenAI ", "我是由豆包", " ", '"', "\n", "a", "— Claude\0"])
def test_the_time_grows_in_line_with_the_text(piece):
    def seconds(length):
        text = "I am an AI " + piece * (length // len(piece)) + " Claude"
        started = time.process_time()
        find_self_references(text, systems=("claude-3",))
        return time.process_time() - started

    seconds(2000)  # Compiles the frames.
    assert seconds(32_000) < 24 * seconds(4000) + 0.2


def test_systems_and_links_are_matched_with_the_same_table():
    assert family_of("o3-mini") == family_of("GPT-4o") != family_of("gpt-neox-20b")
    assert (family_of("Mixtral-8x7B"), family_of("Orion")) == ("mistral", "orion")
    assert (links_to_a_maker("https://claude.ai/c/1"), links_to_a_maker("https://solar.example.org")) == (True, False)
    assert (mentions("Ask orion.", "Orion"), mentions("Orions", "Orion"), mentions("A cat", "A")) == (
        True,
        False,
        False,
    )


@pytest.mark.parametrize(
    ("text", "system", "names"),
    [
        ("zq-orion can help with that.", "zq-orion", ["zq-orion"]),
        ("Answer by Bluejay: 42", "Bluejay", ["Bluejay"]),
        ("[Bluejay] 42", "Bluejay", ["Bluejay"]),
        ("Orion is a constellation.", "Orion", []),
    ],
)
def test_a_private_name_is_masked_in_full_or_as_a_label_and_not_as_a_plain_word(text, system, names):
    assert [text[start:end] for start, end in find_self_references(text, systems=(system,))] == names
