"""Whether the candidate may ship, and the history of such decisions. Asking, however often, changes no answer."""

import uuid
from contextlib import suppress

from django.db.models import Q, QuerySet

from analytics.models import Results
from analytics.results.from_ratings import VERSION
from analytics.results.study.answers import LIVE
from analytics.results.types.gate import Gate, HistoryEntry, StudyHeadline
from analytics.results.types.served import ServedLiveResults, ServedResults
from juryroom.core.errors import Conflict
from juryroom.core.messages import Message
from studies.models import Study
from studies.protocol.schema import Protocol
from studies.work.sealing import seal_on

MOST_VERSIONS = 100
NOT_CURRENT = Message("The newest evidence is not in the results yet.")


def declared_pair(study: Study, candidate: str, baseline: str) -> tuple[str, str]:
    """Returns the systems that the gate was declared for. They are empty if it has only a threshold."""
    analysis = Protocol.model_validate(study.preregistration.get("protocol", study.document)).analysis
    if not analysis.has_gate:
        raise Conflict(
            Message(
                "The gate needs `analysis.candidate` and `analysis.baseline`, or `analysis.threshold`, in the protocol "
                "when the study opens."
            )
        )
    if candidate not in ("", analysis.candidate) or baseline not in ("", analysis.baseline):
        raise Conflict(Message("Only a leaderboard can hold any two systems against each other. Name none here."))
    return analysis.candidate or "", analysis.baseline or ""


def current_gate(results: ServedResults) -> Gate:
    """Returns the stored gate, or an undecided one while the results are sealed or lack some evidence."""
    if isinstance(results, ServedLiveResults) and results.current and results.gate:
        return results.gate
    return Gate(status="undecided", final=False, reason=results.seal or NOT_CURRENT)


def series_of(study: Study) -> QuerySet[Study]:
    """Its clones, what it was cloned from, and whatever was created under the same series."""
    name = study.series or str(study.pk)
    return Study.objects.filter(Q(series=name) | Q(pk=study.pk) | Q(pk__in=_as_id(name)), pilot_round=0)


def history_of(study: Study, member: str) -> list[HistoryEntry]:
    """Returns a line for each study of its series, the oldest first."""
    versions = list(series_of(study).order_by("-created_at")[:MOST_VERSIONS])[::-1]
    stored = Results.objects.filter(study__in=versions, version=VERSION)
    headlines = dict(stored.values_list("study", f"documents__{LIVE}__headline"))
    history = []
    for version in versions:
        headline = None if seal_on(version, member) else headlines.get(version.pk)
        entry = HistoryEntry(
            id=str(version.pk),
            title=version.title,
            state=version.state,
            created_at=version.created_at,
            same_rubric=version.protocol.rubric_hash() == study.protocol.rubric_hash(),
            candidate=version.protocol.analysis.candidate,
            baseline=version.protocol.analysis.baseline,
            **(headline or dict.fromkeys(StudyHeadline.model_fields)),
        )
        history.append(entry)
    return history


def _as_id(name: str) -> list[uuid.UUID]:
    with suppress(ValueError):
        return [uuid.UUID(name)]
    return []
