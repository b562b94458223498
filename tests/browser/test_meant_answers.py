"""What a rater meant is what is stored, whatever their keys or fingers did on the way."""

import pytest
from playwright.sync_api import expect

from tests.browser.keyboard import reach
from tests.support import samples
from tests.support.studies import CATEGORY, CHECKLIST, OUTCOME, RANKING, SCALE, disputed_study

PHONE = {"viewport": {"width": 390, "height": 500}, "has_touch": True, "is_mobile": True}
SHORT_WINDOW = {"viewport": {"width": 1280, "height": 300}}
CHECKED = "[...document.querySelectorAll('#next :checked:not([value=answer])')].map(radio => radio.value)"
TWELVE_OPTIONS = CATEGORY | {"options": list("abcdefghijkl")}


def scale(*values, key="overall"):
    return SCALE | {"key": key, "levels": {value: f"Level {value}" for value in values}}


@pytest.fixture
def task(served_team, new_page):
    """Opens a study with these criteria, and returns it with a page that shows its first task."""

    def open_task(*criteria, **options):
        systems = samples.QUALITY if RANKING in criteria else ("Orion", "Lyra")
        study = served_team.open_study(systems=systems, criteria=list(criteria) or [{"key": "overall"}])
        page = new_page(**options)
        page.goto(study.rater().url)
        return study, page

    return open_task


def send(study, page):
    with page.expect_navigation():
        page.keyboard.press("Enter")
    return study.judgments()[-1]["labels"]


def start_over(page):
    page.evaluate("localStorage.clear()")
    page.reload()


def press_on_layout(page, key, code, **more):
    """Playwright's own keyboard is US English."""
    devtools = page.context.new_cdp_session(page)
    for kind in ("keyDown", "keyUp"):
        devtools.send("Input.dispatchKeyEvent", {"type": kind, "key": key, "code": code, **more})


def swipe(page, x, y, distance, hold_ms=0):
    devtools = page.context.new_cdp_session(page)
    devtools.send("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": [{"x": x, "y": y}]})
    page.clock.run_for(hold_ms)
    for step in range(1, 11):
        points = [{"x": x, "y": y + distance * step / 10}]
        devtools.send("Input.dispatchTouchEvent", {"type": "touchMove", "touchPoints": points})
    devtools.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def stop_the_clock(page):
    page.clock.install(time=0)
    page.clock.pause_at(60_000)
    page.reload()


@pytest.mark.parametrize(
    ("criterion", "keys"),
    [({"key": "overall"}, "1"), (SCALE, "2"), (CATEGORY, "1"), (RANKING, "213"), (CHECKLIST, "yyn")],
)
def test_arrows_scroll_after_a_shortcut_or_a_click(task, criterion, keys):
    _, page = task(criterion, **SHORT_WINDOW)
    page.keyboard.type(keys)
    for choose in (lambda: None, page.locator(".group input").first.click, lambda: page.keyboard.type("kj")):
        choose()
        chosen = page.evaluate(CHECKED)
        page.evaluate("scrollTo(0, 0)")
        for key in ("ArrowDown", "ArrowRight", "Shift+ArrowDown", "ArrowLeft", "ArrowUp", "ArrowDown", "Space"):
            page.keyboard.press(key)
            assert page.evaluate(CHECKED) == chosen != []
        page.wait_for_function("() => scrollY > 0")


def test_reading_on_after_being_asked_for_an_answer_gives_none(task):
    _, page = task()
    page.keyboard.press("Enter")
    page.keyboard.press("ArrowDown")
    assert page.evaluate(CHECKED) == []


def test_arrows_choose_for_someone_who_tabs_to_the_answers(task):
    study, page = task()
    page.keyboard.press("1")
    expect(page.get_by_role("radio", name="A is better")).to_be_focused()
    for key in ("Tab", "Shift+Tab", "ArrowDown", "ArrowDown"):
        page.keyboard.press(key)
    assert send(study, page) == {"overall": "tie"}


def test_an_adjudicator_reads_on_too(served_team, new_page):
    study, page = disputed_study(served_team, cases=1), new_page()
    page.goto(served_team.sign_in_url)
    page.wait_for_url("**/o/*/")
    page.goto(served_team.url + study.home + "review/")
    page.get_by_role("link", name="Resolve disputes").first.click()
    page.wait_for_load_state()
    press_on_layout(page, "&", "Digit1")
    page.keyboard.press("ArrowDown")
    assert page.evaluate(CHECKED) == ["first", ""]


@pytest.mark.parametrize(
    ("criterion", "chosen_by_keys"),
    [
        (
            scale(*range(11)),
            {"1": "1", "0": "0", "73": "3", "11": None, "100": None, "4,5": None, "-2": None, "10": "10"},
        ),
        (scale(*range(1, 11)), {"0": None, "7.5": None, "10": "10"}),
        (scale(*range(-2, 3)), {"2": "2", "+1": "1", "-3": None, "1-1": "-1", "-2": "-2"}),
        (scale(0, 25, 50, 100), {"502": None, "0": "0", "10": None, "100": "100"}),
        (TWELVE_OPTIONS, {"1": "a", "2": "b", "13": None, "2u": "unknown", "12": "l"}),
        (CATEGORY | {"options": ["0", "1", "2", "more"]}, {"4": None, "1": "1"}),
    ],
)
def test_a_number_is_read_whole_or_refused(task, criterion, chosen_by_keys):
    study, page = task(criterion)
    stop_the_clock(page)
    for keys, chosen in chosen_by_keys.items():
        start_over(page)
        page.keyboard.type(keys)
        assert page.evaluate(CHECKED) == ([chosen] if chosen else []), keys
    assert str(send(study, page)["overall"]) == chosen


def test_a_refused_number_is_named_and_a_pause_starts_a_new_one(task):
    _, page = task(TWELVE_OPTIONS)
    stop_the_clock(page)
    page.keyboard.type("13")
    expect(page.get_by_role("alert")).to_have_text("13 is not one of the answers.")
    for key in "12":
        page.clock.run_for(2000)
        page.keyboard.press(key)
    assert page.evaluate(CHECKED) == ["b"]
    expect(page.get_by_role("alert")).to_have_count(0)


def test_numbers_go_to_their_own_questions(task):
    _, page = task(*(scale(*range(11), key=key) for key in ("overall", "tone", "depth")))
    stop_the_clock(page)
    for keys, chosen in {"10107": "10 10 7", "1510": "1 5 10", "1 01": "1 0 1", "1j03": "1 0 3", "34,5": "3"}.items():
        start_over(page)
        page.keyboard.type(keys)
        assert page.evaluate(CHECKED) == chosen.split(), keys
    start_over(page)
    page.keyboard.press("1")
    page.clock.run_for(2000)
    page.keyboard.press("0")
    assert page.evaluate(CHECKED) == ["1", "0"]


def test_a_held_key_answers_one_question(task):
    _, page = task({"key": "overall"}, {"key": "tone"})
    for _ in range(3):
        page.keyboard.down("1")
    assert page.evaluate(CHECKED) == ["first"]


def test_shortcuts_work_on_any_layout(task):
    _, page = task(scale(*range(1, 8)))
    presses = [
        ("U", "KeyU", "unknown"),  # Caps Lock
        ("é", "Digit2", "2"),  # AZERTY
        ("-", "Digit6", "6"),
        ("в", "KeyD", "not_applicable"),  # Russian
        ("٣", "Digit3", "3"),  # Arabic
        ("ء", "KeyX", "abstain"),
        ("Process", "Digit4", "4"),  # An input method
        ("u", "KeyF", "unknown"),  # Dvorak goes by the letter, not by its place.
        ("g", "KeyU", "unknown"),
        ("５", "", "5"),
        ("1", "Numpad1", "1"),
        ("ArrowDown", "Numpad2", "1"),  # With Num Lock off, the pad scrolls.
    ]
    for key, code, chosen in presses:
        press_on_layout(page, key, code)
        assert page.evaluate(CHECKED) == [chosen], key
    press_on_layout(page, "К", "KeyR")
    expect(page.get_by_label("Your reason")).to_be_focused()


def test_the_minus_key_of_azerty_is_a_minus_where_levels_are_negative(task):
    study, page = task(scale(*range(-2, 7)))
    press_on_layout(page, "-", "Digit6")
    press_on_layout(page, "é", "Digit2")
    assert send(study, page) == {"overall": -2}


def test_the_enter_that_ends_an_input_methods_word_sends_nothing(task):
    _, page = task(OUTCOME)
    page.keyboard.type("y4")
    press_on_layout(page, "Enter", "Enter", windowsVirtualKeyCode=229)
    expect(page.locator("[name='overall.minutes']")).to_be_focused()


@pytest.mark.parametrize("javascript", [True, False])
def test_a_decimal_comma_is_kept(task, javascript):
    study, page = task(OUTCOME, java_script_enabled=javascript)
    for name in ("completed", "escalated"):
        page.locator(f"[name='overall.{name}'][value=yes]").check()
    for name, keys in (("minutes", "4,5"), ("corrections", "2")):
        page.locator(f"[name='overall.{name}']").press_sequentially(keys)
        page.keyboard.press("ArrowDown")
    assert send(study, page)["overall"] == {"completed": True, "minutes": 4.5, "corrections": 2, "escalated": True}


def test_a_number_typed_again_replaces_the_first(task):
    _, page = task(OUTCOME)
    page.keyboard.type("y4\n2\nk3")
    expect(page.locator("[name='overall.corrections']")).to_have_value("3")


def test_a_finger_scrolls_from_a_rankings_row_and_drags_only_by_holding_its_grip(task):
    _, page = task(RANKING, **PHONE)
    stop_the_clock(page)
    expect(page.get_by_text("hold its dots")).to_be_visible()
    row = page.locator(".handle").first
    for from_left, hold_ms in ((150, 0), (150, 1000), (8, 0)):
        row.evaluate("row => row.scrollIntoView({block: 'center'})")
        box, before = row.bounding_box(), page.evaluate("scrollY")
        swipe(page, box["x"] + from_left, box["y"] + 10, 200, hold_ms)
        assert page.evaluate(CHECKED) == []
        assert page.evaluate("scrollY") < before
        page.reload()  # Ends the scroll's momentum.
    row.evaluate("row => row.scrollIntoView({block: 'start'})")
    box = row.bounding_box()
    swipe(page, box["x"] + 8, box["y"] + 10, 350, hold_ms=1000)
    expect(page.locator("[name='overall.rank.a']:checked")).to_have_value("3")


@pytest.mark.parametrize("javascript", [True, False])
def test_leaving_asks_first_and_keeps_the_draft(task, javascript):
    _, page = task(java_script_enabled=javascript)
    page.get_by_label("Tie").check()
    page.get_by_text("Add a reason").click()
    page.get_by_label("Your reason").fill("Half written")
    page.get_by_text("Skip this item, report it, or leave").click()
    page.get_by_text("Leave the study", exact=True).click()
    expect(page.get_by_label("Your reason")).to_have_value("Half written")
    reach(page, "Yes, leave")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Rejoin the study").click()
    expect(page.get_by_label("Your reason")).to_have_value("Half written" if javascript else "")


def test_no_draft_stays_behind_after_the_last_task(served_team, new_page):
    study, page = served_team.open_study(1), new_page()
    page.goto(study.rater().url)
    page.keyboard.press("1")
    send(study, page)
    assert page.evaluate("localStorage.length") == 0


@pytest.mark.parametrize("questions", [1, 2])
def test_a_number_past_a_short_scale_leaves_no_piece_chosen(task, questions):
    _, page = task(*[scale(1, 2, 3, 4, 5, key=key) for key in ("overall", "tone")[:questions]])
    stop_the_clock(page)
    for number in ("10", "36"):
        page.keyboard.type(number)
        assert page.evaluate(CHECKED) == []
        expect(page.locator(".refused-number")).to_contain_text(number)
        page.clock.run_for(2000)


def test_backspace_corrects_the_last_number(task):
    _, page = task(scale(*range(11)), TWELVE_OPTIONS | {"key": "topic"})
    stop_the_clock(page)
    for before, after, chosen in [("7", "", []), ("7", "8", ["8"]), ("10", "", ["1"]), ("712", "1", ["7", "k"])]:
        start_over(page)
        page.keyboard.type(before)
        page.clock.run_for(2000)
        page.keyboard.press("Backspace")
        page.keyboard.type(after)
        assert page.evaluate(CHECKED) == chosen


def test_a_second_tab_is_told_once(task):
    study, page = task()
    second_tab = page.context.new_page()
    second_tab.goto(page.url)
    for tab, key in ((page, "1"), (second_tab, "2")):
        tab.keyboard.press(key)
        assert send(study, tab) == {"overall": "first"}
    notice = second_tab.get_by_text("Your first answer stands")
    expect(notice).to_be_visible()
    second_tab.reload()
    expect(notice).to_have_count(0)
