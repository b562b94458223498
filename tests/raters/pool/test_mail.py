"""What is mailed to raters, and what the pages say of it, through a real SMTP server."""

import re
from datetime import timedelta

import pytest

from tenancy.models import Job
from tests.studies.enrollment.test_sign_up import QUOTAS, apply, rater_from
from tests.support.pages import Rater
from tests.tenancy.test_isolation import snapshot

ANA = "ana@example.org"


def apply_and_send(study, who, role=None):
    page = apply(study, who, role)
    study.team.run_jobs()
    return page


def mailed_rater(study, mailbox):
    apply_and_send(study, "ana")
    return Rater(study.team.new_session(), mailbox.link_for(ANA)).consent()


def erase(rater, tick="yes"):
    return rater.account().send("form:has([name=erase])", erase=tick)


def test_signing_up_again_sends_the_same_link_again(team, mailbox):
    study = team.open_study()
    first, again = apply_and_send(study, "ana"), apply_and_send(study, "ana")
    [row] = study.every("raters/")
    assert [row["url"] in letter for letter in mailbox.letters_to(ANA)] == [True, True]
    assert first.text == again.text


def test_a_stranger_cannot_flood_an_address(team, mailbox, clock):
    study = team.open_study()
    pages = {apply_and_send(study, "ana").text for _ in range(6)}
    assert (len(mailbox), len(pages)) == (3, 1)
    for number in range(12):
        apply_and_send(study, f"a.na+{number}")
    assert len(mailbox) == 10
    clock.shift(timedelta(days=1))
    apply_and_send(study, "ana")
    assert len(mailbox) == 11


@pytest.mark.parametrize("role", ["Nurse", "Doctor", "Other"])
def test_the_page_is_the_same_whoever_the_address_belongs_to(team, mailbox, role):
    """The nurses' quota is full, doctors are welcome, and others fail the screening."""
    study = team.open_study(per_unit=3, recruit=QUOTAS)
    for who, answer in (("member", "Nurse"), ("refused", "Other"), ("erased", "Doctor"), ("revoked", "Doctor")):
        apply_and_send(study, who, answer)
    erase(Rater(team.new_session(), mailbox.link_for("erased@example.org")).consent())
    study.call("POST", f"raters/{study.every('raters/')[-1]['rater']}/revoke/")
    team.run_jobs()
    for who in ("stranger", "member", "refused", "erased", "revoked"):
        mailbox.clear()
        page = apply_and_send(study, who, role)
        if who == "stranger":
            for_a_stranger = page.status, page.text
        assert (page.status, page.text) == for_a_stranger
        if "Check your e-mail" in page.text:
            [letter] = mailbox.letters_to(f"{who}@example.org")
            assert ("/r/" in letter) == (who == "member" or (who, role) == ("stranger", "Doctor"))
    assert "refused@" not in str(snapshot(team.id))


def test_a_declined_sign_up_is_not_told_that_it_was_approved(team, mailbox):
    study = team.open_study(recruit={"approval": True})
    apply_and_send(study, "ana")
    study.call("POST", f"raters/{study.every('raters/')[0]['rater']}/decline/")
    apply_and_send(study, "ana")
    assert "has no working link" in mailbox.letters_to(ANA)[1]


def test_with_no_mail_server_no_page_speaks_of_a_message(team):
    study = team.open_study()
    rater = rater_from(apply(study, "ana")).consent()
    assert not re.search("by e-mail|your mail", apply(study, "ana").text + erase(rater).text)


def test_erasure_needs_the_tick_and_is_confirmed_on_the_page_and_by_mail(team, mailbox, rows):
    rater = mailed_rater(team.open_study(), mailbox)
    assert (erase(rater, tick="").status, rater.look().step) == (400, "task")
    page = erase(rater)
    assert "is erased" in page.text
    assert "confirmation by e-mail" in page.text
    assert ANA not in str(snapshot(team.id))
    team.run_jobs()
    assert "has erased your name" in mailbox.letters_to(ANA)[1]
    assert Job.objects.get(task="raters.tasks.send_notice").arguments == {}
    assert (rater.look().status, "is erased" in rater.look().text) == (404, True)


def test_an_erasure_that_waits_for_pay_is_confirmed_once_when_it_is_done(team, mailbox):
    rater = mailed_rater(team.open_study(pay={"per_task": "1"}), mailbox)
    rater.answer()
    assert "We will then tell you by e-mail." in erase(rater).text
    team.run_jobs()
    assert len(mailbox) == 1
    team.call("POST", f"payouts/{team.call('POST', 'payouts/prepare/')['id']}/paid/")
    team.call("POST", f"raters/{team.every('ledger/')[0]['rater']}/erase/")
    team.run_jobs()
    assert ["has erased" in letter for letter in mailbox.letters_to(ANA)] == [False, True]


def test_a_full_mailbox_is_tried_again_and_holds_up_nobody(team, mailbox, clock):
    study, mailbox.full = team.open_study(), {ANA}
    study.call("POST", "invitations/", json={"names": [ANA, "nobody@example.org", "bo@example.org"]})
    team.run_jobs()
    assert [row["mail"] for row in study.every("raters/")] == ["failed", "failed", "sent"]
    mailbox.full = set()
    clock.shift(timedelta(minutes=1))
    team.run_jobs()
    assert [letter["To"] for letter in mailbox] == ["bo@example.org", ANA]
    assert [row["mail"] for row in study.every("raters/")] == ["sent", "failed", "sent"]


def test_after_three_days_of_trying_the_address_is_dropped(team, mailbox, clock, rows):
    erase(mailed_rater(team.open_study(), mailbox))
    with mailbox.down():
        for expected in (("queued", False), ("running", False), ("running", False), ("failed", True)):
            job = Job.objects.get(task="raters.tasks.send_notice")
            assert (job.state, job.arguments == {}) == expected
            team.run_jobs()
            clock.shift(timedelta(days=2))
