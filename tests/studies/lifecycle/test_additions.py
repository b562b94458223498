"""Adding cases, systems and gold to a study that has opened."""

import io

from studies.exchange.integrity import find_faults
from studies.formats.bundle import read_bundle
from studies.models import Study
from tenancy.models.scoping import within
from tests.support import samples


def faults(study):
    with within(study.team.id):
        return list(find_faults(Study.objects.get(pk=study.id)))


def dossier(study):
    return read_bundle(io.BytesIO(study.call("GET", "bundle/").content))[0]


def test_cases_and_a_system_are_added_judged_and_chained(team):
    study = team.open_study(cases=2)
    rater = study.rater()
    rater.work()
    rows = samples.outputs(3, ("Orion", "Lyra", "Vega"))
    assert study.add(rows, dry_run=True, expect=200)["judgments"] == 7
    added = study.add(rows, expect=201)
    assert (added["added"], added["already_present"], added["judgments"], added["number"]) == (1, 2, 7, 1)
    assert study.add(rows, expect=200)["number"] is None
    study.amend(claim="Orion wins.")
    rater.work()
    assert len(study.judgments("work")) == 9
    assert faults(study) == []
    assert [change["kind"] for change in dossier(study).changes] == ["addition", "amendment"]
    assert study.results()["current"]


def test_an_ongoing_study_opens_with_no_cases(team):
    study = team.draft(design={"ongoing": True, "judgments_per_unit": 1}, pay={"per_task": "0.10", "currency": "USD"})
    study.call("POST", "open/")
    assert study.results()["current"]
    assert study.add(samples.outputs(2, ("Orion", "Lyra")))["cost"]["currency"] == "USD"
    study.rater().work()
    assert len(study.judgments("work")) == 2
    assert faults(study) == []
