"""Amending in the console: the form, the review, and the record."""

import pytest

from tests.studies.pages.test_protocol_editor import FORM, errors, press, saved
from tests.support import samples
from tests.support.studies import CATEGORY, CHECKLIST, RANKING, SCALE

REVIEW = "#review-amendment"


def amending(team, study):
    return team.console().visit(f"{study.home}protocol/amend/")


def locked(page):
    return {field["id"] for field in page.html.select(".entry [disabled]")}


def changes(page):
    terms = page.html.select(".change-list dt")
    return {term.text: " ".join(term.find_next("dd").text.split()) for term in terms}


def test_an_untouched_form_changes_nothing_and_shows_what_is_locked(team):
    criteria = [SCALE, CATEGORY | {"key": "b"}, CHECKLIST | {"key": "c"}, RANKING | {"key": "d"}]
    page = amending(team, team.open_study(systems=samples.QUALITY, criteria=criteria))
    unchanged = page.send(FORM).text
    assert "That changes nothing" in unchanged and "Unsaved changes" not in unchanged
    fixed = {"exam.items", "pay", "analysis.sealed", "criteria.0.form", "criteria.0.key", "criteria.0.scale.best"}
    fixed |= {"criteria.0.scale.levels.0.value", "criteria.2.checklist.items.0.weight", "criteria.3.ranking.outputs"}
    free = {"title", "criteria.0.question", "criteria.0.scale.levels.0.anchor", "breaks.minutes", "analysis.ties"}
    assert locked(page) & (fixed | free) == fixed
    commands = {button["value"] for button in page.html.select("[name=_command]")}
    assert not commands & {"add criteria", "remove criteria.1", "up criteria.1", "add criteria.0.scale.levels"}
    assert commands >= {"add criteria.0.anchors", "up criteria.1.category.options.1"}
    assert list(errors(page.send(FORM, **{"exam.items": "7"}))) == ["exam.items"]


def test_interim_checks_lock_the_analysis_and_leave_the_wording_open_to_a_correction(team):
    page = amending(team, team.open_study(12, analysis={"looks": 2}))
    assert locked(page) & {"instructions", "criteria.0.question", "analysis.ties"} == {"analysis.ties"}
    review = page.send(FORM, instructions="Read both replies.")
    assert [choice["value"] for choice in review.html.select("[name=wording]")] == ["correction"]


def test_changes_are_reviewed_in_words_and_recorded_once(team):
    study = team.open_study(pay={"per_task": "0.10"})
    page = amending(team, study)
    assert "Pay can be raised" in errors(page.send(FORM, **{"pay.per_task": "0.05"}))["pay"]
    review = page.send(FORM, **{"pay.per_task": "0.2", "analysis.confidence": "90", "rules.adjudicate": "no_majority"})
    expected = {
        "Confidence": "From 95% to 90%",
        "Send an item to a reviewer": "From Never to If no answer has a majority",
        "Pay per task": "From 0.10 USD to 0.20 USD",
    }
    assert changes(review) == expected
    assert "No judgment is set aside" in review.text and "asked to agree again" in review.text
    assert not review.html.select("[name=wording]")
    assert "Say why" in review.send(REVIEW).html.select_one("#reason-error").text
    assert "characters" in review.send(REVIEW, reason="x" * 20_000).html.select_one("#reason-error").text
    assert study.every("amendments/") == []
    for _click in range(2):
        assert changes(review.send(REVIEW, reason="Too low.")) == expected
    assert [amendment["reason"] for amendment in study.every("amendments/")] == ["Too low."]


@pytest.mark.parametrize("is_answered_meanwhile", [False, True])
def test_setting_judgments_aside_takes_a_choice(team, is_answered_meanwhile):
    study = team.open_study()
    rater = study.rater()
    if not is_answered_meanwhile:
        rater.answer()
    page = press(amending(team, study), "add criteria.0.anchors")
    review = page.send(FORM, **{"criteria.0.anchors.0.example": "Go away.", "criteria.0.anchors.0.label": "worse"})
    assert changes(review) == {"Question 1 › Anchors": "Set to Go away. · worse"}
    if is_answered_meanwhile:
        rater.answer()
    refused = review.send(REVIEW, reason="An example helps.")
    assert "1 judgment leaves the results" in refused.text and "Say what the new wording means" in refused.text
    assert ("set_aside" in refused.text, study.every("amendments/")) == (False, [])
    refused.send(REVIEW, wording="set_aside")
    assert saved(study)["criteria"][0]["anchors"][0]["label"] == "worse"


@pytest.mark.parametrize(("query", "name"), [("", "claim"), ("?as=yaml", "protocol")])
def test_going_back_or_being_overtaken_loses_nothing(team, query, name):
    study = team.open_study()
    page = team.console().visit(f"{study.home}protocol/amend/{query}")
    text = page.fields(FORM)[name].replace("claim: ''", "claim: Mine") or "Mine"
    review = page.send(FORM, **{name: text})
    back = review.send(REVIEW, _command="back", reason="Half written")
    assert back.send(FORM).fields(REVIEW).items() >= {(name, text), ("reason", "Half written")}
    study.amend(decision="Theirs")
    stale = review.send(REVIEW, reason="Mine")
    assert "changed after you opened it" in stale.text
    assert stale.fields(FORM).items() >= {(name, text), ("reason", "Mine")}
    assert (saved(study)["claim"], saved(study)["decision"]) == ("", "Theirs")


def test_each_state_is_led_to_its_own_editor(team):
    console = team.console()
    assert console.visit(f"{team.draft().home}protocol/amend/").response.url.endswith("protocol/edit/")
    assert console.visit(f"{team.open_study().home}protocol/edit/").response.url.endswith("protocol/amend/")


def test_an_amendment_can_go_on_in_yaml_and_its_review_names_units(team):
    study = team.open_study(pay={"per_task": "0.10", "budget": "50.00", "currency": "EUR"})
    page = team.console().visit(f"{study.home}protocol/amend/")
    as_yaml = page.send(FORM, _switch="", **{"breaks.minutes": "1", "pay.budget": "60.00"})
    assert "protocol" in as_yaml.fields(FORM)
    review = as_yaml.send(FORM)
    assert "From 5 minutes to 1 minute " in review.text
    assert "From 50.00 EUR to 60.00 EUR" in review.text
    review.send(REVIEW, reason="Shorter breaks")
    assert saved(study)["breaks"]["minutes"] == 1


def test_a_name_with_a_comma_stays_whole_from_yaml_to_the_form(team):
    study = team.draft()
    page = team.console().visit(f"{study.home}protocol/edit/?as=yaml")
    text = "title: Names\ncriteria: [{key: overall}]\nrecruit: {credentials: ['Acme, Inc.', nurse]}"
    page.send(FORM, _switch="", protocol=text).send(FORM)
    assert sorted(name.lower() for name in saved(study)["recruit"]["credentials"]) == ["acme, inc.", "nurse"]
