"""All that is stored about a rater, as they may see it: with no system named, and no check told from work."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponseBase

from juryroom.core.files.downloads import json_download
from juryroom.core.messages import worded
from raters.models import Consent, Credential, ExamAttempt, Invitation, LedgerEntry, Rater, Sanction
from raters.work import sanctions
from studies.enrollment.paying import statements_for
from studies.enrollment.privacy import CONTACT
from studies.models import Judgment, Participant, Purpose, Rationale, Reading
from studies.protocol.forms.base import PLACES
from studies.protocol.forms.labels import gold_names
from studies.work.submission import REPORT
from tenancy.records import audit


def download(rater: Rater, *, actor: str) -> HttpResponseBase:
    audit.record(rater.organization_id, "rater.data", rater, actor=actor)
    data = _data_of(rater)
    for study in data["studies"] if actor != rater.pseudonym else ():
        study.pop("demographics", None)  # The team is shown only counts of those.
    return json_download(f"{rater}.json", worded(data))


def _data_of(rater: Rater) -> dict[str, Any]:
    statements = {one.study_id: asdict(statement) for one, statement in statements_for(rater)}
    joined = {one.study_id: one for one in Participant.objects.filter(rater=rater)}
    return {
        **{name: getattr(rater, name) for name in ("pseudonym", *CONTACT, "population", "languages", "created_at")},
        "credentials": list(Credential.objects.filter(rater=rater).values("name", "verified_at")),
        "studies": [
            _study(one, joined.get(one.study_id)) | {"statement": statements.get(one.study_id)}
            for one in Invitation.objects.filter(rater=rater).order_by("pk")
        ],
    }


def _study(invitation: Invitation, participant: Participant | None) -> dict[str, Any]:
    own: dict[str, Any] = {"rater": invitation.rater_id, "study_id": invitation.study_id}
    found = {"invited_at": invitation.created_at, "group": invitation.group, "screening": invitation.screening}
    if participant is None:
        return found
    exams = ExamAttempt.objects.filter(**own).order_by("number")
    return found | {
        "status": participant.status,
        "active_seconds": participant.active_ms / 1000,
        "demographics": participant.demographics,
        "consents": [
            {"version": consent.version, "terms": consent.terms, "given_at": consent.given_at}
            for consent in Consent.objects.filter(**own).order_by("version")
        ],
        "readings": dict(Reading.objects.filter(participant=participant).values_list("criterion", "text")),
        "exams": list(exams.values("number", "hits", "items", "passed", "finished_at", "expires_at")),
        "decisions": list(map(_decision, sanctions.sanctions_of(invitation.rater).filter(**own))),
        "answers": list(_answers(Judgment.objects.filter(**own).order_by("pk"))),
        "ledger": [
            {name: getattr(entry, name) for name in ("kind", "amount", "currency", "note", "created_at")}
            for entry in LedgerEntry.objects.filter(**own).order_by("pk")
        ],
    }


def _decision(sanction: Sanction) -> dict[str, Any]:
    appeal = getattr(sanction, "appeal", None)
    return {
        name: getattr(sanction, name) for name in ("kind", "reason", "created_at", "lifted_at", "lifting_reason")
    } | {"appeal": appeal and {name: getattr(appeal, name) for name in ("text", "state", "decision", "decided_at")}}


def _answers(judgments: QuerySet[Judgment]) -> Iterator[dict[str, Any]]:
    written: dict[int, dict[str, Any]] = defaultdict(dict)
    for row in Rationale.objects.filter(judgment__in=judgments):
        written[row.judgment_id]["report" if row.criterion == REPORT else row.criterion] = [row.text, row.quote]
    for one in judgments.iterator():
        names = one.systems or gold_names(one.order)
        yield {
            "step": one.purpose if one.purpose in (Purpose.TRAINING, Purpose.EXAM) else "task",
            "labels": {key: _by_letter(label, names) for key, label in one.labels.items()},
            "written": written[one.pk],
            **{name: getattr(one, name) for name in ("state", "started_at", "submitted_at", "seconds")},
        }


def _by_letter(label: Any, names: list[str]) -> Any:
    """One about several outputs is stored by their names."""
    if isinstance(label, dict) and len(names) > 1:
        return {letter: label[name] for letter, name in zip(PLACES, names, strict=False)}
    return label
