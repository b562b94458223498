import base64
import hmac
import time
from datetime import timedelta

from allauth.mfa.models import Authenticator

from tenancy.organizations import accounts
from tests.tenancy.organizations.test_sign_in import PASSWORD, visit


def code_for(secret):
    """By RFC 6238."""
    mark = hmac.digest(base64.b32decode(secret), (int(time.time()) // 30).to_bytes(8), "sha1")
    return f"{(int.from_bytes(mark[mark[-1] & 15 :][:4]) & 0x7FFFFFFF) % 10**6:06}"


def test_a_second_factor_guards_the_password_and_the_link(team, clock, settings, django_capture_on_commit_callbacks):
    no_password = team.console().visit("/accounts/2fa/totp/activate/")
    assert "needs a password" in no_password.text
    form = no_password.send(password1=PASSWORD, password2=PASSWORD).send(password=PASSWORD)
    owner = {"login": "owner@acme.example", "password": PASSWORD}
    secret = form.html.select_one("#authenticator_secret")["value"]
    with django_capture_on_commit_callbacks(execute=True):
        recovery = form.send(code=code_for(secret)).html.select_one("textarea").get_text().split()
    assert secret not in str(list(Authenticator.objects.values()))
    assert "Turn it off" in form.visit("/accounts/2fa/").text
    clock.shift(timedelta(minutes=2))

    asked = visit(team, "/o/acme/").send(**owner)
    assert "/2fa/authenticate/" in asked.visit("/o/acme/").response.url
    assert "Incorrect code" in asked.send(code="000000").text
    assert asked.send(code=code_for(secret)).response.url.endswith("/o/acme/")

    user = accounts.find_user(owner["login"])
    by_link = visit(team, accounts.sign_in_url(user)).send()
    assert "/2fa/authenticate/" in by_link.response.url
    assert by_link.send(code=recovery[0]).response.url.endswith("/o/acme/")
    settings.SECRET_KEY = "another key"
    assert "--reset-2fa" in visit(team, "/o/acme/").send(**owner).send(code=code_for(secret)).text
    accounts.remove_second_factor(user, actor="test")
    assert [one["action"].rpartition(".")[2] for one in team.every("audit/?q=second_factor")] == ["add", "remove"]
    assert visit(team, accounts.sign_in_url(user)).send().response.url.endswith("/o/acme/")
