"""Leaving judgments out of the results, and bringing them back. They stay on record, and so does their pay."""

from collections import defaultdict
from collections.abc import Collection
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from juryroom.core.errors import Problem, Refusal
from juryroom.core.messages import Message, with_commas
from juryroom.core.typed_text import required_text
from raters.models import Sanction
from raters.pool import people
from raters.work import sanctions
from studies.enrollment.names import mask_systems, scrub_for_rater, scrub_for_record
from studies.models import Displacement, ExcludedCase, Exclusion, Judgment, Participant, Slot, Study, Task
from studies.models.evidence import JudgmentQuerySet
from studies.work import budget, participants, sealing
from studies.work.locking import change_study

MAX_AT_ONCE = 1000


@transaction.atomic
def exclude(
    study: Study,
    *,
    rater: str = "",
    case: str = "",
    judgments: Collection[int] = (),
    rule: str = "",
    ask_again: bool | None = None,
    reason: str,
    actor: str,
) -> list[Exclusion]:
    """Excludes some judgments, all of a case's, or all of a rater's, who then gets no further task.

    By default, other raters are asked instead, except for a case. A case that is not asked again also loses the
    judgments that come later. Doing it again adds nothing.
    """
    reason, known = required_text(reason, "reason"), [listed.key for listed in study.protocol.rules.exclude]
    if sum(map(bool, (rater, case, judgments))) != 1 or len(judgments) > MAX_AT_ONCE:
        raise Refusal(_("Name either a rater, a case, or up to {most:,} judgments.").format(most=MAX_AT_ONCE))
    if rule and rule not in known:
        advice = _("Name one of {names}, or none.").format(names=with_commas(known)) if known else _("Leave it out.")
        raise Refusal(Problem(Message("`rules.exclude` has no such rule. {advice}", advice=advice), field="rule"))
    grounds: dict[str, Any] = {"rule": rule, "declared": _was_declared(study, rule), "reason": reason, "actor": actor}
    grounds["ask_again"] = not case if ask_again is None else ask_again
    if rater:
        return _exclude_rater(study, rater, grounds)
    work = work_on_case(study, case, actor) if case else study.judgments.work().filter(pk__in=judgments)
    if strangers := set(judgments) - set(work.values_list("pk", flat=True)):
        raise Refusal(
            Problem(_("Judgment {name} is not among this study's work.").format(name=min(strangers)), field="judgments")
        )
    people.lock_pool(study.organization_id)
    if case and study.is_running and not grounds["ask_again"]:
        _exclude_later_judgments(study, case, grounds)
    authors = Participant.objects.filter(study=study, rater__in=work.values("rater")).order_by("rater")
    return [
        row
        for participant in [*map(participants.lock, authors)]
        for row in exclude_answers(participant, work, **grounds)
    ]


def lock_raters_of_case(study: Study, key: str) -> None:
    """Locks everyone who was shown the case, so that no answer on it is stored until the transaction ends."""
    shown = Task.objects.filter(unit__study=study, unit__case__key=key).values("participant")
    for participant in study.participants.filter(pk__in=shown).order_by("rater"):
        participants.lock(participant)


def _exclude_later_judgments(study: Study, key: str, grounds: dict[str, Any]) -> None:
    lock_raters_of_case(study, key)
    case = study.cases.only("study").get(key=key)
    if study.excluded_cases.filter(case=case).exists():
        return
    reason = scrub_for_record(study, grounds["reason"], "reason")
    with change_study(study, "study.exclude_case", actor=grounds["actor"], case=key):
        ExcludedCase.objects.create(
            organization_id=study.organization_id,
            study=study,
            case=case,
            rule=grounds["rule"],
            declared=grounds["declared"],
            reason=reason,
            reason_for_raters=mask_systems(study, reason),
            author=grounds["actor"],
        )


def work_on_case(study: Study, key: str, member: str) -> JudgmentQuerySet:
    sealing.require_done_rating(study, member)
    if not study.cases.filter(key=key).exists():
        raise Refusal(Problem(_("This study has no case “{case}”.").format(case=key), field="case"))
    return study.judgments.work().filter(case__key=key)


def decisions_within(work: JudgmentQuerySet) -> QuerySet[Sanction]:
    """Returns the standing decisions that exclude some of this work, and nothing else."""
    on_work = Exclusion.objects.filter(judgment__in=work).values("sanction")
    wider = Exclusion.objects.filter(sanction__in=on_work).exclude(judgment__in=work).values("sanction")
    return Sanction.objects.filter(pk__in=on_work, kind=Sanction.Kind.ANSWERS, lifted_at=None).exclude(pk__in=wider)


def exclude_answers(participant: Participant, answers: QuerySet[Judgment], **grounds: Any) -> list[Exclusion]:
    """Excludes those of the answers that are this rater's work. The caller holds the rater's lock."""
    new = _work_of(participant).not_excluded().filter(pk__in=answers.values("pk"))
    return (
        _record_exclusions(participant, new, _impose_sanction(participant, Sanction.Kind.ANSWERS, grounds), **grounds)
        if new
        else []
    )


def restore(study: Study, sanction: Sanction, *, actor: str) -> None:
    """Undoes a lifted exclusion. Each unit keeps its count: a replacement is withdrawn, or its answer is surplus."""
    with change_study(study, "study.restore", actor=actor, sanction=str(sanction.pk)) as study:
        units = Exclusion.objects.filter(sanction=sanction).values("judgment__unit")
        slots = list(Slot.objects.filter(unit__in=units).select_for_update(no_key=True).order_by("-pk"))
        standing: Any = Judgment.objects.filter(unit__in=units).counted(with_referred=True).with_slots()
        answers, slots_by_unit = dict(standing.values_list("filled_slot", "pk")), defaultdict(list)
        for slot in (slot for slot in slots if not slot.filled or slot.pk in answers):
            slots_by_unit[slot.unit_id].append(slot)
        restored = {(row.judgment.unit_id, str(row.judgment.order)) for row in _exclusions_under(sanction)}
        wanted = dict(study.units.filter(pk__in=units).values_list("pk", "wanted"))
        for unit, unit_slots in slots_by_unit.items():
            due = study.protocol.design.judgments_per_unit if wanted[unit] is None else wanted[unit]
            # Unanswered ones go first, then those that stood in for the same display order.
            spare = sorted(
                (slot for slot in unit_slots if slot.is_replacement),
                key=lambda slot: (slot.filled, (unit, str(slot.order)) not in restored),
            )
            for slot in spare[: max(0, len(unit_slots) - (due or 0))]:
                if slot.filled:
                    owner = {"organization_id": study.organization_id, "study": study}
                    Displacement.objects.create(**owner, judgment_id=answers[slot.pk], author=actor)
                else:
                    Slot.objects.filter(pk=slot.pk).update(filled=True, holder=None)


def _exclusions_under(sanction: Sanction) -> QuerySet[Exclusion]:
    return Exclusion.objects.filter(sanction=sanction).select_related("judgment")


def _exclude_rater(study: Study, pseudonym: str, grounds: dict[str, Any]) -> list[Exclusion]:
    joined = Participant.objects.filter(study=study, rater__pseudonym=pseudonym.replace("\0", "")).first()
    if joined is None:
        raise Refusal(Problem(_("No rater with that pseudonym has joined this study."), field="rater"))
    if (participant := participants.lock(joined)).exclusion_id:
        return []
    participants.put_down(participant)
    participant.exclusion = sanction = _impose_sanction(participant, Sanction.Kind.EXCLUSION, grounds)
    participant.feedback_on = None
    if participant.member:  # They may now see the results, so no appeal brings them back to work.
        participant.stage = Participant.Stage.FINISHED
    participant.save()
    return _record_exclusions(participant, _work_of(participant), sanction, **grounds)


def _work_of(participant: Participant) -> JudgmentQuerySet:
    return Judgment.objects.work().filter(study_id=participant.study_id, rater_id=participant.rater_id)


def _impose_sanction(participant: Participant, kind: str, grounds: dict[str, Any]) -> Sanction:
    study = participant.study
    reason = scrub_for_rater(study, participant.rater, grounds["reason"])
    return sanctions.impose(
        participant.rater,
        kind,
        reason,
        study_id=study.pk,
        rubric_hash=participant.qualified_rubric,
        actor=grounds["actor"],
    )


def _record_exclusions(
    participant: Participant,
    work: JudgmentQuerySet,
    sanction: Sanction,
    *,
    actor: str,
    ask_again: bool = True,
    **grounds: Any,
) -> list[Exclusion]:
    """Returns the rows of those that were not yet excluded. The others get one too, as either may be lifted."""
    with change_study(participant.study, "study.exclude", actor=actor, sanction=str(sanction.pk)) as study:
        replacing = ask_again and study.is_running and not budget.is_spent(study)
        owner = {"organization_id": study.organization_id}
        judgments: Any = work.with_slots().with_standing().select_related("unit")
        filled = {slot.pk: slot for slot in Slot.objects.filter(pk__in=judgments.values("filled_slot"))}
        rows, slots, grounds["reason"] = [], [], scrub_for_record(study, grounds["reason"], "reason")
        for judgment in judgments:
            slot = filled.get(judgment.filled_slot)
            if replaced := bool(
                replacing and slot and not (judgment.is_excluded or judgment.is_surplus or judgment.unit.withdrawn)
            ):
                same = {name: getattr(slot, name) for name in ("unit_id", "position", "order", "block")}
                slots.append(Slot(**owner, **same, study=study, is_replacement=True))
            rows.append(
                Exclusion(
                    **owner,
                    **grounds,
                    study=study,
                    author=actor,
                    sanction=sanction,
                    judgment=judgment,
                    replaced=replaced,
                )
            )
        Slot.objects.bulk_create(slots)
        return [
            row
            for row, judgment in zip(Exclusion.objects.bulk_create(rows), judgments, strict=True)
            if not judgment.is_excluded
        ]


def _was_declared(study: Study, key: str) -> bool:
    """Says whether the rule was preregistered. One that an amendment added or reworded was not."""
    current = [rule for rule in study.document["rules"]["exclude"] if rule["key"] == key]
    return bool(current) and current[0] in study.preregistration["protocol"]["rules"]["exclude"]
