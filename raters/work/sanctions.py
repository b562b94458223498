"""Decisions against a rater, and appeals. `studies` carries them out, and undoes them."""

import uuid

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from juryroom.core.errors import Conflict
from juryroom.core.messages import Text, in_english
from juryroom.core.typed_text import required_text
from raters.models import Appeal, Rater, Sanction
from raters.pool import people
from tenancy.records import audit


def impose(rater: Rater, kind: str, reason: Text, *, study_id: uuid.UUID, rubric_hash: str, actor: str) -> Sanction:
    sanction = Sanction.objects.create(
        organization_id=rater.organization_id,
        rater=rater,
        study_id=study_id,
        rubric_hash=rubric_hash,
        kind=kind,
        reason=reason,
        author=actor,
    )
    audit.record(rater.organization_id, f"rater.{kind}", rater, actor=actor, sanction=str(sanction.pk))
    return sanction


def sanctions_of(rater: Rater) -> QuerySet[Sanction]:
    return Sanction.objects.filter(rater=rater).select_related("appeal").order_by("-created_at")


@transaction.atomic
def appeal(sanction: Sanction, text: str) -> None:
    """Files the one appeal against a sanction. Until it is decided, sending it again replaces its text."""
    text, rater = required_text(text, "appeal"), people.lock_rater(sanction.rater_id)
    sanction.refresh_from_db()
    if sanction.lifted_at or Appeal.objects.filter(sanction=sanction).exclude(state=Appeal.State.OPEN).exists():
        raise Conflict(_("This has been decided already."))
    Appeal.objects.update_or_create(organization_id=rater.organization_id, sanction=sanction, defaults={"text": text})


def lift(sanction: Sanction, reason: Text, *, actor: str) -> None:
    """Lifts a sanction, and upholds any open appeal against it. The caller holds the rater's lock."""
    if sanction.lifted_at:
        raise Conflict(_("This decision has been lifted already."))
    sanction.lifted_at, sanction.lifted_by, sanction.lifting_reason = timezone.now(), actor, reason
    sanction.save()
    _decide_open_appeal(sanction, Appeal.State.UPHELD, reason, actor)
    audit.record(sanction.organization_id, "rater.lift", sanction.rater, actor=actor, sanction=str(sanction.pk))


def refuse_appeal(sanction: Sanction, reason: Text, *, actor: str) -> None:
    if not _decide_open_appeal(sanction, Appeal.State.REFUSED, reason, actor):
        raise Conflict(_("No appeal against this decision is open."))
    audit.record(sanction.organization_id, "appeal.refuse", sanction.rater, actor=actor, sanction=str(sanction.pk))


def _decide_open_appeal(sanction: Sanction, state: Appeal.State, reason: Text, actor: str) -> int:
    waiting = Appeal.objects.filter(sanction=sanction, state=Appeal.State.OPEN)
    return waiting.update(state=state, decision=in_english(reason), decided_by=actor, decided_at=timezone.now())
