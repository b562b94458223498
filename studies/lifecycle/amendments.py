"""Changing a frozen protocol. It takes a reason, and never touches what the units or their scoring rest on."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext as _

from juryroom.core.errors import Conflict, Problem, Refusal
from juryroom.core.messages import listed, plural
from studies.enrollment.consent import consent_terms
from studies.enrollment.names import scrub_for_record
from studies.formats.bundle import frozen_hash
from studies.lifecycle.drafts import set_protocol
from studies.lifecycle.readiness.design import unknown_names
from studies.models import Amendment, Study
from studies.protocol.checks import patched, validate_protocol
from studies.protocol.schema import Protocol, wording_of
from studies.work.eligibility import unknown_studies
from studies.work.locking import change_study
from studies.work.rubrics import as_asked_now, record_revision

FROZEN = (
    "exam",
    "checks",
    "analysis.sealed",
    "analysis.looks",
    "design.judgments_per_unit",
    "design.pairs",
    "design.exposure",
    "design.block_size",
    "design.sample",
    "design.self_naming",
    "design.empty_outputs",
    "design.missing_outputs",
    "design.mask_terms",
    "design.reasoning",
)
FROZEN_WITH_LOOKS = ("analysis", "instructions", "criteria", "design.cluster")


def amend(
    study: Study, patch: Any, reason: str, *, replace: bool = False, set_aside: bool = False, actor: str
) -> Amendment:
    """Amends the protocol. `set_aside` accepts that a new wording takes the judgments so far out of the results."""
    reason = scrub_for_record(study, reason, "reason")
    with change_study(study, "study.amend", actor=actor, reason=reason) as study:
        if study.is_draft:
            raise Conflict(_("A draft needs no amendment. Edit it."))
        before = study.protocol
        after = validate_protocol(patch if replace else patched(study.document, patch)).settled()
        changes = list(_differences(before.document(), after.document(), ""))
        if not changes:
            raise Refusal(_("That changes nothing."))
        unknown = [*unknown_names(study, after), *unknown_studies(after.recruit)]
        if problems := [*_forbidden_changes(before, after, changes), *map(Problem, unknown)]:
            raise Conflict(*problems)
        _check_rewording(study, after, set_aside)
        terms = consent_terms(study)
        set_protocol(study, after)
        if consent_terms(study) != terms or before.recruit.demographics != after.recruit.demographics:
            study.terms_version += 1
        study.protocol_hash = frozen_hash(study.document, study.preregistration["checksums"])
        study.rubric_hash = after.rubric_hash()
        record_revision(study, actor=actor)
        return Amendment.objects.create(
            organization_id=study.organization_id,
            study=study,
            author=actor,
            reason=reason,
            document=study.document,
            changes=changes,
            protocol_hash=study.protocol_hash,
            judgments=study.judgments.work().count(),
            sealed=study.sealed,
        )


def _differences(before: Any, after: Any, path: str) -> Iterator[dict[str, Any]]:
    if path == "criteria":
        before, after = ({criterion["key"]: criterion for criterion in criteria} for criteria in (before, after))
    if isinstance(before, dict) and isinstance(after, dict):
        for key in before | after:
            yield from _differences(before.get(key), after.get(key), f"{path}.{key}".lstrip("."))
    elif before != after:
        yield {"key": path, "before": before, "after": after}


def _forbidden_changes(before: Protocol, after: Protocol, changes: list[dict[str, Any]]) -> Iterator[Problem]:
    fixed = FROZEN + (FROZEN_WITH_LOOKS if before.looks > 1 else ())
    for key in (change["key"] for change in changes):
        if any(f"{key}.".startswith(f"{frozen}.") for frozen in fixed):
            yield Problem(_("The study's work rests on this, so it cannot be amended. Clone the study."), field=key)
    old, new = (
        [(criterion.key, criterion.answers(), criterion.scoring()) for criterion in protocol.criteria]
        for protocol in (before, after)
    )
    if old != new:
        message = _("Only wording can be amended: not the criteria themselves, their answers, weights or tolerance.")
        yield Problem(message, field="criteria")
    if before.pay != after.pay and not _pays_no_less(before, after):
        message = _("Raters agreed to these terms. Pay can be raised and the budget changed, but no more than that.")
        yield Problem(message, field="pay")


def _check_rewording(study: Study, after: Protocol, set_aside: bool) -> None:
    old, new = study.protocol.rubric(), after.rubric()
    reworded = [key for key in after.keys if wording_of(old, key) != wording_of(new, key)]
    if not reworded:
        return
    work = study.judgments.work().not_surplus()
    used = study.rubric_revisions.filter(rubric_hash__in=work.values("rubric_hash"))
    going_back = all(any(wording_of(row.rubric, key) == wording_of(new, key) for row in used) for key in reworded)
    left = 0 if study.is_closed else study.slots.filter(filled=False, free_at__lte=timezone.now()).count()
    if not (left or going_back):
        raise Conflict(
            Problem(_("No task is left that a new wording could apply to. Clone the study."), field="criteria")
        )
    current, work = as_asked_now(study), study.judgments.counted(with_referred=True)
    lost = work.filter(rubric_hash__in={revision for key in reworded for revision in current[key]}).count()
    if lost and not set_aside:
        raise Conflict(
            _(
                "Labels under different wordings are never pooled, so this takes {judgments} out of the results "
                "on {names}, with {left:,} still to be handed out. If that is worth it, choose to set them aside, "
                'or send "set_aside": true.'
            ).format(judgments=plural("{count} judgment", "{count} judgments", lost), names=listed(reworded), left=left)
        )


def _pays_no_less(before: Protocol, after: Protocol) -> bool:
    old, new, none = before.pay, after.pay, Decimal(0)
    if not (old and new and old.currency == new.currency):
        return False
    return all(
        (getattr(new, rate) or none) >= (getattr(old, rate) or none)
        for rate in ("per_task", "per_hour", "hourly_floor")
    )
