"""What most of one system's outputs have, and the others' lack, is on the checklist."""

import random

import pytest

from studies.content.tells import find_tells
from studies.lifecycle.readiness import tells as checklist_tells

WORDS = "the a of to and in is it that for river stone market light paper winter engine garden music answer".split()  # noqa: SIM905
CHARACTERS = "天地人山水火木金土日月年大小多少上下左右前后东西南北春夏秋冬"


def english(rng, length=12):
    return " ".join(rng.choices(WORDS, k=length))


def chinese(rng):
    return "".join(rng.choices(CHARACTERS, k=20))


def cases_with(layout, write=english, count=20, share=0.8):
    rng = random.Random(1)
    return [
        {
            "Orion": layout.format(write(rng), write(rng)) if number < share * count else write(rng),
            "Lyra": write(rng),
            "Vega": write(rng),
        }
        for number in range(count)
    ]


@pytest.mark.parametrize(
    ("layout", "write", "kind", "text"),
    [
        ("Great question! {}", english, "opening", "Great question!"),
        ("{} Hope this helps!", english, "ending", "Hope this helps!"),
        ("{} — {}", english, "token", "—"),
        ("{} 🚀 {}", english, "token", "🚀"),
        ("{} delve {}", english, "token", "delve"),
        ("{}\n<answer>{}", english, "token", "<answer>"),
        ("Конечно! {}", english, "opening", "Конечно!"),
        ("{} أتمنى أن يساعدك", english, "ending", "أتمنى أن يساعدك"),
        ("ज़रूर {}", english, "opening", "ज़रूर"),
        ("好的呢{}", chinese, "opening", "好的呢"),
        ("{}希望对您有帮助", chinese, "ending", "希望对您有帮助"),
        ("{}值得注意的是{}", chinese, "token", "值得注意的是"),
        ("{}ครับ", chinese, "ending", "ครับ"),
    ],
)
def test_a_tell_is_found_once_in_any_script(layout, write, kind, text):
    [tell] = find_tells(cases_with(layout, write))
    assert (tell.system, tell.kind, tell.text) == ("Orion", kind, text)
    assert (tell.outputs, tell.of_outputs, tell.others, tell.of_others) == (16, 20, 0, 40)


@pytest.mark.parametrize("count", [2, 5, 10, 30, 100])
def test_ordinary_outputs_have_no_tell(count):
    rng = random.Random(count)
    for _ in range(20):
        assert find_tells([{"A": english(rng), "B": english(rng)} for _ in range(count)]) == []


def test_a_few_cases_or_a_minority_of_outputs_make_no_tell():
    assert find_tells(cases_with("Sure! {}", count=3, share=1)) == []
    assert find_tells(cases_with("Sure! {}", count=100, share=0.4)) == []


def test_what_the_others_have_too_is_no_tell():
    assert find_tells([case | {"Lyra": f"Sure! {case['Lyra']}"} for case in cases_with("Sure! {}")]) == []


def test_common_words_are_no_tell_of_the_system_that_writes_more():
    rng = random.Random(1)
    assert find_tells([{"A": english(rng, 80), "B": english(rng, 1)} for _ in range(50)]) == []


def draft_with(team, cases):
    study = team.draft()
    rows = [
        {"prompt": f"Question {number}?", "system": system, "output": output}
        for number, case in enumerate(cases)
        for system, output in case.items()
    ]
    study.upload("outputs", rows)
    return study


def test_a_tell_is_on_the_checklist_in_the_api_and_the_console(team):
    study = draft_with(team, cases_with("<b>Sure</b> {}"))
    checklist = study.call("GET", "checklist/")
    assert [(tell["system"], tell["kind"], tell["text"]) for tell in checklist["tells"]] == [
        ("Orion", "opening", "<b>Sure</b>")
    ]
    sentence = "16 of 20 outputs of Orion start with “<b>Sure</b>”, against 0 of the others’ 40."
    assert any(sentence in warning for warning in checklist["warnings"])
    assert sentence in team.console().visit(study.home).text


def test_tells_are_judged_on_what_raters_will_see(team):
    study = draft_with(team, cases_with("<think>Hmm.</think>{}"))
    assert study.call("GET", "checklist/")["tells"] == []
    study.call("PATCH", json={"design": {"reasoning": "show"}})
    assert [tell["text"] for tell in study.call("GET", "checklist/")["tells"]] == ["<think>Hmm.</think>"]

    masked = draft_with(team, cases_with("I am Orion. {}"))
    assert [tell["text"] for tell in masked.call("GET", "checklist/")["tells"]] == ["I am [name]."]


def test_a_large_study_is_sampled(team):
    [tell] = draft_with(team, cases_with("Sure! {}", count=500)).call("GET", "checklist/")["tells"]
    assert (tell["text"], tell["of_outputs"]) == ("Sure!", checklist_tells.MOST_PER_SYSTEM)


def test_citations_are_a_tell_whatever_their_numbers():
    rng = random.Random(1)
    cases = [{"Orion": f"{english(rng)} [{number}] {english(rng)}", "Lyra": english(rng, 24)} for number in range(12)]
    assert {(tell.system, tell.text, tell.outputs) for tell in find_tells(cases)} >= {("Orion", "[", 12)}
