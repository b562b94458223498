"""A simulated rater's day on a phone: two studies from one home, a slip, a question, and a tunnel with no network."""

import pytest
from playwright.sync_api import expect

from tests.browser.test_rater_life import PHONE, go, step
from tests.support import samples
from tests.support.team import eventually
from tests.support.workforce import import_people, member, simulated, staff

KEPT = "What you sent is kept on this device"


def swipe_to(page, target):
    """Scrolls with a finger until the target is on the screen. Returns how many swipes that took."""
    touch, swipes = page.context.new_cdp_session(page), 0
    while target.bounding_box()["y"] > 550:
        before = page.evaluate("scrollY")
        touch.send("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": [{"x": 180, "y": 600}]})
        for y in range(560, 150, -40):
            touch.send("Input.dispatchTouchEvent", {"type": "touchMove", "touchPoints": [{"x": 180, "y": y}]})
        touch.send("Input.dispatchTouchEvent", {"type": "touchCancel", "touchPoints": []})
        eventually(lambda: page.evaluate("scrollY") > before, seconds=10)  # noqa: B023
        swipes += 1
    return swipes


def reopened_online(page, address):
    """Closes the tab while it has no network. One that only navigates away may get the network back first."""
    page.close()
    page.context.set_offline(False)
    reopened = page.context.new_page()
    reopened.goto(address)
    return reopened


def send(page, label):
    page.get_by_label(label).tap()
    with page.expect_navigation():
        page.get_by_role("button", name="Send", exact=True).tap()


@pytest.fixture
def phone(new_page):
    return new_page(**PHONE, expected="ERR_INTERNET_DISCONNECTED")


def test_a_raters_day(served_team, phone):
    import_people(served_team, [simulated(1, team="Core")])
    later = served_team.open_study(cases=1, public_title="Letters", pay={"per_task": "0.25"})
    urgent = served_team.draft(public_title="Recipes", pay={"per_task": "0.50"}, design={"judgments_per_unit": 1})
    urgent.upload("outputs", [row | {"output": row["output"] + "\n\nStir well." * 20} for row in samples.outputs(3)])
    urgent.call("POST", "open/")
    staff(later, "Core"), staff(urgent, "Core", priority=1)

    phone.goto(member(later, 1).url)
    phone.locator("a[data-home]").tap()
    phone.get_by_label("How many hours a week").fill("6")
    go(phone, "Save")
    assert step(phone) == "home"
    phone.get_by_role("link", name="Start Recipes").tap()
    go(phone, "I agree, let’s start")

    # A finger scrolls past the long outputs and chooses nothing. One request then brings the next task, at its top.
    requests, first = [], phone.locator("[data-prompt]").inner_text()
    assert swipe_to(phone, phone.get_by_label("Tie")) > 1
    assert phone.locator("#next :checked").count() == 0
    phone.evaluate("window.isSameDocument = true")
    phone.on("request", lambda request: "_beat" not in (request.post_data or "") and requests.append(request.method))
    send(phone, "Both are bad")
    assert (requests, phone.evaluate("[window.isSameDocument, scrollY]"), step(phone)) == (["POST"], [True, 0], "task")

    # It was a slip. What they had begun on the next task waits for them.
    phone.get_by_label("A is better").tap()
    go(phone, "Undo your last answer")
    expect(phone.locator("[data-prompt]")).to_have_text(first)
    expect(phone.get_by_label("Both are bad")).to_be_checked()
    send(phone, "Tie")
    expect(phone.get_by_label("A is better")).to_be_checked()

    phone.get_by_text("Ask the organizers a question").tap()
    phone.get_by_label("What is unclear").fill("Does length count?")
    go(phone, "Ask")
    expect(phone.get_by_label("A is better")).to_be_checked()

    # In a tunnel the answer is kept, and goes out by itself afterwards.
    phone.context.set_offline(True)
    phone.get_by_role("button", name="Send", exact=True).tap()
    expect(phone.get_by_role("alert")).to_contain_text(KEPT)
    expect(phone.get_by_role("alert")).to_be_in_viewport()
    assert len(urgent.judgments()) == 2
    with phone.expect_navigation():
        phone.context.set_offline(False)
    expect(phone.locator(".rater-bar")).to_contain_text("Task 3")

    # In the next one they close the page. It goes out when they open any page of theirs.
    phone.get_by_label("B is better").tap()
    phone.context.set_offline(True)
    phone.get_by_role("button", name="Send", exact=True).tap()
    expect(phone.get_by_role("alert")).to_contain_text(KEPT)
    phone = reopened_online(phone, phone.url)
    expect(phone.locator("h1")).to_have_text("You have finished this study")
    labels = [(row["labels"]["overall"], "superseded" in row["flags"]) for row in urgent.judgments()]
    assert labels == [("both_bad", True), ("tie", False), ("first", False), ("second", False)]
    eventually(lambda: phone.evaluate("localStorage.getItem('juryroom-outbox')") is None, seconds=10)

    phone.get_by_role("link", name="Go on to it").tap()
    go(phone, "I agree, let’s start")
    send(phone, "Tie")
    [question] = served_team.every("questions/")
    served_team.call("POST", f"questions/{question['id']}/answer/", json={"text": "It does not."})
    phone.locator("a[data-home]").tap()
    expect(phone.locator("#messages")).to_contain_text("It does not.")
    expect(phone.locator("#record")).to_contain_text("$1.75")
    assert (step(phone), served_team.every("raters/")[0]["weekly_hours"]) == ("home", 6)


def test_an_appeal_survives_a_reload_and_a_cut_network(served_team, phone):
    study = served_team.open_study()
    rater = study.rater()
    study.call("POST", f"raters/{rater.name}/pause/", json={"reason": "A reason."})
    phone.goto(f"{rater.url}account/")
    phone.get_by_label("If you think that this is wrong").fill("My screen was mirrored.")
    phone.reload()
    phone.context.set_offline(True)
    phone.get_by_role("button", name="Send appeal").tap()
    expect(phone.get_by_role("alert")).to_contain_text(KEPT)
    phone.context.set_offline(False)
    expect(phone.get_by_role("status")).to_contain_text("Your appeal has been sent.")
    assert served_team.every("decisions/")[0]["appeal"]["text"] == "My screen was mirrored."


def test_only_a_reason_that_is_mostly_pasted_from_elsewhere_is_marked(served_team, new_page):
    page = new_page(permissions=["clipboard-read", "clipboard-write"])
    study = served_team.draft(design={"judgments_per_unit": 1})
    study.upload(
        "outputs",
        [
            row | {"output": f"{row['output']} It goes on at some length about the matter."}
            for row in samples.outputs(2)
        ],
    )
    study.call("POST", "open/")
    page.goto(study.rater().url)
    page.keyboard.press("r")

    def mark_after_pasting(text):
        page.locator("[name='overall.rationale']").fill("")
        page.evaluate("text => navigator.clipboard.writeText(text)", text)
        page.keyboard.press("ControlOrMeta+v")
        expect(page.locator("[name='overall.rationale']")).to_have_value(text)
        return page.locator("[name='overall.pasted']").input_value()

    assert mark_after_pasting("It goes on at some length about the matter.") == ""
    assert mark_after_pasting("Response A is more comprehensive and better structured overall.") == "yes"


def test_a_question_with_no_network_leaves_the_task_open_and_a_refused_answer_is_shown(served_team, new_page):
    phone = new_page(expected="Failed to load resource", **PHONE)
    study = served_team.open_study(criteria=[{"key": "overall", "rationale": "required"}])
    rater = study.rater()
    phone.goto(rater.url)
    phone.context.set_offline(True)
    phone.get_by_text("Ask the organizers a question").tap()
    phone.get_by_label("What is unclear").fill("Does tone count?")
    phone.get_by_role("button", name="Ask").tap()
    expect(phone.get_by_role("alert")).to_contain_text(KEPT)
    phone.get_by_label("Tie").tap()
    phone.get_by_role("button", name="Send").tap()
    expect(phone.locator("#next")).to_have_attribute("inert", "")
    phone = reopened_online(phone, f"{rater.url}home/")
    expect(phone.get_by_text("One of your answers needs attention.")).to_be_visible()
    expect(phone.get_by_label("Tie")).to_be_checked()
    assert ([row["text"] for row in served_team.every("questions/")], study.judgments()) == (["Does tone count?"], [])
