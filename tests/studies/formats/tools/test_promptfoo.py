import json

import pytest

from tests.studies.formats.test_other_tools import outputs_of, prompts_of
from tests.studies.formats.tools.files import lines, misread, preview, upload


def result(column, label, rendered, variables, provider="orion", assertions=()):
    return {
        "provider": {"id": provider},
        "testIdx": 0,
        "promptIdx": column,
        "vars": variables,
        "testCase": {"assert": [{"type": "contains", "value": value} for value in assertions]},
        "prompt": {"raw": rendered, "label": label},
        "response": {"output": f"Reply {column}"},
    }


def document(results, providers=(), templates=()):
    run = {"results": results, "prompts": [{"raw": template} for template in templates]}
    return "run.json", json.dumps({"evalId": "e", "results": run, "config": {"providers": list(providers)}})


def test_providers_with_one_id_are_named_by_their_settings(team):
    upload(study := team.draft(), misread("promptfoo-same-provider.json"))
    assert {system: text for (_, system), text in outputs_of(study).items()} == {
        "openai:chat:plain (temperature=0)": "Paris.",
        "openai:chat:plain (temperature=1)": "It is Paris.",
    }


def test_providers_with_one_id_and_two_prompts_are_four_systems(team):
    results = [result(column, "AB"[column % 2], "Why?", {"q": "Why?"}) for column in (3, 1, 0, 2)]
    providers = ["orion", {"orion": {"config": {"reasoning": {"effort": "high"}, "apiKey": "sk-1"}}}]
    upload(study := team.draft(), document(results, providers))
    assert {system: text for (_, system), text in outputs_of(study).items()} == {
        "orion (default) · A": "Reply 0",
        "orion (default) · B": "Reply 1",
        "orion (reasoning.effort=high) · A": "Reply 2",
        "orion (reasoning.effort=high) · B": "Reply 3",
    }


def test_providers_whose_settings_are_not_in_the_file_are_numbered(team):
    stored = team.draft().upload(
        "outputs", lines(*(result(column, "{{q}}", "Why?", {"q": "Why?"}) for column in (0, 1)))
    )
    assert stored["systems"] == ["orion #1", "orion #2"]
    assert "Give each a label" in stored["notes"][0]


def test_a_variable_that_only_an_assertion_uses_is_not_shown(team):
    upload(study := team.draft(), misread("promptfoo-hidden-variable.json"))
    page = preview(study)
    assert page.prompt.split() == ["lang", "French", "text", "Hello"]
    assert "Bonjour" not in page.response.text


@pytest.mark.parametrize("has_templates", [True, False])
def test_an_expected_answer_stays_hidden_although_the_passage_or_the_template_holds_it(team, has_templates):
    variables = {"item": {"text": "Lima is in Peru.", "city": "Lima"}, "expected": "yes"}
    templates = ["Say yes or no: {{ item.text }}", "Is it so, yes or no? {{item['text'] | trim}}"]
    results = [
        result(
            column, "AB"[column], f"{template.partition('{')[0]}Lima is in Peru.", variables, "orion", ["{{expected}}"]
        )
        for column, template in enumerate(templates)
    ]
    upload(study := team.draft(), document(results, templates=templates if has_templates else ()))
    assert list(prompts_of(study).values()) == ["Lima is in Peru."]


def test_reasoning_in_an_output_is_stored_whole(team):
    upload(study := team.draft(), misread("promptfoo-thinking.json"))
    assert "Thinking: The user asks for a capital. Let me think.\n\nParis." in outputs_of(study).values()
