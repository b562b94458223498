import pytest
from django.urls import reverse

from studies.exchange.exports import DOWNLOADS
from tenancy.models import AuditEntry
from tenancy.organizations import accounts
from tests.support import samples
from tests.support.pages import Page
from tests.support.studies import CHECKLIST, SCALE, by_merit, disputed_study, settle, ticked
from tests.tenancy.test_isolation import STUDY_CALLS

SEALED = {"title": "T", "analysis": {"sealed": True}}


@pytest.mark.parametrize(
    ("criterion", "answer"), [({"key": "overall"}, samples.better_side), (SCALE, by_merit), (CHECKLIST, ticked)]
)
def test_nothing_served_ties_an_answer_to_a_system(team, criterion, answer):
    study = team.open_study(per_unit=2, criteria=[criterion], **SEALED)
    for rater in study.raters(2):
        rater.work(answer)
    results = study.results()
    assert (results["sealed"], study.progress()["complete"]) == (True, True)
    assert set(results["criteria"]["overall"]) == {"form", "counts", "agreement"}
    assert results["criteria"]["overall"]["agreement"]["raw"]["value"] == 1
    assert {str(judgment["labels"]) for judgment in study.judgments()} == {"{}"}
    urls = {route: reverse(route, args=[study.id]) for route in STUDY_CALLS.split()}
    urls |= {f"downloads/{name}": reverse("api-download", args=[study.id, name]) for name in DOWNLOADS}
    for name in urls:
        response = team.api.get(team.url + urls[name])
        assert (response.status_code < 500, "Orion" in response.text) == (True, False), name
    study.call("GET", "bundle/", expect=409)
    page = team.console().visit(f"{study.home}results/")
    assert ("Orion" in page.text, "Raw agreement" in page.text) == (False, True)


def test_disputes_can_be_settled_under_seal_and_the_operator_sees_no_labels(team):
    study = disputed_study(team, **SEALED)
    dispute = study.call("GET", "disputes/")["results"][0]
    assert dispute["criteria"][0]["answers"] == []
    assert "Orion" not in str(settle(study, dispute))
    study.results()
    accounts.make_operator(operator := accounts.create_user("operator@example.org"))
    page = Page.open(team.new_session(), accounts.sign_in_url(operator)).send()
    for model in ("studies_judgment", "studies_adjudication", "analytics_results"):
        assert page.visit(reverse(f"admin:{model}_changelist")).html.select("#result_list") == []


def test_unsealing_is_audited_and_reported(team, rows):
    study = team.open_study(**SEALED)
    study.rater().answer()
    study.call("POST", "unseal/", json={}, expect=400)
    study.call("POST", "unseal/", json={"reason": "The launch moved."})
    assert "The launch moved." in study.caveats()["unsealed"]
    assert study.results()["criteria"]["overall"]["ranking"][0]["system"] == "Orion"
    assert AuditEntry.objects.get(action="study.unseal").actor == "owner@acme.example"


def test_closing_unseals(team):
    study = team.open_study(**SEALED)
    study.rater().work()
    study.call("POST", "close/")
    assert "unsealed" not in study.caveats()
    assert "sealed until the study closed" in study.call("GET", "report/").text


@pytest.mark.parametrize("stops_early", [False, True])
def test_a_member_who_rates_has_the_sealed_view_until_finished(team, stops_early):
    study, (colleague, _) = team.open_study(cases=2), team.colleague("viewer")
    console = team.console().visit(study.home)
    page = console.send("[action$='raters/me/']").send().send(overall="tie")
    assert study.results()["sealed"]
    assert not colleague.call("GET", f"studies/{study.id}/results/")["sealed"]
    study.call("GET", "disputes/", expect=409)
    if stops_early:
        console.visit(f"{study.home}results/").send("[action$='me/stop/']")
    assert page.send(overall="tie").step == "done"
    assert (study.results()["sealed"], study.progress()["filled"]) == (False, 1 if stops_early else 2)
