import json

import pytest
from playwright.sync_api import expect

PHONE = {"viewport": {"width": 360, "height": 740}}


def first_task(study, page):
    page.goto(study.rater().url)
    return page


def boxes(page):
    return [output.bounding_box() for output in page.locator("[data-output]").all()]


def test_outputs_stand_side_by_side_and_stack_on_a_phone(served_team, new_page):
    study = served_team.draft()
    study.upload("outputs", [{"prompt": "p" * 300, "Orion": f"```\n{'code ' * 99}\n```", "Lyra": "x" * 300}])
    study.call("POST", "open/")
    left, right = boxes(first_task(study, new_page()))
    assert (left["y"], left["width"]) == (right["y"], right["width"])
    above, below = boxes(phone := first_task(study, new_page(**PHONE)))
    assert (above["x"], above["y"] < below["y"]) == (below["x"], True)
    assert phone.evaluate("document.documentElement.scrollWidth") == 360


def test_it_works_without_javascript(served_team, new_page):
    study = served_team.open_study()
    page = first_task(study, new_page(java_script_enabled=False, **PHONE))
    page.get_by_label("Both are bad").check()
    page.get_by_role("button", name="Send").click()
    expect(page.get_by_text("Task 2 of")).to_be_visible()
    assert study.judgments()[0]["labels"] == {"overall": "both_bad"}


def test_an_output_opens_as_written_by_keyboard_with_no_javascript(served_team, new_page):
    study, written = served_team.draft(), "# Title\n\n**Bold** " + "x" * 300
    study.upload("outputs", [{"prompt": "Why?", "Orion": written, "Lyra": written + "y"}])
    study.call("POST", "open/")
    page = first_task(study, new_page(java_script_enabled=False, **PHONE))
    source = page.locator(".written pre").first
    expect(source).to_be_hidden()
    page.get_by_text("View raw text").first.press("Enter")
    expect(source).to_be_visible()
    assert source.inner_text().startswith(written) and source.bounding_box()["width"] < 360


def test_a_changed_mind_and_a_reason_survive_a_reload(served_team, new_page):
    study = served_team.open_study()
    page = first_task(study, new_page())
    page.keyboard.type("253r1 more line")
    page.reload()
    expect(page.get_by_label("Your reason")).to_have_value("1 more line")
    expect(page.get_by_label("Your reason")).to_be_visible()
    with page.expect_navigation():
        page.keyboard.press("Enter")
    [judgment] = study.judgments()
    assert (judgment["labels"], judgment["rationales"]) == ({"overall": "tie"}, {"overall": "1 more line"})
    expect(page.locator(":checked")).to_have_count(0)


def test_indents_formulas_tables_and_any_script_show_on_either_side(served_team, new_page):
    code = "def f():\n    if x:\n        return 1"
    turn = [{"role": "user", "content": "Go on."}, {"role": "assistant", "content": code}]
    table = "|" + " wide column |" * 12 + "\n|" + "--|" * 12
    rows = [
        {
            "prompt": "مرحبا بالعالم",
            "system": name,
            "output": [*turn, {"role": "assistant", "content": f"{math}\n\n{table}"}],
        }
        for name, math in (("Orion", r"\[ a_1 + b_1 \]"), ("Lyra", "$$ a_1 + b_1 $$"))
    ]
    (study := served_team.draft()).upload("outputs", "\n".join(map(json.dumps, rows)))
    study.call("POST", "open/")
    page = first_task(study, new_page(**PHONE))
    shown = [text.replace("\xa0", " ") for text in page.locator("[data-output]").all_inner_texts()]
    assert all(code in text for text in shown)
    expect(page.locator("[data-output] math msub")).to_have_count(4)
    assert page.get_by_text("مرحبا بالعالم").evaluate("one => getComputedStyle(one).direction") == "rtl"
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_typeset_formula_can_be_quoted(served_team, new_page):
    study = served_team.draft()
    study.upload("outputs", [{"prompt": "Solve.", "Orion": r"So $\sin x^2 - \frac{\alpha}{2}$ holds.", "Lyra": "No."}])
    study.call("POST", "open/")
    page = first_task(study, new_page())
    page.locator("[data-output] p:has(math)").select_text()
    page.keyboard.type("1q")
    with page.expect_navigation():
        page.get_by_role("button", name="Send").click()
    assert study.judgments()[0]["evidence"]["overall"]["quote"] == r"So $\sin x^2 - \frac{\alpha}{2}$ holds."


def test_it_is_under_100_kb_with_all_that_it_loads(served_team, new_page):
    page = first_task(served_team.open_study(), new_page())
    sizes = page.evaluate("performance.getEntries().map(one => one.decodedBodySize ?? 0)")
    assert sum(map(bool, sizes)) > 9 and sum(sizes) < 100_000


def test_a_reason_goes_to_the_question_just_answered(served_team, new_page):
    page = first_task(served_team.open_study(criteria=[{"key": "overall"}, {"key": "tone"}]), new_page())
    page.keyboard.type("1rFuller.")
    assert [box.input_value() for box in page.get_by_label("Your reason").all()] == ["Fuller.", ""]


def non_answers_in_sight(page):
    choices = page.locator(".choice.minor").all()
    return [choice.locator("input").get_attribute("value") for choice in choices if choice.bounding_box()["width"] > 9]


@pytest.mark.parametrize("javascript", [True, False])
def test_the_non_answers_fold_and_a_chosen_one_stays_in_sight(served_team, new_page, javascript):
    study = served_team.open_study()
    page = first_task(study, new_page(java_script_enabled=javascript, **PHONE))
    assert non_answers_in_sight(page) == []
    expect(page.get_by_label("Your reason")).to_be_hidden()
    page.get_by_text("Can’t answer?").click()
    assert non_answers_in_sight(page) == ["unknown", "not_applicable", "abstain"]
    page.get_by_label("Doesn’t apply").check()
    page.get_by_text("Can’t answer?").click()
    assert non_answers_in_sight(page) == ["not_applicable"]
    with page.expect_navigation():
        page.get_by_role("button", name="Send").click()
    assert study.judgments()[0]["labels"] == {"overall": "not_applicable"}


def test_a_non_answer_that_is_chosen_by_key_is_shown_and_also_after_a_reload(served_team, new_page):
    page = first_task(served_team.open_study(), new_page())
    page.keyboard.press("7")
    assert non_answers_in_sight(page) == ["abstain"]
    page.reload()
    assert non_answers_in_sight(page) == ["abstain"]
