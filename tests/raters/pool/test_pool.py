"""One pool across studies, the ways to invite, and what a study may require."""

import pytest

from tests.support import samples
from tests.support.pages import Page, Rater

ANA = "ana@example.org"


def invite(study, *names, **more):
    return study.call("POST", "invitations/", json={"names": names, **more})


def test_an_address_is_the_same_rater_in_every_study_and_a_bare_name_is_not(team):
    first, second = team.open_study(), team.open_study()
    here, there = invite(first, f"Ana <{ANA}>", "Kim"), invite(second, "ANA@Example.org", "Kim")
    assert (here["raters"][0] == there["raters"][0], here["raters"][1] == there["raters"][1]) == (True, False)
    assert here["raters"][1] in there["notes"][0]
    assert not set(here["urls"]) & set(there["urls"])
    assert invite(first, ANA, "kim")["urls"] == here["urls"]
    assert second.call("POST", "invitations/", json={"raters": here["raters"][1:]})["raters"] == here["raters"][1:]


@pytest.mark.parametrize(
    "typed",
    [
        f"Ana Ruiz <{ANA}>\nkim@example.org",
        f'"Ana Ruiz" <{ANA}>, kim@example.org',
        f"Ana Ruiz\t{ANA}\r\n\r\n  KIM@example.org ;",
        f"{ANA}, Ana Ruiz\nkim@example.org\n{ANA}",
    ],
)
def test_a_list_may_be_typed_in_any_usual_way(team, typed):
    study = team.open_study()
    team.console().visit(f"{study.home}raters/").send("#invitation", names=typed)
    assert [(one["name"], one["email"]) for one in study.every("raters/")] == [
        ("Ana Ruiz", ANA),
        ("", "kim@example.org"),
    ]


def test_a_list_may_be_a_file(team):
    study = team.open_study()
    text = "Our raters\n\nFirst Name;Surname;E-Mail;Group;Languages;PayPal\n"
    text += f"Ana;Ruiz;{ANA};Nurses;German, es;p@example.org\n"
    study.call("POST", "invitations/", files={"file": ("people.csv", text)})
    [rater] = team.every("raters/")
    assert [rater[key] for key in ("name", "email", "languages", "paypal")] == [
        "Ana Ruiz",
        ANA,
        ["de", "es"],
        "p@example.org",
    ]
    assert study.every("raters/")[0]["group"] == "nurses"


def test_a_bad_address_is_named_by_its_line_and_nobody_is_invited(team):
    study = team.open_study()
    refusal = study.call("POST", "invitations/", files={"file": ("a.csv", f"email\n{ANA}\nkim@example\n")}, expect=400)
    assert refusal["detail"] == "Line 3: “kim@example” is not an e-mail address."
    assert team.every("raters/") == []


def test_with_a_mail_server_each_gets_their_own_link_once(team, mailbox):
    study = team.open_study()
    made = invite(study, f"Bcc: x <{ANA}>", "nobody@example.org", "Kim")
    team.run_jobs()
    assert (made["mailed"], [one["mail"] for one in study.every("raters/")]) == (2, ["sent", "failed", ""])
    [letter] = mailbox
    assert (mailbox.link_for(ANA), letter["From"]) == (made["urls"][0], "studies@acme.example")
    assert "Orion" not in str(letter)
    assert invite(study, ANA)["mailed"] == invite(study, "new@example.org", send=False)["mailed"] == 0


def test_a_mail_server_that_is_down_loses_no_link(team, mailbox, settings):
    study, settings.EMAIL_PORT = team.open_study(), 1
    invite(study, ANA)
    team.run_jobs()
    assert "e-mail failed" in team.console().visit(f"{study.home}raters/").text
    settings.EMAIL_PORT = mailbox.port
    [url] = invite(study, ANA)["urls"]
    team.run_jobs()
    assert mailbox.link_for(ANA) == url


def test_a_revoked_link_is_dead_and_a_reissued_one_leads_back(team):
    study = team.open_study(cases=2)
    rater = study.rater()
    rater.answer()
    held = rater.look()
    study.call("POST", f"raters/{rater.name}/revoke/")
    assert (held.send(overall="first").status, rater.look().visit("account/").status) == (404, 404)
    assert (study.progress()["leased"], study.every("raters/")[0]["url"]) == (0, None)
    anew = Rater(team.new_session(), study.call("POST", f"raters/{rater.name}/reissue/")["url"])
    assert (anew.look().fields(), rater.look().status) == (held.fields(), 404)


def test_a_credential_counts_once_a_manager_has_verified_it(team):
    study = team.open_study(recruit={"credentials": ["Registered Nurse"]})
    made = invite(study, ANA)
    rater, [name] = Rater(team.new_session(), made["urls"][0]), made["raters"]
    assert "the verified credential “registered nurse”" in rater.look().text
    assert Page(rater.session, rater.session.post(rater.url, data={"_consent": 1})).step == "stopped"
    assert study.every("raters/")[0]["lacks"]
    team.console().visit(f"/o/acme/raters/{name}/").send("form[action$='verify/']", name="registered  NURSE")
    assert rater.consent().look().step == "task"
    assert team.call("GET", f"raters/{name}/")["credentials"][0]["verified_by"] == "owner@acme.example"


def test_a_language_is_asked_only_of_those_with_none_on_record(team):
    study = team.open_study(recruit={"languages": "German"})
    made = invite(study, "Ana", "Kim")
    team.call("POST", f"raters/{made['raters'][0]}/edit/", json={"languages": ["fr"]})
    french, unknown = (Page.open(team.new_session(), url) for url in made["urls"])
    assert (french.step, unknown.send().status, unknown.send(_languages="de").step) == ("stopped", 400, "task")
    assert [one["rater"] for one in team.every("raters/?q=German")] == made["raters"][1:]


@pytest.mark.parametrize("needs", [{"min_tasks": 20}, {"min_accuracy": 0.9}, "qualification"])
def test_a_study_can_require_a_track_record(team, needs):
    earlier = team.open_study(
        cases=12,
        per_unit=2,
        gold=samples.gold(exam=1, hidden=10),
        exam={"items": 1, "attempts": 1},
        checks={"hidden_gold": 0.5},
    )
    good, bad = earlier.raters(2)
    good.work(), bad.work(samples.worse_side)
    study = team.open_study(
        instructions="Other.", recruit={"qualified_in": [earlier.id]} if needs == "qualification" else needs
    )
    assert [study.invite(one).look().step for one in (good, bad)] == ["consent", "stopped"]


def test_a_required_study_must_be_ones_own(team, new_team):
    theirs = new_team("other").open_study(gold=samples.gold(exam=1), exam={"items": 1})
    study = team.draft(recruit={"qualified_in": [theirs.id]})
    study.upload("outputs", samples.outputs(1))
    assert "recruit.qualified_in" in study.call("POST", "open/", expect=409)["detail"]


def test_a_raters_page_has_their_qualifications_quality_hours_and_pay(team, clock):
    study = team.open_study(gold=samples.gold(exam=2), exam={"items": 2}, pay={"per_task": "0.50"})
    rater = study.rater()
    rater.work(samples.taking(clock, 30))
    study.results()
    text = team.console().visit(f"/o/acme/raters/{rater.name}/").text
    for fact in (
        "2 of 2",
        "valid",
        "Right in the exam 2 of 2",
        "Active time 3 min 0 s",
        "Earned $3.00",
        "Per hour $60.00",
    ):
        assert fact in text


def test_deleting_a_draft_leaves_the_pool_whole(team):
    running, draft = team.open_study(), team.draft()
    invite(running, ANA), invite(draft, ANA, "Kim", "bo@example.org"), draft.call("POST", "sign-up/open/")
    described, _unnamed = draft.call("POST", "invitations/", json={"count": 2})["raters"]
    team.call("POST", f"raters/{described}/edit/", json={"languages": ["de"]})
    draft.call("DELETE")
    kept = sorted(rater["email"] or rater["name"] or rater["languages"][0] for rater in team.every("raters/"))
    assert kept == ["Kim", ANA, "bo@example.org", "de"]


def test_the_pool_and_the_roster_cost_the_same_queries_for_any_number(team, queries):
    study, page = team.open_study(pay={"per_task": "1"}, recruit={"min_tasks": 0}), team.console()
    paths, counts = ("/o/acme/pool/", f"{study.home}raters/", "/o/acme/payouts/"), []
    for count in (2, 10):
        [rater.answer() for rater in study.raters(count)[:2]]
        counts.append([queries(page.visit, path) for path in paths])
    assert counts[0] == counts[1]


def test_the_fence_round_a_list_is_nobody(team):
    study, listed = team.open_study(), "```csv\nname,email\nSimulated One,one@example.org\n```"
    assert len(study.call("POST", "invitations/", files={"file": ("people.csv", listed)})["urls"]) == 1
    assert len(study.call("POST", "invitations/", json={"names": ["```", "two@example.org", "---"]})["urls"]) == 1
