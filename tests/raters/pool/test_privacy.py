from datetime import timedelta

from studies.tasks import sweep_personal_data
from tests.support import samples
from tests.support.pages import Rater
from tests.support.studies import RANKING, in_order
from tests.tenancy.test_isolation import snapshot

AGE = {"key": "age", "question": "Age?", "options": ["Young", "Old"]}


def quillon(study):
    made = study.call("POST", "invitations/", json={"names": ["Quillon Marsh <quillon@example.org>"]})
    return Rater(study.team.new_session(), made["urls"][0], made["raters"][0])


def pay_everyone(team):
    team.call("POST", f"payouts/{team.call('POST', 'payouts/prepare/')['id']}/paid/")


def test_only_managers_see_contact_details_and_no_export_has_them(team):
    study, (viewer, page) = team.open_study(pay={"per_task": "1"}), team.colleague("viewer")
    rater = quillon(study).consent()
    rater.answer(), rater.account().send(paypal="quillon.pay@example.org")
    study.results()
    seen = [
        str(viewer.call("GET", path)) for path in ("raters/", f"raters/{rater.name}/", f"studies/{study.id}/raters/")
    ]
    seen += [
        page.visit(path).response.text
        for path in ("/o/acme/pool/", f"/o/acme/raters/{rater.name}/", f"{study.home}raters/")
    ]
    seen += [
        study.call("GET", f"downloads/{name}").text
        for name in ("judgments.csv", "ledger.csv", "raters.csv", "votes.csv")
    ]
    assert all(rater.name in text and "quillon" not in text.lower() for text in seen)
    assert (viewer.every("raters/?q=quillon"), len(team.every("raters/?q=quillon"))) == ([], 1)
    [
        viewer.call("GET", path, expect=403)
        for path in (f"raters/{rater.name}/data/", "payouts/", "decisions/", "alerts/")
    ]


def test_a_raters_own_data_names_no_system_and_tells_no_check_from_work(team):
    study = team.open_study(
        cases=12, gold=samples.gold(hidden=3), exam={"items": 0}, checks={"hidden_gold": 0.25, "repeats": 0.25}
    )
    rater = quillon(study).consent()
    rater.answer(**{"overall.rationale": "It is fuller."}), rater.work()
    ranked = team.open_study(cases=1, systems=samples.QUALITY, criteria=[RANKING]).invite(rater).consent()
    shown = ranked.work(in_order)[0]
    data = rater.data()
    answers, [ranking] = (one["answers"] for one in data["studies"])
    assert (data["email"], answers[0]["written"]) == ("quillon@example.org", {"overall": ["It is fuller.", ""]})
    assert (len(answers), {one["step"] for one in answers}) == (len(study.judgments()), {"task"})
    assert list(ranking["labels"]["overall"].values()) == list(in_order(shown).values())
    assert [
        word for word in ("Orion", "Lyra", "hidden_gold", "repeat", "output_1", study.id) if word in str(data)
    ] == []


def test_erasure_waits_for_the_pay_and_leaves_the_judgments_usable(team):
    study = team.open_study(pay={"per_task": "1"}, recruit={"demographics": [AGE]})
    rater = quillon(study)
    rater.look().send(**{"_about.age": "Old"})
    rater.answer(**{"overall.rationale": "I, Quillon, say so."}), rater.answer()
    team.call("POST", f"raters/{rater.name}/credentials/verify/", json={"name": "Quillon’s licence"})
    study.call("POST", "exclusions/", json={"judgments": [study.judgments()[1]["id"]], "reason": "Quillon slipped."})
    rater.account().send("form:has([name=appeal])", appeal="Quillon did not.")
    before = study.results()["criteria"]

    rater.account().send("form:has([name=erase])", erase="yes")
    assert (rater.look().step, team.call("GET", "inbox/")["erasures"]) == ("stopped", 1)
    payout = team.call("POST", "payouts/prepare/")
    sweep_personal_data()
    assert "quillon@" in team.call("GET", f"payouts/{payout['id']}/files/payout.csv").text
    team.call("POST", f"payouts/{payout['id']}/paid/")

    assert ("quillon" in str(snapshot(team.id)).lower(), rater.look().status) == (False, 404)
    assert (study.progress()["demographics"]["age"]["Old"], len(study.ledger())) == (0, 2)
    study.amend(claim="So that the results are computed again.")
    assert study.results()["criteria"] == before
    study.call("POST", f"raters/{rater.name}/reissue/", expect=409)


def test_with_nothing_owed_erasure_is_at_once(team):
    rater = quillon(team.open_study()).consent()
    assert "is erased" in rater.account().send("form:has([name=erase])", erase="yes").text


def test_contact_details_go_after_the_promised_time_once_nothing_is_owed(team, clock):
    team.call("POST", "pool/retention/", json={"days": 30})
    rater = quillon(team.open_study(pay={"per_task": "1"})).consent()
    rater.answer()
    team.call("POST", "pool/retention/", json={"days": 900})

    def address_after(days):
        clock.shift(timedelta(days=days))
        sweep_personal_data()
        return team.every("raters/")[0]["email"]

    assert address_after(29) == address_after(2) == "quillon@example.org"
    pay_everyone(team)
    assert (address_after(0), rater.look().step) == ("", "task")


def test_masking_names_leaves_a_reason_readable(team):
    study = team.open_study(pay={"per_task": "1"})
    study.call("POST", "invitations/", json={"names": ["Joe Fast <joe.work@example.org>", "answers@example.org"]})
    (rater := quillon(study).consent()).account().send(paypal="cyrus77@example.net")
    reason = "Answers were too fast, quillon, like joe fast's. Your work waits. We pay Cyrus77@example.net."
    study.call("POST", f"raters/{rater.name}/pause/", json={"reason": reason})
    told = f"Answers were too fast, {rater.name}, like [rater]'s. Your work waits. We pay {rater.name}."
    assert told in rater.look().text
