"""Changing a frozen protocol. It takes a reason, and never touches what the units or their scoring rest on."""

import copy
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext as _

from juryroom.core.errors import Conflict, Problem, Refusal
from juryroom.core.messages import listed, plural
from studies.enrollment.consent import consent_terms
from studies.enrollment.names import scrub_for_record
from studies.formats.chain import amended_details
from studies.lifecycle.changes import record_change
from studies.lifecycle.drafts import set_protocol
from studies.lifecycle.readiness.design import unknown_names
from studies.models import Amendment, Change, Study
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
    "design.opponents",
    "design.exposure",
    "design.block_size",
    "design.sample",
    "design.self_naming",
    "design.empty_outputs",
    "design.missing_outputs",
    "design.mask_terms",
    "design.reasoning",
    "design.ongoing",
)
FROZEN_WITH_LOOKS = ("analysis", "instructions", "criteria", "design.cluster")


@dataclass(frozen=True)
class Proposal:
    """An amendment that is allowed, and what it would do."""

    protocol: Protocol
    changes: list[dict[str, Any]]
    reworded: list[str]  # The keys of the criteria that raters would read differently.
    judgments_set_aside: int
    tasks_left: int
    needs_new_consent: bool


class UnconfirmedRewording(Conflict):
    def __init__(self, proposal: Proposal) -> None:
        judgments = plural("{count} judgment", "{count} judgments", proposal.judgments_set_aside)
        super().__init__(
            _(
                "Labels under different wordings are never pooled, so this takes {judgments} out of the results "
                "on {names}, with {left:,} still to be handed out. If that is worth it, choose to set them aside, "
                'or send "set_aside": true.'
            ).format(judgments=judgments, names=listed(proposal.reworded), left=proposal.tasks_left)
        )


def is_frozen(protocol: Protocol, key: str) -> bool:
    """Says whether no amendment can change this dotted key, or anything under it."""
    frozen_keys = FROZEN + (FROZEN_WITH_LOOKS if protocol.looks > 1 else ())
    return any(f"{key}.".startswith(f"{frozen}.") for frozen in frozen_keys)


def propose(study: Study, document: Any) -> Proposal:
    """Checks the whole protocol as it would be after an amendment. It changes nothing."""
    if study.is_draft:
        raise Conflict(_("A draft needs no amendment. Edit it."))
    before, after = study.protocol, validate_protocol(document).settled()
    changes = list(_differences(before.document(), after.document(), ""))
    if not changes:
        raise Refusal(_("That changes nothing."))
    unknown = [*unknown_names(study, after), *unknown_studies(after.recruit)]
    if problems := [*_forbidden_changes(before, after, changes), *map(Problem, unknown)]:
        raise Conflict(*problems)
    old, new = before.rubric(), after.rubric()
    reworded = [key for key in after.keys if wording_of(old, key) != wording_of(new, key)]
    set_aside, left = _cost_of_rewording(study, new, reworded) if reworded else (0, 0)
    amended = copy.copy(study)
    set_protocol(amended, after)
    has_new_terms = consent_terms(amended) != consent_terms(study)
    needs_new_consent = has_new_terms or before.recruit.demographics != after.recruit.demographics
    return Proposal(after, changes, reworded, set_aside, left, needs_new_consent)


def amend(
    study: Study, patch: Any, reason: str, *, replace: bool = False, set_aside: bool = False, actor: str
) -> Amendment:
    """Amends the protocol. `set_aside` accepts that a new wording takes the judgments so far out of the results."""
    reason = scrub_for_record(study, reason, "reason")
    with change_study(study, "study.amend", actor=actor, reason=reason) as study:
        proposal = propose(study, patch if replace else patched(study.document, patch))
        if proposal.judgments_set_aside and not set_aside:
            raise UnconfirmedRewording(proposal)
        set_protocol(study, proposal.protocol)
        if proposal.needs_new_consent:
            study.terms_version += 1
        link = record_change(study, Change.Kind.AMENDMENT, amended_details(study.document), reason=reason, actor=actor)
        study.rubric_hash = proposal.protocol.rubric_hash()
        record_revision(study, actor=actor)
        return Amendment.objects.create(
            organization_id=study.organization_id,
            study=study,
            author=actor,
            reason=reason,
            document=study.document,
            changes=proposal.changes,
            protocol_hash=study.protocol_hash,
            judgments=link.judgments,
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
    for key in (change["key"] for change in changes):
        if is_frozen(before, key):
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


def _cost_of_rewording(study: Study, new: dict[str, Any], reworded: list[str]) -> tuple[int, int]:
    """Returns how many judgments the new rubric sets aside, and how many tasks are left for it."""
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
    return lost, left


def _pays_no_less(before: Protocol, after: Protocol) -> bool:
    old, new, none = before.pay, after.pay, Decimal(0)
    if not (old and new and old.currency == new.currency):
        return False
    return all(
        (getattr(new, rate) or none) >= (getattr(old, rate) or none)
        for rate in ("per_task", "per_hour", "hourly_floor")
    )
