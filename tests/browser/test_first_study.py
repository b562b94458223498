"""From the console's empty form to the results, on three models' real answers in LLMFAO (CC BY 4.0)."""

import json
import re

from playwright.sync_api import expect

from tests.browser.exporting import export
from tests.browser.inviting import make_links
from tests.browser.keyboard import press, reach, write
from tests.support import samples
from tests.support.needs import shared

MODELS = ("GPT 4", "Claude v1", "Dolly v2 (3B)")


def real_outputs(cases):
    prompts, answers = (
        [json.loads(line) for line in shared(f"data/llmfao/{name}.jsonl").read_text("utf-8").splitlines()]
        for name in ("prompts", "results")
    )
    written = {(answer["prompt"], answer["name"]): answer["result"] for answer in answers}
    complete = [prompt for prompt in prompts if all((prompt["id"], model) in written for model in MODELS)]
    return [
        {"case": prompt["id"], "prompt": prompt["text"], "system": model, "output": written[prompt["id"], model]}
        for prompt in complete[:cases]
        for model in MODELS
    ]


def upload(page, kind, name, text):
    form = page.locator(f"#upload-{kind}")
    form.locator("[type=file]").set_input_files({"name": name, "mimeType": "text/plain", "buffer": text.encode()})
    form.get_by_role("button", name="Upload").click()
    page.get_by_role("button", name="Store it").click()


def test_a_study_goes_from_the_empty_form_to_its_results(served_team, new_page):
    lead = new_page()
    lead.goto(served_team.sign_in_url)
    lead.get_by_role("link", name="New study").click()
    lead.get_by_role("link", name="Choose every setting").click()
    lead.get_by_label("Title", exact=True).fill("Three models")
    lead.get_by_label("Question", exact=True).fill("Which is better overall?")
    lead.get_by_text("Advanced settings").click()
    lead.locator("[name='criteria.0.key']").fill("overall")
    lead.get_by_label("What makes a response good?").fill("Prefer the **fuller** answer.")
    lead.get_by_role("heading", name="Who sees what").click()
    lead.get_by_label("Raters per item").fill("1")
    lead.get_by_role("heading", name="Quality checks").click()
    lead.locator("[name='checks.repeats']").fill("0")  # They make the number of tasks random.
    lead.get_by_role("button", name="Create the study").click()
    upload(lead, "outputs", "outputs.jsonl", "\n".join(map(json.dumps, real_outputs(4))))
    expect(lead.get_by_role("status")).to_contain_text("4 cases added")
    lead.get_by_role("button", name="Add gold").click()
    upload(lead, "gold", "gold.csv", samples.as_csv(samples.gold(training=1, exam=4)))
    lead.get_by_role("link", name="Preview a task").click()
    expect(lead.locator("[data-output]")).to_have_count(2)
    lead.get_by_role("link", name="Back to the study").click()
    lead.get_by_role("button", name="Open with an exam of 4").click()
    [link] = make_links(lead, 1)

    rater, steps, longer_first = new_page(), [], []
    rater.goto(link)
    while (step := rater.locator("main").get_attribute("data-step")) != "done":
        steps.append(step)
        assert len(steps) < 30
        assert not re.search("|".join(map(re.escape, MODELS)), rater.content())
        if step in ("training", "exam", "task"):
            first, second = rater.locator("[data-output]").all_inner_texts()
            if step == "task":
                longer_first.append(len(first) > len(second))
            rater.keyboard.press("1" if (longer_first[-1] if step == "task" else "merit 3" in first) else "2")
        with rater.expect_navigation():
            rater.keyboard.press("Enter")
    assert steps == ["consent", "training", "review", *["exam"] * 4, "review", *["task"] * 12]

    lead.get_by_role("link", name="Overview").click()
    expect(lead.get_by_text("12 of 12 judgments")).to_be_visible()
    lead.get_by_label("More actions").click()
    lead.get_by_role("button", name="Close the study").click()
    lead.get_by_role("button", name="Close it now").click()
    download = export(lead, "All judgments", "JSON Lines")
    work = [row for row in map(json.loads, download.path().read_text().splitlines()) if row["purpose"] == "work"]
    assert [row["labels"]["overall"] == "first" for row in work] == longer_first

    lead.get_by_role("link", name="Results", exact=True).click()
    expect(lead.locator("#results")).to_contain_text("From 12 judgments on 4 cases by 1 rater", timeout=60_000)
    charted = lead.locator(".answer-chart .name").all_inner_texts()
    wins = [sum(row["systems"][row["labels"]["overall"] == "second"] == model for row in work) for model in charted]
    assert (sorted(charted), wins) == (sorted(MODELS), sorted(wins, reverse=True))


def test_a_promptfoo_file_becomes_an_open_study_with_links_by_keyboard_in_five_screens(served_team, new_page):
    lead, screens = new_page(), []

    def leave_by(name):
        screens.append(lead.url)
        press(lead, name)

    lead.goto(served_team.sign_in_url)
    lead.wait_for_url("**/o/*/")
    leave_by("New study")
    write(lead, "Title", "Three providers")
    reach(lead, "What your systems wrote")
    lead.locator(":focus").set_input_files(shared("data/exports/promptfoo/results.json"))
    leave_by("Create the study")
    expect(lead.get_by_text("Recognized as promptfoo results")).to_be_visible()
    for name in ("Store it", "Open the study"):
        leave_by(name)
    reach(lead, "Invite raters")
    lead.keyboard.press("Enter")
    leave_by("Make links")
    assert (len(set(screens)), lead.get_by_label("Link for").count() >= 3) == (5, True)
