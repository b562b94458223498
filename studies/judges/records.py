"""Judges and their labels as they leave the server: in a dossier, by the API and in a download."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from functools import cache
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet, Sum

from studies.formats.dossier import Row
from studies.judges.added_units import added_units
from studies.judges.doubts import doubts_in
from studies.judges.roster import judges_of
from studies.judges.tuning import is_for_tuning
from studies.models import Judge, JudgeLabel, Study
from studies.protocol.judge_settings import TUNED_ON, ModelJudge, dollars
from studies.work.material import frozen_layout

WAITING = JudgeLabel.State.WAITING
FEW_CASES = 500  # More would not fit in one query's parameters.


@dataclass(frozen=True)
class LabelRecord:
    id: int
    judge: str
    version: int
    kind: str
    case: str
    systems: list[str]  # In the order shown.
    vote: int
    labels: dict[str, Any]
    reasons: dict[str, str]
    score: float | None
    failure: str | None
    model: str | None
    prompt_hash: str | None
    rubric_revision: str | None
    settings: dict[str, Any]
    reply: str
    input_tokens: int
    output_tokens: int
    cost: str
    answered_at: datetime | None


def labels_of(study: Study) -> QuerySet[JudgeLabel]:
    """Returns the finished labels of every version of the study's judges."""
    labels = JudgeLabel.objects.filter(judge__study=study).exclude(state=WAITING).select_related("judge", "case")
    return labels.defer("case__prompt", "case__materials").order_by("pk")


def locked_among(study: Study, keys: Collection[str]) -> set[str]:
    """Returns the cases on which no page shows a judge's label. One that has no prompt here goes by its name."""
    cases = study.cases.all()
    if len(keys) <= FEW_CASES:
        cases = cases.filter(key__in=keys)
    for_tuning = {key: is_for_tuning(prompt) for key, prompt in cases.values_list("key", "prompt").iterator()}
    return {key for key in keys if not (for_tuning[key] if key in for_tuning else is_for_tuning(key))}


def label_record(label: JudgeLabel) -> LabelRecord:
    same = ("systems", "vote", "labels", "reasons", "score", "reply", "input_tokens", "output_tokens", "answered_at")
    return LabelRecord(
        id=label.pk,
        judge=label.judge.name,
        version=label.judge.version,
        kind=label.judge.document["kind"],
        case=label.case.key,
        failure=label.failure or None,
        model=label.model or None,
        prompt_hash=label.prompt_hash or None,
        rubric_revision=label.rubric_hash or None,
        settings=label.judge.document,
        cost=str(dollars(label.cost)),
        **{name: getattr(label, name) for name in same},
    )


def current_labels(judge: Judge) -> QuerySet[JudgeLabel]:
    """Returns the judge's labels under the rubric as it is worded now, waiting or not."""
    return JudgeLabel.objects.filter(judge=judge, rubric_hash=judge.rubric_hash)


def cost_of(judge: Judge) -> Decimal:
    """Returns what this version has cost in all its runs, in dollars, with the calls that brought no label."""
    return dollars(judge.labels.aggregate(cost=Sum("cost"))["cost"] or 0)


def rows_of(judge: Judge, rubric_hash: str | None = None, **only: Any) -> Iterator[Row]:
    """Yields the labels of the units that were asked in full, as one order alone would carry its bias."""
    labels = JudgeLabel.objects.filter(judge=judge, rubric_hash=rubric_hash or judge.rubric_hash)
    whole = labels.filter(~Exists(labels.filter(unit=OuterRef("unit"), state=WAITING))).order_by("answered_at", "pk")
    whole = whole.filter(**only)
    columns = ("systems", "lengths", "vote", "labels", "score", "failure", "prompt_hash")
    for case, *rest in whole.values_list("case__key", *columns).iterator():
        yield dict(zip(columns, rest, strict=True), judge=judge.name, case=case)


def label_rows(study: Study) -> Iterator[Row]:
    return (row for judge in list(judges_of(study).select_related("study")) for row in rows_of(judge))


def doubt_rows(study: Study) -> Iterator[Row]:
    """Yields every doubt that was due to go to people, in their sample or beyond, even of a replaced version."""
    only: dict[str, bool] = {}
    if study.protocol.design.ongoing:
        only = {"daily": True}
        versions = JudgeLabel.objects.filter(judge__study=study, daily=True).values_list("judge", "rubric_hash")
    else:
        versions = study.referrals.values_list("judge", "rubric_hash")  # type: ignore[assignment]
    for judge_id, rubric_hash in sorted(versions.distinct()):
        judge = study.judges.get(pk=judge_id)
        for case, *systems in doubts_in(rows_of(judge, rubric_hash, **only), judge.settings.asked(study.protocol)):
            yield {"case": case, "systems": systems}


def _units_in(study: Study) -> int:
    """Counts the units that a judge could be asked about, in people's sample and beyond it."""
    if study.is_draft or study.protocol.is_adaptive:
        return study.units.count()
    beyond = added_units(study, sampled=False)
    if study.protocol.design.sample:
        beyond += frozen_layout(study).units(beyond_the_sample=True)
    return study.plan.units + len({tuple(output.id for output in unit.outputs) for unit in beyond})


def _reach_of(judge: Judge, units_in_study: int) -> dict[str, int]:
    """Counts the units on which the judge has been asked in full, and all that there are."""
    units = current_labels(judge).values("unit").distinct()
    laid_out = units.count()
    return {"asked": laid_out - units.filter(state=WAITING).count(), "units": max(units_in_study, laid_out)}


def judge_rows(study: Study) -> Iterator[Row]:
    """Yields the dossier's entry for each current judge."""
    first = study.referrals.first()
    # Until the referrer has seen every unit, another judge's units hold doubts that nobody knows of.
    # An ongoing study refers only the doubts of its daily labelling, which are all known.
    is_whole = study.protocol.design.ongoing or (
        first and not first.judge.labels.filter(rubric_hash=first.rubric_hash, state=WAITING).exists()
    )
    units_in_study = cache(lambda: _units_in(study))
    every_version = [judge.settings for judge in study.judges.all()]
    answered = JudgeLabel.objects.filter(judge__study=study).exclude(state=WAITING)
    tried = Judge.objects.filter(Exists(answered.filter(judge=OuterRef("pk"))), study=study)
    for judge in list(judges_of(study).select_related("study")):
        labels = current_labels(judge).filter(~Q(model=""))
        asked_as = sorted(set(labels.values_list("model", "setup").distinct()))
        yield {
            "judge": judge.name,
            "version": judge.version,
            "settings": judge.document,
            "fingerprint": judge.fingerprint,
            "variant_of": judge.variant_of or None,
            "created_at": judge.created_at.isoformat(),
            "served_models": sorted({model for model, _ in asked_as}),
            "prompts": len({setup for _, setup in asked_as}),
            "cost": str(cost_of(judge)),
            "reach": _reach_of(judge, units_in_study()) if isinstance(judge.settings, ModelJudge) else None,
            "reworded": answered.filter(judge=judge).exclude(rubric_hash=judge.rubric_hash).exists(),
            "judges_tried": tried.filter(document__kind="judge").count(),
            "uses_referrals": bool(
                first and (is_whole or (first.judge_id, first.rubric_hash) == (judge.pk, judge.rubric_hash))
            ),
            # The same judge under another name has seen the same labels.
            "tuned_on": max(
                (other.tuned_on for other in every_version if other.fingerprint() == judge.settings.fingerprint()),
                key=TUNED_ON.index,
            ),
        }
