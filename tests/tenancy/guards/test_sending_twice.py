"""A POST that is sent again is carried out once, and answered as it was the first time."""

import re
from datetime import timedelta
from urllib.parse import urljoin, urlsplit

import pytest
from django.db import OperationalError, transaction
from django.urls import resolve

from tenancy.guards import receipts
from tenancy.models import Receipt
from tenancy.organizations import tokens
from tenancy.pages import team as team_pages
from tenancy.records import audit
from tenancy.tasks import sweep_receipts
from tests.support import samples
from tests.support.pages import Page
from tests.tenancy.test_isolation import snapshot, victim  # noqa: F401 (a fixture)

TOKEN_FORM = "form:has([name=name])"
FILES = ("download", "report", "export-organization", "rater-data", "payout-file", "api-schema")


@pytest.fixture
def tokens_page(team):
    return team.console().visit("/o/acme/tokens/")


def token_names(team):
    return [token["name"] for token in team.every("tokens/")][1:]


def console_forms(home):
    """Follows the console's links. Yields each form that posts, once for each route, with the page that it is on."""
    waiting, seen_pages, seen_routes = [home.response.url], set(), set()
    while waiting:
        page = home.visit(waiting.pop())
        for link in page.html.select("a[href]"):
            url = urlsplit(urljoin(page.response.url, link["href"]))
            if url.netloc == "testserver" and url.path.startswith("/o/") and url.path not in seen_pages:
                seen_pages.add(url.path)
                if resolve(url.path).url_name not in FILES:
                    waiting.append(url.path)
        for number, form in enumerate(page.html.select("form[method=post]")):
            route = resolve(urlsplit(urljoin(page.response.url, form.get("action", ""))).path).url_name
            if route not in seen_routes:
                seen_routes.add(route)
                form["data-walked"] = str(number)
                yield route, page, f'[data-walked="{number}"]'


def filled_in(page, selector):
    """Gives each empty field that must be filled a value of its type."""
    examples = {"email": "someone@example.org", "number": "1", "url": "http://127.0.0.1/hook"}
    values = {}
    for field in page.html.select(f"{selector} :is(input, textarea)[required]:not([type=file])"):
        if not field.get("value") and not field.get_text().strip():
            values[field["name"]] = examples.get(field.get("type"), "Words")
    if page.html.select(f"{selector} [type=file][required]"):
        values["files"] = {"file": ("outputs.csv", samples.as_csv(samples.outputs(2)))}
    return values


def test_every_form_in_the_console_is_carried_out_once(victim):  # noqa: F811
    team, _ = victim
    effective = set()
    for route, page, selector in list(console_forms(team.console())):
        assert "csrfmiddlewaretoken" in page.fields(selector), route
        cookies, values = page.session.cookies.copy(), filled_in(page, selector)
        with transaction.atomic():
            before = snapshot(team.id)
            first = page.send(selector, follow=False, **values).response
            after = snapshot(team.id)
            page.session.cookies = cookies.copy()  # After a double click, the browser has not seen the first response.
            second = page.send(selector, follow=False, **values).response
            assert snapshot(team.id) == after, route
            assert (second.status_code, second.headers.get("Location")) == (
                first.status_code,
                first.headers.get("Location"),
            ), route
            if after != before:
                effective.add(route)
                assert second.content == first.content, route
            transaction.set_rollback(True)
        page.session.cookies = cookies
    assert effective >= {
        *("new-study", "new-study-yaml", "clone-study", "invite-raters", "start-pilot", "upload-outputs"),
        *("tokens", "invite-member", "share-report", "add-webhook", "reissue-link", "delete-study"),
    }


def test_a_reload_shows_the_same_token(team, tokens_page):
    first, second = (tokens_page.send(TOKEN_FORM, name="CI") for _ in range(2))
    assert second.copyable() == first.copyable()
    assert "no-store" in second.response.headers["Cache-Control"]
    assert token_names(team) == ["CI"]
    assert first.copyable() not in str(list(Receipt.objects.values()))


def test_a_reload_keeps_the_invitation_just_copied(team):
    page = team.console().visit("/o/acme/team/")
    first, second = (page.send("form:has([name=email])", email="new@acme.example") for _ in range(2))
    assert second.copyable() == first.copyable()
    assert Page.open(team.new_session(), first.copyable()).status == 200


def test_a_repeat_gets_the_messages_of_the_first(team):
    page = team.console().visit("/o/acme/organization/")
    pages = [page.send("form[action$='webhooks/add/']", url="http://127.0.0.1/hook") for _ in range(2)]
    first, second = (shown.html.select_one(".notice.success").get_text() for shown in pages)
    assert "signing secret" in first
    assert second == first


def test_a_fresh_page_or_other_values_are_carried_out(team, tokens_page):
    tokens_page.send(TOKEN_FORM, name="CI")
    tokens_page.send(TOKEN_FORM, name="Laptop")
    tokens_page.visit("").send(TOKEN_FORM, name="CI")
    assert token_names(team) == ["CI", "Laptop", "CI"]


def test_uploads_are_told_apart_by_their_content(team):
    page = team.console().visit(team.draft().home)
    sent = [
        page.send("#upload-outputs", files={"file": ("outputs.csv", samples.as_csv(samples.outputs(cases)))})
        for cases in (2, 2, 3)
    ]
    assert sent[0].response.url == sent[1].response.url != sent[2].response.url


def test_a_study_whose_file_was_refused_is_still_made_once(team):
    page = team.console().visit("/o/acme/studies/new/")
    for _ in range(2):
        page.send(title="Replies", files={"file": ("outputs.csv", b"")})
    assert len(team.every("studies/")) == 1


def test_a_token_in_the_header_counts_too(team, tokens_page):
    headers = {"HX-Request": "true", "X-CSRFToken": tokens_page.fields(TOKEN_FORM)["csrfmiddlewaretoken"]}
    for _ in range(2):
        tokens_page.session.post(tokens_page.response.url, data={"name": "CI"}, headers=headers)
    assert token_names(team) == ["CI"]


def test_a_refused_form_works_once_the_cause_is_gone(team):
    study = team.draft()
    study.upload("outputs", samples.outputs(2))
    page = team.console().visit(study.home)
    study.call("DELETE", "outputs/")
    assert page.send("form[action$='/open/']").html.select(".notice.error")
    study.upload("outputs", samples.outputs(2))
    page.send("form[action$='/open/']")
    assert study.call("GET")["state"] == "open"


def fail(*arguments, **named):
    raise OperationalError


def test_a_form_works_after_a_server_error(team, tokens_page, monkeypatch):
    with monkeypatch.context() as broken:
        broken.setattr(audit, "record", fail)
        assert tokens_page.send(TOKEN_FORM, name="CI").status == 503
    assert tokens_page.send(TOKEN_FORM, name="CI").copyable()
    assert token_names(team) == ["CI"]


def test_an_error_after_the_change_does_not_let_it_happen_twice(team, tokens_page, monkeypatch):
    with monkeypatch.context() as broken:
        broken.setattr(team_pages, "render", fail)
        assert tokens_page.send(TOKEN_FORM, name="CI").status == 503
    again = tokens_page.send(TOKEN_FORM, name="CI")
    assert (again.status, "Check what it did" in again.text) == (409, True)
    assert token_names(team) == ["CI"]


def test_a_repeat_takes_the_place_of_a_first_copy_that_stalled(team, tokens_page, monkeypatch, clock):
    with monkeypatch.context() as broken:
        broken.setattr(tokens, "create_token", fail)
        broken.setattr(receipts.Attempt, "finish", fail)
        assert tokens_page.send(TOKEN_FORM, name="CI").status == 503
    clock.shift(receipts.LEASE + timedelta(seconds=1))
    assert tokens_page.send(TOKEN_FORM, name="CI").copyable()
    assert token_names(team) == ["CI"]


def test_a_first_copy_that_was_replaced_changes_nothing(team, monkeypatch):
    create_token = tokens.create_token

    def create_after_losing_the_receipt(*arguments, **named):
        Receipt.objects.all().delete()
        return create_token(*arguments, **named)

    monkeypatch.setattr(tokens, "create_token", create_after_losing_the_receipt)
    team.call("POST", "tokens/", json={"name": "CI"}, headers={"Idempotency-Key": "a"}, expect=409)
    assert token_names(team) == []


def test_the_response_is_soon_forgotten_but_not_that_it_was_sent(team, tokens_page, clock):
    tokens_page.send(TOKEN_FORM, name="CI")
    clock.shift(receipts.RESPONSE_KEPT + timedelta(seconds=1))
    late = tokens_page.send(TOKEN_FORM, name="CI")
    assert (late.status, "not done a second time" in late.text) == (409, True)
    assert token_names(team) == ["CI"]
    sweep_receipts()
    assert set(Receipt.objects.values_list("encrypted_response", flat=True)) == {""}
    clock.shift(receipts.RECEIPT_KEPT)
    sweep_receipts()
    assert not Receipt.objects.exists()


def test_nothing_is_shown_again_after_signing_out(tokens_page):
    secret = tokens_page.send(TOKEN_FORM, name="CI").copyable()
    tokens_page.send("form[action$='logout/']")
    assert secret not in tokens_page.send(TOKEN_FORM, name="CI").response.text


def test_a_double_click_on_joining_signs_the_member_in(team):
    invitation = team.call("POST", "member-invitations/", json={"email": "new@acme.example", "role": "viewer"})
    page = Page.open(team.new_session(), invitation["url"])
    cookies = page.session.cookies.copy()
    page.send(follow=False, password="a long enough password")
    page.session.cookies = cookies
    assert page.send(password="a long enough password").response.url.endswith("/o/acme/")


def test_a_download_that_goes_on_record_is_given_again(team):
    study = team.open_study(cases=2)
    study.rater().work()
    study.call("POST", "close/")
    page = team.console().visit(study.home)
    first, second = (page.send("form[action$='/uses/']", artifact="Reward model").response for _ in range(2))
    assert re.search("attachment.*preferences", second.headers["Content-Disposition"])
    assert second.content == first.content != b""
    assert len(study.every("uses/")) == 1


def test_any_call_with_an_idempotency_key_is_carried_out_once(team):
    study = team.open_study()

    def invite(key, **body):
        return study.call("POST", "invitations/", expect=201, headers={"Idempotency-Key": key}, **body)["urls"]

    people = {"files": {"file": ("people.csv", "name\nFirst\nSecond")}}
    assert invite("a", json={"count": 2}) == invite("a", json={"count": 2}) != invite("b", json={"count": 2})
    assert invite("c", **people) == invite("c", **people)
    assert len(study.every("raters/")) == 6
