"""The reason and the quote take no room until they are wanted."""


def fields_in_sight(page):
    boxes = page.html.select(".reason > textarea, .reason > details[open] textarea")
    return [box["name"] for box in boxes]


def first_task(team, rationale):
    study = team.open_study(criteria=[{"key": "overall", "rationale": rationale}])
    return study.rater().look()


def test_a_required_reason_is_shown_and_its_quote_folded(team):
    page = first_task(team, "required")
    assert fields_in_sight(page) == ["overall.rationale"]
    assert page.html.select_one(".reason details [name='overall.quote']")


def test_an_optional_reason_is_folded_until_it_comes_back_with_text(team):
    page = first_task(team, "optional")
    assert fields_in_sight(page) == []
    for typed in ({"overall.rationale": "Clearer."}, {"overall": "first", "overall.quote": "Not on the page."}):
        refused = page.send(**typed)
        assert (refused.status, fields_in_sight(refused)) == (400, ["overall.rationale", "overall.quote"])
