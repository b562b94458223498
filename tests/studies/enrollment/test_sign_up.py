"""The public page."""

from datetime import timedelta

import pytest

from tests.support import samples
from tests.support.pages import Page, Rater
from tests.tenancy.test_isolation import snapshot

ROLE = {"key": "role", "question": "Your work?", "options": ["Nurse", "Doctor", "Other"], "accept": ["Nurse", "Doctor"]}
QUOTAS = {"screening": [ROLE], "group_by": "role", "quotas": {"Nurse": 1}}


def public(study):
    return study.call("POST", "sign-up/open/")["url"]


def apply(study, who, role=None, **more):
    page = Page.open(study.team.new_session(), public(study))
    answers = {"screening.role": role} if role else {}
    return page.send(email=f"{who}@example.org", **answers, **more) if page.html.form else page


def rater_from(page):
    return Rater(page.session, page.html.select_one("[data-link]")["href"])


def test_open_sign_up(team):
    """Someone who joins study S can neither edit, delete nor export it, nor open study T."""
    s, t = team.open_study(title="zebra"), team.draft(title="zebra")
    t.upload("outputs", samples.outputs(1))
    rater = rater_from(apply(s, "ana")).consent()
    rater.answer()
    before, secret = snapshot(team.id), rater.url.split("/")[-2]
    by_page = [
        ("POST", f"{s.home}protocol/amend/"),
        ("POST", f"{s.home}delete/"),
        ("GET", f"{s.home}downloads/judgments.csv"),
    ]
    by_page += [("GET", t.home), ("POST", f"{t.home}open/")]
    for method, path in by_page:
        answer = rater.session.request(method, team.url + path, allow_redirects=False)
        assert answer.status_code == 403 or answer.headers["Location"].startswith("/accounts/login/")
    by_api = [
        ("PATCH", f"{s.id}/"),
        ("DELETE", f"{s.id}/"),
        ("GET", f"{s.id}/downloads/judgments.csv"),
        ("GET", f"{t.id}/"),
    ]
    for method, path in [*by_api, ("POST", f"{t.id}/open/")]:
        for headers in ({}, {"Authorization": f"Bearer {secret}"}):
            assert (
                rater.session.request(method, f"{team.url}/api/v1/studies/{path}", headers=headers).status_code == 401
            )
    assert snapshot(team.id) == before


def test_the_page_states_the_offer_and_names_no_system(team):
    study = team.open_study(pay={"per_task": "2.50"}, content_warning="Some replies describe injuries.")
    page = Page.open(team.new_session(), public(study))
    assert ["$2.50" in page.text, "injuries" in page.text, "Orion" in page.response.text] == [True, True, False]
    assert team.every("raters/") == []


def test_screening_turns_away_for_good_and_keeps_nothing(team):
    study = team.open_study(recruit=QUOTAS)
    assert apply(study, "ana").status == 400
    assert ["other people" in apply(study, "ana", role).text for role in ("Other", "Nurse")] == [True, True]
    assert "ana@" not in str(snapshot(team.id))


def test_a_quota_holds_for_its_group_only_and_the_group_reaches_the_judgments(team):
    study = team.open_study(recruit=QUOTAS)
    rater_from(apply(study, "ana", "Nurse")).consent().answer()
    assert [apply(study, who, role).status for who, role in (("bo", "Nurse"), ("cy", "Doctor"))] == [409, 200]
    assert (study.progress()["places_taken"], study.judgments()[0]["group"]) == ({"nurse": 1, "doctor": 1}, "nurse")
    assert len(team.every("raters/")) == 2


@pytest.mark.parametrize("how", ["leaves", "declines", "idles", "fails", "is revoked"])
def test_a_dropout_gives_their_place_back(team, clock, how):
    study = team.open_study(recruit={"places": 1}, gold=samples.gold(exam=1), exam={"items": 1, "attempts": 1})
    first = rater_from(apply(study, "ana"))
    assert "taken" in apply(study, "bo").text
    if how == "declines":
        first.look().send("form:has([name=_decline])")
    elif how == "leaves":
        first.consent().look().send("form:has([name=_leave])")
    elif how == "idles":
        first.consent().answer()
        clock.shift(timedelta(hours=25))
    elif how == "fails":
        first.consent().answer("tie")
    else:
        study.call("POST", f"raters/{study.every('raters/')[0]['rater']}/revoke/")
    assert rater_from(apply(study, "bo")).consent().look().step == "exam"
    if how == "leaves":
        first.look().send()
    assert first.work()[-1].step in ("done", "stopped")
    assert study.judgments("work") == []


def test_one_who_finished_keeps_their_place(team, clock):
    study = team.open_study(per_unit=2, recruit={"places": 1})
    rater_from(apply(study, "ana")).work()
    clock.shift(timedelta(days=9))
    assert "taken" in apply(study, "bo").text


def test_approval(team):
    study = team.open_study(recruit=QUOTAS | {"approval": True})
    ana, bo = (rater_from(apply(study, who, "Nurse")) for who in ("ana", "bo"))
    assert (ana.look().send(_consent=1).step, team.call("GET", "inbox/")["sign_ups"]) == ("wait", 2)
    inbox = team.console().visit("/o/acme/inbox/")
    assert "Your work? Nurse" in inbox.text
    inbox.send("form[action$='approve/']")
    second = study.every("raters/")[1]["rater"]
    study.call("POST", f"raters/{second}/approve/", expect=409)
    study.call("POST", f"raters/{second}/decline/")
    assert (ana.look().step, bo.look().step, team.call("GET", "inbox/")["sign_ups"]) == ("consent", "stopped", 0)


def test_a_form_that_is_sent_twice_gives_the_same_link(team):
    page = Page.open(team.new_session(), public(team.open_study()))
    assert len({rater_from(page.send(email="ana@example.org")).url for _ in range(2)}) == 1


def test_typing_anothers_address_gives_no_way_into_their_record(team):
    first, second = team.open_study(), team.open_study()
    made = first.call("POST", "invitations/", json={"names": ["ana@example.org"]})
    for study in (first, second):
        refused = apply(study, "ana")
        assert (refused.status, "/r/" in refused.response.text) == (400, False)
    apply(second, "ana", earlier_link=made["urls"][0])
    assert [one["rater"] for one in second.every("raters/")] == made["raters"]
    # Nor does claiming an address first lead to its owner's later work.
    apply(first, "kim")
    second.call("POST", "invitations/", json={"names": ["kim@example.org"]})
    assert len({one["rater"] for one in team.every("raters/?q=kim")}) == 2


def test_with_a_mail_server_the_link_goes_only_to_the_address(team, mailbox):
    study = team.open_study()
    known = team.open_study().call("POST", "invitations/", json={"names": ["ana@example.org"], "send": False})
    form = Page.open(team.new_session(), public(study))
    pages = [form.send(email="ana@example.org"), form.send(email="ana@example.org", earlier_link="/r/none/")]
    assert not any(study.every("raters/")[0]["url"] in page.response.text for page in pages)
    team.run_jobs()
    assert Page.open(form.session, mailbox.link_for("ana@example.org")).step == "consent"
    assert [one["rater"] for one in study.every("raters/")] == known["raters"]


def test_a_closed_page_is_gone(team):
    study = team.open_study()
    url = public(study)
    study.call("POST", "sign-up/close/")
    assert (Page.open(team.new_session(), url).status, public(study) != url) == (404, True)


def test_a_full_quota_is_no_invitation_to_answer_otherwise(team):
    study = team.open_study(recruit=QUOTAS)
    first = rater_from(apply(study, "ana", "Nurse")).consent()
    assert ["are taken" in apply(study, "ben", role).text for role in ("Nurse", "Doctor")] == [True, True]
    assert len(team.every("raters/")) == 1
    first.look().send("form:has([name=_leave])")
    assert rater_from(apply(study, "ben", "Nurse")).look().step == "consent"


def test_erasure_is_no_way_to_take_part_twice(team):
    study = team.open_study(per_unit=2)
    (rater := rater_from(apply(study, "ana")).consent()).answer()
    rater.account().send("form:has([name=erase])", erase="yes")
    assert "looking for other people" in apply(study, "ana").text
    again = study.call("POST", "invitations/", json={"names": ["ana@example.org"]}, expect=409)
    assert "took part in this study" in again["detail"]
    assert rater_from(apply(team.open_study(), "ana")).look().step == "consent"
