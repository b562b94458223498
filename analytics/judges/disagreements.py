"""Reading where a judge and people part, and saying why. Only the tuning cases can be read."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from django.http import Http404
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from analytics.report import figures
from analytics.stored.results import served_results
from juryroom.core.errors import Conflict
from juryroom.core.fingerprint import fingerprint
from juryroom.core.messages import joined_by
from studies.enrollment.names import on_record
from studies.judges.records import current_labels
from studies.judges.roster import judges_of
from studies.models import DisagreementTag, LabelUse, Output, Rationale, Study
from studies.protocol.forms.base import PLACES
from studies.protocol.forms.labels import order_in_words
from studies.work import sealing
from studies.work.showing import Shown, content_of, shown_as
from tenancy.records import audit

NOT_OPEN = gettext_lazy(
    "Open the tuning cases first. That goes on record, as it changes which labels can certify a judge."
)
BEING_LISTED = gettext_lazy("A worker is listing the disagreements. Ask again in a moment.")


@dataclass(frozen=True)
class Disagreement:
    id: str
    judge: str
    criterion: str
    case: str
    systems: list[str]
    item: str
    people: dict[str, float]
    judges_label: list[str]  # Several, if its answers split.
    in_words: str
    cause: str | None
    note: str


def tuning_is_open(study: Study) -> bool:
    return LabelUse.objects.filter(study=study, purpose=LabelUse.Purpose.JUDGE_TUNING).exists()


def disagreements_in(study: Study, member: str, source: str | None) -> list[Disagreement]:
    """Of every judge."""
    sealing.require_unsealed(study, member)
    tags, found = {tag.disagreement: tag for tag in DisagreementTag.objects.filter(study=study)}, []
    for key, results in served_results(study, member, source).as_legacy()["criteria"].items():
        for entry in results["judges"]:
            if entry["disagreements"] is None:
                raise Conflict(str(BEING_LISTED if tuning_is_open(study) else NOT_OPEN))
            for unit in entry["disagreements"]["units"]:
                where = unit["case"], unit["systems"], unit["item"]
                tag = tags.get(name := fingerprint([entry["judge"], entry["about"].get("version"), key, *where])[:16])
                said = unit["people"], unit["judge"], _in_words(entry["judge"], unit, "ranking" in results)
                found.append(
                    Disagreement(
                        name, entry["judge"], key, *where, *said, tag.cause if tag else None, tag.note if tag else ""
                    )
                )
    return found


def causes_among(found: list[Disagreement]) -> list[tuple[str, int]]:
    return [
        (str(DisagreementTag.Cause(cause).label), n)
        for cause, n in Counter(one.cause for one in found if one.cause).most_common()
    ]


def tag(study: Study, name: str, cause: str, note: str, *, actor: str) -> None:
    if not any(one.id == name for source in ("live", "imported") for one in disagreements_in(study, actor, source)):
        raise Http404("This study has no such disagreement.")
    said = {"cause": cause, "note": note and on_record(study, note, "note"), "author": actor}
    DisagreementTag.objects.update_or_create(
        organization_id=study.organization_id, study=study, disagreement=name, defaults=said
    )
    audit.record(study.organization_id, "judge.tag", study.pk, actor=actor, cause=cause)


def evidence_on(study: Study, one: Disagreement) -> dict[str, Any]:
    """The outputs, if they are here, and the reasons that each side gave."""
    outputs = Output.objects.filter(case__study=study, case__key=one.case, system__name__in=one.systems)
    if len(own := sorted(outputs.select_related("system", "case"), key=lambda each: each.system.name)) < max(
        1, len(one.systems)
    ):
        return {}
    shown: Shown = shown_as(own[0].case, [content_of(output, study.protocol) for output in own])
    judgments = own[0].case.judgments.counted(with_referred=True)
    about = [pk for pk, systems in judgments.values_list("pk", "systems") if set(one.systems) <= set(systems)]
    rationales = Rationale.objects.filter(judgment__in=about, criterion=one.criterion).exclude(text="")
    judge = judges_of(study).filter(name=one.judge).first()
    labels = current_labels(judge).filter(case=own[0].case_id).order_by("pk") if judge else ()
    return {
        "shown": shown,
        "outputs": list(zip(one.systems, shown.outputs, strict=True)),
        "peoples_reasons": [
            (order_in_words(each.judgment.systems), each.text) for each in rationales.select_related("judgment")[:20]
        ],
        "judges_reasons": [
            (order_in_words(label.systems), label.reasons[name])
            for label in labels
            if set(one.systems) <= set(label.systems)
            for name in (one.criterion, f"{one.criterion}.{PLACES[label.systems.index(one.systems[0])]}")
            if label.reasons.get(name)
        ],
    }


def _in_words(judge: str, unit: dict[str, Any], pairwise: bool) -> str:
    people = figures.unit_answers(
        unit | {"counts": {label: round(n) for label, n in unit["people"].items()}}, pairwise=pairwise
    )
    labels = [figures.unit_label(unit, label, pairwise=pairwise) for label in unit["judge"]]
    chosen = joined_by("and", labels)
    if labels[1:]:
        return _("People gave {people}. {judge} was split between {chosen}.").format(
            people=people, judge=judge, chosen=chosen
        )
    return _("People gave {people}. {judge} chose {chosen}.").format(people=people, judge=judge, chosen=chosen)
