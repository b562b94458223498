"""Signs that raters are not who they seem. All raters here are simulated."""

import random
from datetime import timedelta

import numpy as np
import pytest

from analytics.stats.copying import matching_answers
from studies.models import Participant, Rationale
from tests.support.crowd import NO_BREAKS, case_of
from tests.support.pages import Page, Rater
from tests.support.samples import better_side, worse_side


def right_mostly(seed, share=0.75):
    """The same seed gives the same answer to each case, whatever the order."""
    return lambda page: (better_side if random.Random(f"{seed} {case_of(page)}").random() < share else worse_side)(page)


def flagged(study, kind):
    return {alert["rater"] for alert in study.alerts(kind)}


def test_two_who_copy_are_flagged_and_nothing_acts(team):
    study = team.open_study(cases=50, per_unit=5, pay={"per_task": "0.10"}, **NO_BREAKS)
    raters = study.raters(5)
    for rater, seed in zip(raters, (1, 1, 2, 3, 4), strict=True):
        rater.work(right_mostly(seed))
    alerts = study.alerts("duplicate")
    assert {alert["rater"] for alert in alerts} == {raters[0].name, raters[1].name}
    assert all("on 50 of 50 items" in alert["message"] and alert["action"] == "flag" for alert in alerts)
    team.call("POST", f"alerts/{alerts[0]['id']}/pause/", expect=409, json={"reason": "A reason."})
    assert (team.every("decisions/"), {row["earned"] for row in study.every("raters/")}) == ([], {"5.00"})
    inbox = team.console().visit(f"/o/{team.slug}/inbox/")
    assert "Matching another rater far beyond chance" in inbox.text
    answers, excluding = (link["href"] for link in inbox.html.select("[data-alert=duplicate] footer a")[:2])
    chosen = inbox.visit(answers).html.select_one("[name=rater] [selected]")["value"]
    assert chosen in {raters[0].name, raters[1].name}
    assert inbox.visit(excluding).html.select_one("dialog#exclude")


@pytest.mark.parametrize("shares", [(1, 1, 1, 1), (1, 1, 0.5), (1, 1, 0.7, 0.7, 0.7), (1, 1)])
def test_raters_who_are_simply_always_right_are_not(shares):
    rng = np.random.default_rng(0)
    rater, item = np.indices((len(shares), 60)).reshape(2, -1)
    answer = (rng.random(len(rater)) < np.array(shares)[rater]).astype(np.int64)
    assert matching_answers(rater, item, answer) == []


def test_two_who_keep_sending_the_same_item_together_are_flagged(team, clock):
    study = team.open_study(cases=26, per_unit=3, **NO_BREAKS)
    leader, follower, alone = study.raters(3)
    for _ in range(26):
        for rater, seconds in ((leader, 25), (follower, 2), (alone, 15)):
            clock.shift(timedelta(seconds=seconds))
            rater.answer()
    assert flagged(study, "duplicate") == {leader.name, follower.name}


def test_pasted_and_repeated_reasons_are_flagged_without_being_quoted(team):
    study = team.open_study(cases=8, per_unit=4, **NO_BREAKS)
    paster, repeater, terse, careful = study.raters(4)
    paster.work(lambda page: {"overall": "tie", "overall.rationale": f"On {page.prompt}", "overall.pasted": "yes"})
    repeater.work(lambda page: {"overall": "tie", "overall.rationale": "Both are accurate and helpful."})
    terse.work(lambda page: {"overall": "tie", "overall.rationale": "The same."})
    careful.work(lambda page: {"overall": "tie", "overall.rationale": f"Neither answers {page.prompt} fully."})
    assert (flagged(study, "pasted_reasons"), flagged(study, "repeated_reasons")) == ({paster.name}, {repeater.name})
    assert "helpful" not in str(study.alerts())
    assert (
        "paste one from elsewhere. Your keystrokes are not recorded"
        in Page.open(team.new_session(), study.links(1)[0]).text
    )


def test_pasting_is_not_recorded_for_someone_whose_consent_did_not_say_so(team, rows):
    rater = team.open_study().rater()
    Participant.objects.update(agreed_to_paste_check=False)
    rater.answer(**{"overall.rationale": "A reason.", "overall.pasted": "yes"})
    assert not Rationale.objects.get().pasted


def sign_up(session, url, address):
    return Page.open(session, url).send(email=address)


def link_on(page):
    return page.html.select_one("[data-link]")["href"]


def test_a_second_sign_up_from_one_browser_leads_to_the_first_record(team):
    study, other, browser = team.open_study(), team.open_study(), team.new_session()
    url = study.call("POST", "sign-up/open/")["url"]
    first, second = (sign_up(browser, url, f"simulated{number}@example.org") for number in (1, 2))
    assert (link_on(first), "signed up before" in first.text, "signed up before" in second.text) == (
        link_on(second),
        False,
        True,
    )
    sign_up(browser, other.call("POST", "sign-up/open/")["url"], "simulated3@example.org")
    [rater] = team.every("raters/")
    assert (rater["email"], len(other.every("raters/"))) == ("simulated1@example.org", 1)
    study.call("POST", f"raters/{rater['rater']}/reissue/")
    assert sign_up(browser, url, "simulated4@example.org").status == 409
    assert link_on(sign_up(team.new_session(), url, "simulated5@example.org")) != link_on(first)


def test_with_mail_one_browser_gets_one_working_link_and_can_mend_a_mistyped_address(team, mailbox):
    study, browser = team.open_study(), team.new_session()
    url = study.call("POST", "sign-up/open/")["url"]
    for address in ("simulatde@example.org", "simulated@example.org"):
        sign_up(browser, url, address), team.run_jobs()
    assert Page.open(browser, mailbox.link_for("simulatde@example.org")).status == 404
    Rater(browser, mailbox.link_for("simulated@example.org")).consent()
    sign_up(browser, url, "another@example.org"), team.run_jobs()
    assert [letter["To"] for letter in mailbox][1:] == ["simulated@example.org"] * 2


@pytest.mark.parametrize(
    ("invited_choose", "code", "sentence"),
    [
        (better_side, "unverified_raters", "The verdict holds without them."),
        (lambda page: "tie", "rests_on_unverified", "The verdict does not hold without them."),
        (None, "rests_on_unverified", "No answer is left without them."),
    ],
)
def test_the_results_say_how_many_were_unverified_and_whether_the_verdict_needs_them(
    team, invited_choose, code, sentence
):
    study = team.open_study(
        cases=24, per_unit=9 if invited_choose else 6, analysis={"generalize_to": ["cases"]}, **NO_BREAKS
    )
    url = study.call("POST", "sign-up/open/")["url"]
    for number in range(6):
        browser = team.new_session()
        Rater(browser, link_on(sign_up(browser, url, f"simulated{number}@example.org"))).work()
    for rater in study.raters(3) if invited_choose else ():
        rater.work(invited_choose)
    assert study.results()["criteria"]["overall"]["sensitivity"][0]["ahead"] == "Orion"
    assert (study.results()["study"]["unverified_raters"], study.caveats()[code].endswith(sentence)) == (6, True)
    report = team.console().visit(f"{study.home}report/").text
    assert ("6 of them signed up and are unverified." in report, sentence in report) == (True, True)


def test_a_lead_that_is_claimed_only_for_these_raters_must_hold_without_the_unverified_too(team):
    study = team.open_study(cases=12, per_unit=4, **NO_BREAKS)
    url = study.call("POST", "sign-up/open/")["url"]
    for number in range(3):
        browser = team.new_session()
        Rater(browser, link_on(sign_up(browser, url, f"simulated{number}@example.org"))).work()
    study.rater().work(lambda page: "tie")
    reported = study.results()["criteria"]["overall"]["sensitivity"][0]
    assert (reported["ahead"], reported["ahead_for_these_raters"]) == (None, "Orion")
    assert study.caveats()["rests_on_unverified"].endswith("The verdict does not hold without them.")
