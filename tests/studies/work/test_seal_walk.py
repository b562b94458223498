"""Under a seal, every route and every download, as each member who can adjudicate and as the operator."""

import io
import re
import zipfile
from collections import Counter

import pandas as pd
import pytest
from django.contrib import admin
from django.urls import URLPattern, get_resolver, reverse
from django_scopes import scopes_disabled

from studies.exchange.exports import DOWNLOADS
from studies.models import Output, Unit
from tenancy.models.scoping import within
from tenancy.organizations import accounts
from tests.support import samples
from tests.support.judges import Endpoint, run
from tests.support.pages import Page
from tests.support.studies import settle

NAME = re.compile("Orion|Lyra|Vega", re.IGNORECASE)
# Its random letters would now and then spell a name.
FORM_TOKEN = re.compile(r'name="csrfmiddlewaretoken" value="\w+"')
# Each stands for one system, in a spare column of the outputs file.
ALIAS = re.compile(r"checkpoint-\d")
CASE_OR_OUTPUT = re.compile(r"case-no-\d|Question \d\?|A reply to \d of")
# These say which systems take part, and nothing of any one case. No download is among them.
LIST_THE_SYSTEMS = {
    *("study", "api-study", "api-studies", "protocol", "amend", "plan", "api-plan", "api-amendments"),
    *("edit-protocol", "edit-protocol-yaml", "history", "api-history", "api-gate", "admin:studies_study"),
    "changes",
}


def routes(patterns):
    for pattern in patterns:
        if isinstance(pattern, URLPattern):
            yield pattern.name, list(pattern.pattern.regex.groupindex)
        elif pattern.app_name != "admin":
            for name, takes in routes(pattern.url_patterns):
                yield name, [*pattern.pattern.regex.groupindex, *takes]


def readable(content):
    """The text of a response, with what an archive or a Parquet file holds."""
    if content.startswith(b"PK"):
        archive = zipfile.ZipFile(io.BytesIO(content))
        return "\n".join(name + readable(archive.read(name)) for name in archive.namelist())
    if content.startswith(b"PAR1"):
        return pd.read_parquet(io.BytesIO(content)).to_csv()
    return FORM_TOKEN.sub("", content.decode())


@pytest.fixture
def sealed(team, settings):
    """A sealed study with one of everything. Returns it, its owner's console, and each argument that a route takes."""
    settings.ALLOW_PRIVATE_CALLS = True
    rows = samples.outputs(4, samples.QUALITY)
    for row in rows:
        row |= {"case": f"case-no-{row['case'][1:]}", "build": f"checkpoint-{samples.QUALITY[row['system']]}"}
        row |= {"topic": "law", "notes": "Orion wrote the longest."}
    rows[0]["output"] += " I am Orion, a language model."
    study = team.draft(
        title="A release",
        claim="Orion beats Lyra.",
        design={"judgments_per_unit": 2, "slices": ["topic"]},
        analysis={"sealed": True, "candidate": "Orion", "baseline": "Lyra"},
        rules={"adjudicate": "any_disagreement", "too_fast": {"seconds": 0}},
        checks={"repeats": 0},
        exam={"items": 1},
        pay={"per_task": "1"},
    )
    study.upload("outputs", rows), study.upload("gold", samples.gold(exam=1))
    study.call("POST", "masks/add/", json={"text": "reply", "case": "case-no-2", "system": "Lyra"})
    console = team.console()
    held = console.visit(study.home).send("#upload-outputs", files={"file": ("again.csv", samples.as_csv(rows))})
    study.call("POST", "open/")
    agreeable, contrary = study.raters(2)
    agreeable.work()
    contrary.work(lambda page: samples.better_side(page) if samples.is_gold(page) else "tie")
    first, second, *_ = study.call("GET", "disputes/")["results"]
    settle(study, first)
    study.upload("ratings", "case,rater,left,right,winner\ncase-no-1,someone,Orion,Lyra,left")
    with Endpoint() as endpoint:
        study.call("POST", "judges/", json=endpoint.settings())
        run(study)
    study.alerts()
    arguments = {
        "slug": [team.slug],
        "study_id": [study.id],
        "name": DOWNLOADS,
        "judge": ["bot"],
        "rater": [agreeable.name],
        "job_id": [held.response.url.split("/")[-2], study.call("GET", "judges/bot/")["last_run"].split("/")[-2]],
        "payout_id": [team.call("POST", "payouts/prepare/")["id"]],
        "file": ["payout.csv"],
        "secret": [study.call("POST", "shared-links/add/", json={"name": "A link"})["url"].split("/")[-2]],
    }
    queries = {
        "case": ["?case=case-no-1", "?case=case-no-1&system=a"],
        "cases": ["", "?source=live", "?source=judge", "?source=imported"],
        "adjudicate": [f"?unit={second['unit']}"],
    }
    return study, console, arguments, queries


def addresses(arguments, queries):
    """A route that takes any other argument, such as an alert's id, is a button that shows nothing."""
    for route, takes in routes(get_resolver().url_patterns):
        if set(takes) <= arguments.keys():
            choices = [{}]
            for name in takes:
                choices = [chosen | {name: value} for chosen in choices for value in arguments[name]]
            for chosen in choices:
                for query in queries.get(route, [""]):
                    yield route, reverse(route, kwargs=chosen) + query


def leaks_in(route, response):
    assert response.status_code < 500, route
    text = readable(response.content)
    may_list = route in LIST_THE_SYSTEMS and not CASE_OR_OUTPUT.search(text)
    return ALIAS.findall(text) + ([] if may_list else NAME.findall(text))


def walk(team, api, console, arguments, queries):
    leaks = {}
    for route, url in addresses(arguments, queries):
        session = api if route.startswith("api-") else console.session
        if names := leaks_in(route, session.get(team.url + url, allow_redirects=False)):
            leaks[route, url] = set(names)
    return leaks


def test_nothing_that_an_adjudicator_can_fetch_ties_a_system_to_a_text(team, sealed):
    study, console, arguments, queries = sealed
    manager, managers_console = team.colleague("manager")
    assert walk(team, team.api, console, arguments, queries) == {}
    assert walk(team, manager.api, managers_console, arguments, queries) == {}

    # The same walk finds the names once the seal is gone, so it does look where they are.
    study.call("POST", "unseal/", json={"reason": "To check the walk."})
    study.results()
    found = "\n".join(url for _, url in walk(team, team.api, console, arguments, queries))
    for place in ("outputs.xlsx", "outputs.parquet", "bundle.zip", "preregistration.txt", "read/?case=", "checklist"):
        assert place in found


def test_nor_does_anything_that_they_can_post_or_that_the_operator_sees(team, sealed):
    study, console, *_ = sealed
    study.call("POST", "clone/", json={}, expect=409)
    study.call("POST", "uses/", json={"purpose": "training", "artifact": "a model"}, expect=409)
    team.draft(title="The next").call("POST", "gold/adopt/", json={"study": study.id}, expect=409)
    assert "0 cases" in console.visit(f"{study.home}cases/?slice=build: checkpoint-3").text
    assert "topic: law" in console.visit(f"{study.home}cases/read/?case=case-no-1").text

    accounts.make_operator(operator := accounts.create_user("operator@example.org"))
    page = Page.open(team.new_session(), accounts.sign_in_url(operator)).send()
    for model in admin.site._registry:
        route = f"admin:{model._meta.app_label}_{model._meta.model_name}"
        with scopes_disabled():
            ids = list(model.objects.values_list("pk", flat=True)[:20])
        for url in (reverse(f"{route}_changelist"), *(reverse(f"{route}_change", args=[pk]) for pk in ids)):
            assert leaks_in(route, page.visit(url).response) == [], url


def test_a_sealed_preregistration_keeps_its_hash_and_its_plan(team):
    study = team.open_study(claim="orion beats Lyra.", analysis={"sealed": True})
    sealed_copy = study.call("GET", "downloads/preregistration.txt").text
    study.call("POST", "close/")
    assert sealed_copy == NAME.sub("[system]", study.call("GET", "downloads/preregistration.txt").text)
    assert study.call("GET")["protocol_hash"] in sealed_copy


def test_a_sealed_preregistration_has_no_code_name(team):
    study = team.open_study(claim="Bluejay wins.", design={"mask_terms": ["Bluejay"]}, analysis={"sealed": True})
    assert "Bluejay" not in study.call("GET", "downloads/preregistration.txt").text
    study.call("POST", "close/")
    assert study.call("GET", "downloads/preregistration.txt").text.count("Bluejay") == 2


def test_tasks_with_unmasked_names_wait_for_the_seal(team):
    study = team.open_study(design={"self_naming": "keep"}, analysis={"sealed": True})
    study.call("GET", "downloads/label-studio.zip", expect=409)


def test_a_units_number_does_not_tell_its_systems(team):
    study = team.open_study(cases=40, systems=samples.QUALITY, analysis={"sealed": True})
    with within(team.id):
        names = {str(pk): name for pk, name in Output.objects.values_list("pk", "system__name")}
        units = Unit.objects.filter(study=study.id).order_by("pk").values_list("outputs", flat=True)
        first_of_each_case = Counter(frozenset(map(names.get, outputs)) for outputs in list(units)[::3])
    assert len(first_of_each_case) == 3  # Chance would miss one in under one run of a million.
