"""Leaving judgments out of the results. They stay on record, and so does their pay."""

from collections.abc import Collection

from django.db import transaction

from studies import budget, journey
from studies.drafts import changing
from studies.models import Exclusion, Judgment, Participant, Purpose, Slot, Study
from studies.models.record import is_excluded
from studies.statements import stated
from tenancy.refusals import Problem, Refusal

MAX_AT_ONCE = 1000


@transaction.atomic
def exclude(
    study: Study, *, rater: str = "", judgments: Collection[int] = (), rule: str = "", reason: str, actor: str
) -> list[Exclusion]:
    """Some judgments, or all of a rater's, who then gets no further task. Doing it again adds nothing."""
    reason, known = stated(reason, "reason"), [one.key for one in study.protocol.rules.exclude]
    if bool(rater) == bool(judgments) or len(judgments) > MAX_AT_ONCE:
        raise Refusal(f"Name either a rater, or up to {MAX_AT_ONCE:,} judgments.")
    if rule and rule not in known:
        advice = f"Name one of {', '.join(known)}, or none." if known else "Leave it out."
        raise Refusal(Problem(f"`rules.exclude` has no such rule. {advice}", field="rule"))
    work = Judgment.objects.filter(study=study, purpose=Purpose.WORK)
    if rater:
        work = work.filter(rater=_dismiss(study, rater).rater_id)
    elif strangers := set(judgments) - set((work := work.filter(pk__in=judgments)).values_list("pk", flat=True)):
        raise Refusal(Problem(f"Judgment {min(strangers)} is not among this study's work.", field="judgments"))
    with changing(study, "study.exclude", actor=actor, rater=rater, judgments=list(judgments), reason=reason) as study:
        new = list(work.filter(~is_excluded()).select_related("slot"))
        replacing = study.is_running and not budget.is_spent(study)
        owner = {"organization_id": study.organization_id, "study": study}
        Slot.objects.bulk_create(
            Slot(**owner, unit_id=slot.unit_id, position=slot.position, order=slot.order, block=slot.block)
            for slot in (judgment.slot for judgment in new)
            if slot and replacing
        )
        grounds = {"rule": rule, "declared": _was_declared(study, rule), "reason": reason, "author": actor}
        return Exclusion.objects.bulk_create(
            Exclusion(**owner, **grounds, judgment=one, replaced=replacing and bool(one.slot)) for one in new
        )


def _dismiss(study: Study, pseudonym: str) -> Participant:
    participant = Participant.objects.filter(study=study, rater__pseudonym=pseudonym).first()
    if participant is None:
        raise Refusal(Problem("No rater with that pseudonym has joined this study.", field="rater"))
    return journey.dismiss(participant, Participant.Stage.EXCLUDED)


def _was_declared(study: Study, key: str) -> bool:
    """A rule that was added or reworded by an amendment was not."""
    now = [rule for rule in study.document["rules"]["exclude"] if rule["key"] == key]
    return bool(now) and now[0] in study.preregistration["protocol"]["rules"]["exclude"]
