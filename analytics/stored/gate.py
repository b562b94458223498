"""Whether the candidate may ship, and the history of such decisions. Asking, however often, changes no answer."""

import uuid
from contextlib import suppress
from typing import Any

from django.db.models import Q, QuerySet

from analytics.models import Results
from analytics.report.gate import gate_markdown
from analytics.results.from_ratings import VERSION
from analytics.results.study.answers import LIVE
from analytics.results.study.looks import UNDECIDED
from analytics.stored.results import RECIPES, served_results
from juryroom.core.errors import Conflict
from juryroom.core.wording import reworded, say
from studies.models import Study
from studies.protocol.schema import Protocol
from studies.work.sealing import seal_on
from tenancy import links

MOST_VERSIONS = 100


def gate_for(study: Study, member: str) -> dict[str, Any]:
    analysis = Protocol.model_validate(study.preregistration.get("protocol", study.document)).analysis
    if not analysis.candidate:
        raise Conflict(
            say("The gate needs `analysis.candidate` and `analysis.baseline` in the protocol when the study opens.")
        )
    results = served_results(study, member, LIVE)
    waiting = results["seal"] or ("" if results["current"] else say("The newest evidence is not in the results yet."))
    gate = {"status": UNDECIDED, "final": False, "reason": waiting} if waiting else results["gate"]
    gate |= {"candidate": analysis.candidate, "baseline": analysis.baseline, "current": results["current"]}
    page = links.absolute_url("results", study.organization.slug, study.pk)
    return gate | {
        "protocol_hash": study.preregistration.get("hash"),
        "markdown": gate_markdown(study.title, gate, results, page),
    }


def series_of(study: Study) -> QuerySet[Study]:
    """Its clones, what it was cloned from, and whatever was created under the same series."""
    name = study.series or str(study.pk)
    return Study.objects.filter(Q(series=name) | Q(pk=study.pk) | Q(pk__in=_as_id(name)), pilot_round=0)


def history_of(study: Study, member: str) -> list[dict[str, Any]]:
    """The oldest first."""
    studies = list(series_of(study).order_by("-created_at")[:MOST_VERSIONS])[::-1]
    stored = Results.objects.filter(study__in=studies, version=VERSION)
    rows = stored.values_list("study", f"documents__{LIVE}__headline", f"documents__{RECIPES}")
    headlines = {
        pk: headline and headline | {"verdict": reworded(headline["verdict"], recipes)}
        for pk, headline, recipes in rows
    }
    found = []
    for one in studies:
        headline = None if seal_on(one, member) else headlines.get(one.pk)
        found.append(
            {
                "id": str(one.pk),
                "title": one.title,
                "state": one.state,
                "created_at": one.created_at,
                "same_rubric": one.protocol.rubric_hash() == study.protocol.rubric_hash(),
                "candidate": one.protocol.analysis.candidate,
                "baseline": one.protocol.analysis.baseline,
                **(headline or dict.fromkeys(("verdict", "judgments", "lead", "gate"))),
            }
        )
    return found


def _as_id(name: str) -> list[uuid.UUID]:
    with suppress(ValueError):
        return [uuid.UUID(name)]
    return []
