import re

import pytest
from playwright.sync_api import expect

from juryroom import analyze
from tests.support.ratings import votes

NAMES = ["<img src=x onerror=alert(1)>", "a" * 90, "模型甲"]
VOTES = votes(
    *(
        (case, rater, NAMES[case % 3], NAMES[case % 3 - 1], ["left", "tie"][case * rater % 2])
        for case in range(30)
        for rater in range(3)
    )
)
LABELS = [
    {"case": vote["case"], "rater": vote["rater"], "system": vote["left"], "label": vote["rater"] + vote["case"] % 3}
    for vote in VOTES
]


@pytest.mark.parametrize("rows", [VOTES, LABELS], ids=["votes", "labels"])
def test_it_needs_nothing_else_and_fits_a_phone_and_a_sheet_of_paper(new_page, tmp_path, rows):
    (file := tmp_path / "report.html").write_text(analyze(rows).report(), "utf-8")
    page, fetched = new_page(viewport={"width": 360, "height": 740}), []
    page.on("request", lambda request: fetched.append(request.url))
    page.goto(file.as_uri())
    assert fetched == [file.as_uri()]
    assert set(page.locator(".chart-row strong").all_text_contents()) == set(NAMES)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.set_viewport_size({"width": 670, "height": 1000})
    page.emulate_media(media="print")
    assert page.evaluate("document.documentElement.scrollWidth") == 670


def printed_pages(page):
    return len(re.findall(rb"/Type\s*/Page\b", page.pdf(format="A6")))


def test_a_link_opens_its_section_and_all_of_them_print_with_no_script(new_page, tmp_path):
    (file := tmp_path / "report.html").write_text(analyze(VOTES).report(), "utf-8")
    page = new_page(java_script_enabled=False)
    page.goto(f"{file.as_uri()}#disputed")
    expect(page.locator("#disputed table")).to_be_visible()
    expect(page.locator("#methods")).to_be_hidden()
    folded = printed_pages(page)
    for summary in page.locator(".fold > summary:not([data-key=disputed])").all():
        summary.click()
    expect(page.locator("#methods")).to_be_visible()
    assert printed_pages(page) == folded > 3
