"""Mail from a real server and worker to a real SMTP server. With DATABASE_URL and REDIS_URL, on PostgreSQL."""

import pytest

from tests.studies.enrollment.test_sign_up import apply
from tests.support.installation import Installation
from tests.support.mail import mail_server
from tests.support.pages import Rater
from tests.support.team import eventually

pytestmark = pytest.mark.database


@pytest.fixture(scope="module")
def mailbox():
    with mail_server() as box:
        yield box


@pytest.fixture(scope="module")
def site(tmp_path_factory, mailbox):
    with Installation(tmp_path_factory.mktemp("mail"), migrated=True) as running:
        running.env |= {"EMAIL_URL": f"smtp://127.0.0.1:{mailbox.port}", "EMAIL_FROM": "studies@acme.example"}
        running.serve()
        yield running


def letters(mailbox, who, count):
    """Waits for that many, and fails if there are more."""
    address = f"{who}@example.org"
    eventually(lambda: len(mailbox.letters_to(address)) >= count)
    assert len(mailbox.letters_to(address)) == count
    return mailbox.letters_to(address)


def states(study):
    return [row["mail"] for row in study.every("raters/")]


def test_each_invitation_reaches_its_own_address(site, mailbox):
    study = site.new_team().open_study()
    made = study.call("POST", "invitations/", json={"names": ["ana@example.org", "nobody@example.org"]})
    eventually(lambda: states(study) == ["sent", "failed"])
    assert made["urls"][0] in letters(mailbox, "ana", 1)[0]
    assert Rater(study.team.new_session(), mailbox.link_for("ana@example.org")).look().step == "consent"


def test_signing_up_signing_up_again_and_erasure(site, mailbox):
    study = site.new_team().open_study()
    for count in (1, 2):
        assert "Check your e-mail" in apply(study, "bo").text
        eventually(lambda: states(study) == ["sent"])
        assert study.every("raters/")[0]["url"] in letters(mailbox, "bo", count)[-1]
    rater = Rater(study.team.new_session(), mailbox.link_for("bo@example.org")).consent()
    rater.answer()
    assert "is erased" in rater.account().send("form:has([name=erase])", erase="yes").text
    assert "has erased your name" in letters(mailbox, "bo", 3)[-1]


def test_all_goes_out_once_a_mail_server_that_was_down_is_back(site, mailbox):
    study = site.new_team().open_study()
    leaver = study.call("POST", "invitations/", json={"names": ["eve@example.org"], "send": False})["raters"][0]
    with mailbox.down():
        study.call("POST", "invitations/", json={"names": ["cy@example.org"]})
        apply(study, "di")
        study.team.call("POST", f"raters/{leaver}/erase/")
        eventually(lambda: site.logs().count("The mail server did not take") >= 3)
        eventually(lambda: states(study) == ["", "failed", "failed"])
    eventually(lambda: states(study) == ["", "sent", "sent"])
    assert ["/r/" in letters(mailbox, who, 1)[0] for who in ("cy", "di", "eve")] == [True, True, False]
    assert "@example.org" not in site.logs()
