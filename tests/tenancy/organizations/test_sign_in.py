from datetime import timedelta

import pytest

from tenancy.models import User
from tenancy.organizations import accounts, members
from tests.support.pages import Page

PASSWORD = "a long enough password"


def visit(team, url):
    return Page.open(team.new_session(), url if "://" in url else team.url + url)


def test_a_sign_in_link_survives_a_preview_and_works_once(team):
    visit(team, team.sign_in_url)
    assert team.console().response.url.endswith("/o/acme/")
    assert visit(team, team.sign_in_url).status == 404


def test_a_sign_in_link_expires(team, clock):
    clock.shift(timedelta(hours=25))
    assert visit(team, team.sign_in_url).status == 404


def test_an_owner_who_came_by_link_sets_a_password_and_signs_in_with_it(team):
    team.console().visit("/accounts/password/").send(password1=PASSWORD, password2=PASSWORD)
    form = visit(team, "/o/acme/team/")
    assert "not correct" in form.send(login="owner@acme.example", password="another password").text
    assert form.send(login="Owner@Acme.example", password=PASSWORD).response.url.endswith("/o/acme/team/")


def test_sign_up_is_closed(team):
    form = visit(team, "/accounts/login/")
    data = form.fields() | {"email": "new@example.org", "password1": PASSWORD}
    form.session.post(f"{team.url}/accounts/signup/", data=data)
    assert [user.email for user in User.objects.all()] == ["owner@acme.example"]


def test_one_person_belongs_to_several_organizations(team, new_team):
    other = new_team("globex")
    link = other.call("POST", "member-invitations/", json={"email": "owner@acme.example", "role": "viewer"})["url"]
    page = team.console().visit(link).send()
    assert page.response.url.endswith("/o/globex/")
    assert {"/o/acme/", "/o/globex/"} <= {anchor["href"] for anchor in page.visit("/").html.select("main a")}
    assert (page.visit("/o/globex/studies/new/").status, page.visit("/o/acme/studies/new/").status) == (403, 200)
    assert page.visit(link).status == 404


def test_an_invitation_never_opens_an_account_that_exists(team, new_team):
    other = new_team("globex")
    link = other.call("POST", "member-invitations/", json={"email": "owner@acme.example", "role": "viewer"})["url"]
    form = visit(team, "/accounts/login/")
    form.session.post(link, data=form.fields() | {"password": PASSWORD})
    assert "/accounts/login/" in form.visit("/o/acme/").response.url
    assert len(other.every("members/")) == 1


def test_the_set_up_link_is_void_once_an_account_exists(team):
    assert visit(team, accounts.sign_in_url(None)).status == 404


@pytest.mark.parametrize(
    "grant",
    [
        lambda email: members.create_organization("later", email, actor="test"),
        lambda email: accounts.sign_in_url(accounts.find_user(email)),
    ],
)
def test_an_inviter_cannot_keep_an_account_under_someone_elses_address(team, grant):
    _, squatter = team.colleague("viewer")
    grant("viewer@acme.example")
    assert "/accounts/login/" in squatter.visit("/").response.url
    assert "not correct" in visit(team, "/").send(login="viewer@acme.example", password=PASSWORD).text
