"""Against a local provider that follows OpenID Connect's code flow."""

import base64
import hashlib
import time
from urllib.parse import parse_qsl, urlsplit

import jwt
import pytest

from tenancy.models import User
from tests.support.local_server import LocalServer
from tests.support.pages import Page
from tests.tenancy.organizations.test_sign_in import visit


@pytest.fixture
def provider(settings):
    def answer(call):
        if call.path.endswith("/.well-known/openid-configuration"):
            ends = {f"{name}_endpoint": f"{server.url}/{name}" for name in ("authorization", "token", "userinfo")}
            return 200, {"issuer": server.url, "jwks_uri": f"{server.url}/keys", **ends}
        if call.path == "/userinfo":
            return 200, server.claims
        proof = hashlib.sha256(dict(parse_qsl(call.body))["code_verifier"].encode()).digest()
        if base64.urlsafe_b64encode(proof).decode().rstrip("=") != server.asked["code_challenge"]:
            return 400, {"error": "invalid_grant"}
        about = {"iss": server.url, "aud": "juryroom", "iat": int(time.time()), "exp": int(time.time()) + 60}
        about |= {name: server.asked[name] for name in ("nonce",) if name in server.asked}
        return 200, {
            "access_token": "a",
            "token_type": "Bearer",
            "id_token": jwt.encode(server.claims | about, "k" * 32),
        }

    with LocalServer(answer) as server:
        app = {"provider_id": "sso", "name": "Acme ID", "client_id": "juryroom", "secret": "s"}
        options = {"server_url": server.url, "oauth_pkce_enabled": True}
        settings.SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": [app | {"settings": options}]}}
        yield server


def sign_in(team, provider, email, verified=True, start="/accounts/login/", **changes):
    away = visit(team, start).send("form.sso", follow=False)
    provider.asked = dict(parse_qsl(urlsplit(away.response.headers["Location"]).query))
    provider.claims = {"sub": f"id-of-{email}", "email": email, "email_verified": verified}
    query = {"code": "c", "state": provider.asked["state"], **changes}
    return Page(away.session, away.session.get(provider.asked["redirect_uri"], params=query))


def test_a_member_signs_in_by_an_address_that_the_provider_vouches_for(team, provider):
    for _ in range(2):
        assert sign_in(team, provider, "Owner@acme.example").response.url.endswith("/o/acme/")
    assert [one["action"] for one in team.every("audit/?q=sign_in")] == ["member.sign_in"] * 2


@pytest.mark.parametrize(
    ("email", "changes"),
    [("owner@acme.example", {"verified": False}), ("owner@acme.example", {"state": "x"}), ("new@acme.example", {})],
)
def test_nobody_else_gets_in(team, provider, email, changes):
    assert "/accounts/login/" in sign_in(team, provider, email, **changes).visit("/o/acme/").response.url
    assert User.objects.count() == 1


def test_someone_who_is_invited_needs_no_password(team, provider):
    team.call("POST", "member-invitations/", json={"email": "new@acme.example", "role": "viewer"})
    assert sign_in(team, provider, "new@acme.example").response.url.endswith("/o/acme/")
    assert not User.objects.get(email="new@acme.example").has_usable_password()


def test_an_account_from_an_invitation_link_is_told_that_its_password_is_gone(team, provider):
    team.colleague("viewer")
    assert "have been removed" in sign_in(team, provider, "viewer@acme.example").text
    assert len(team.every("audit/?q=credentials.reset")) == 1


def test_a_provider_that_is_down_gets_a_page(team, provider):
    provider.answer = lambda call: (503, {})
    page = visit(team, "/accounts/login/").send("form.sso", follow=False)
    assert (page.status, "does not answer" in page.text) == (502, True)
