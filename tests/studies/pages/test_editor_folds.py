"""Which sections of the protocol's editor are folded, and what they say while they are."""


def unfolded(page):
    return [section["id"] for section in page.html.select(".fold[open] > section")]


def test_only_the_essentials_are_open_and_each_other_section_says_what_is_set(team):
    study = team.draft(breaks={"minutes": 7})
    page = team.console().visit(f"{study.home}protocol/edit/")
    assert unfolded(page) == [] and not page.html.select(".fold [name=title], .fold #criteria")
    assert page.html.select_one("[data-key=section-breaks] span").text == "A break lasts: 7 minutes"
    assert all(line.text for line in page.html.select(".fold > summary > span"))


def test_a_section_opens_for_an_error_or_the_focus(team):
    page = team.console().visit(f"{team.draft().home}protocol/edit/")
    assert unfolded(page.send("#protocol-form", **{"exam.pass_mark": "many"})) == ["section-exam"]
    added = page.send("#protocol-form", _command="add analysis.guardrails")
    assert unfolded(added) == ["section-analysis"]
    assert unfolded(added.send("#protocol-form", _command="remove analysis.guardrails.0")) == ["section-analysis"]
