"""How far a study has come, who is working on it, and what it has cost."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal

from django.db.models import Count, Exists, OuterRef, QuerySet
from django.utils import timezone

from raters.invitations import invitation_url
from raters.models import ExamAttempt, Invitation
from raters.money import major_units
from studies.models import Judgment, Participant, Slot, Study

STANDING = ("stage", "block", "worked", "qualification", "earned", "active_seconds")


@dataclass(frozen=True)
class Spending:
    currency: str
    earned: Decimal
    shortfall: Decimal
    budget: Decimal | None
    budget_spent: bool


@dataclass(frozen=True)
class Progress:
    slots: int
    filled: int
    leased: int
    complete: bool
    raters_invited: int
    raters_joined: int
    raters_qualified: int
    raters_failed: int
    new_raters_needed: int
    spending: Spending | None


@dataclass(frozen=True)
class RaterStanding:
    rater: str
    name: str
    population: str
    group: str
    stage: str
    exam: str | None
    tasks: int
    active_seconds: int
    earned: Decimal | None
    shortfall: Decimal | None
    url: str | None


def progress_of(study: Study) -> Progress:
    participants = list(Participant.objects.filter(study=study).only(*STANDING))
    failed = sum(participant.stage == Participant.Stage.FAILED for participant in participants)
    owed = Slot.objects.none() if study.is_draft else Slot.objects.filter(study=study, filled=False)
    unfilled = owed.count()
    return Progress(
        slots=study.plan.slots,
        filled=study.plan.slots - unfilled,
        leased=owed.filter(free_at__gt=timezone.now()).count() if study.is_running else 0,
        complete=not study.is_draft and not unfilled,
        raters_invited=invitations_to(study).count(),
        raters_joined=len(participants),
        raters_qualified=sum(one.stage == Participant.Stage.WORK or bool(one.qualification_id) for one in participants),
        raters_failed=failed,
        new_raters_needed=_new_raters_needed(study, owed, participants) if unfilled else 0,
        spending=_spending(study, participants),
    )


def invitations_to(study: Study) -> QuerySet[Invitation]:
    return Invitation.objects.filter(study_id=study.pk).select_related("rater").order_by("pk")


def standings(study: Study, invitations: Iterable[Invitation], *, reveal: bool) -> list[RaterStanding]:
    """Names and links are left out unless `reveal`: a link lets its holder rate, and a name undoes the pseudonym."""
    invitations, pay = list(invitations), study.protocol.pay
    raters = [invitation.rater_id for invitation in invitations]
    joined = {row.rater_id: row for row in Participant.objects.filter(study=study, rater__in=raters)}
    attempts = ExamAttempt.objects.filter(study_id=study.pk, rater__in=raters).order_by("number")
    exams = {attempt.rater_id: f"{attempt} on attempt {attempt.number}" for attempt in attempts}
    rows = []
    for invitation in invitations:
        rater, did = invitation.rater, joined.get(invitation.rater_id) or Participant(stage="invited")
        rows.append(
            RaterStanding(
                rater=rater.pseudonym,
                name=rater.name if reveal else "",
                population=rater.population,
                group=rater.group or rater.population,
                stage=did.stage,
                exam=exams.get(rater.pk),
                tasks=did.worked,
                active_seconds=round(did.active_seconds),
                earned=major_units(did.earned, pay.currency) if pay else None,
                shortfall=major_units(pay.shortfall(did.earned, did.active_seconds), pay.currency) if pay else None,
                url=invitation_url(invitation) if reveal else None,
            )
        )
    return rows


def _new_raters_needed(study: Study, owed: QuerySet[Slot], participants: list[Participant]) -> int:
    """At least: each block needs raters for its neediest unit, and room for all its slots under `max_per_rater`."""
    most = study.protocol.design.max_per_rater or math.inf
    able = [one for one in participants if one.is_active and one.worked < most]
    begun = Judgment.objects.filter(Exists(owed.filter(unit=OuterRef("unit"))), study=study)
    begun = begun.filter(rater__in=Participant.objects.filter(pk__in=[one.pk for one in able]).values("rater"))
    used_up = begun.values_list("block", "unit").annotate(raters=Count("rater", distinct=True))
    spent = {(block, unit): raters for block, unit, raters in used_up}
    neediest: Counter[int] = Counter()
    slots: Counter[int] = Counter()
    for block, unit, count in owed.values_list("block", "unit").annotate(count=Count("pk")).iterator():
        neediest[block] = max(neediest[block], count + spent.get((block, unit), 0))
        slots[block] += count
    needed = 0
    for block, count in slots.items():
        own = [one for one in able if one.block == block]
        beyond = count - sum(most - one.worked for one in own)
        needed += max(
            0, neediest[block] - len(own), math.ceil(beyond / study.plan.most_work(study.protocol)) if beyond > 0 else 0
        )
    return max(0, needed - sum(one.block is None for one in able))


def _spending(study: Study, participants: list[Participant]) -> Spending | None:
    pay = study.protocol.pay
    if pay is None:
        return None
    earned = sum(participant.earned for participant in participants)
    shortfall = sum(pay.shortfall(participant.earned, participant.active_seconds) for participant in participants)
    return Spending(
        currency=pay.currency,
        earned=major_units(earned, pay.currency),
        shortfall=major_units(shortfall, pay.currency),
        budget=None if pay.budget is None else major_units(pay.budget_units, pay.currency),
        budget_spent=pay.is_spent(earned),
    )
