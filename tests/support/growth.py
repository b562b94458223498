"""What must hold after any change to an opened study."""

import io
import json

from analytics.results.study.document import study_documents
from studies.exchange.integrity import find_faults
from studies.formats.bundle import read_bundle
from studies.models import Study
from tenancy.models.scoping import within


def faults(study):
    with within(study.team.id):
        return list(find_faults(Study.objects.get(pk=study.id)))


def dossier(study):
    return read_bundle(io.BytesIO(study.call("GET", "bundle/").content))[0]


def sound(study):
    """Returns the served results, once the study has passed its checks and its bundle has rebuilt them."""
    served, rebuilt = study.results("?source=live"), json.loads(study_documents(dossier(study))["live"].as_json_text())
    assert faults(study) == []
    assert {key: served[key] for key in rebuilt} == rebuilt
    return served


def counted(results, key="overall"):
    return results["criteria"][key]["counts"]["judgments"]


def codes(results):
    return {caveat["code"] for caveat in results["caveats"]}
