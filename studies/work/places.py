"""Quotas on the public page. Someone who leaves, fails, is excluded or falls idle gives their place back."""

from collections import Counter
from datetime import UTC, datetime, timedelta

from django.db.models import Exists, OuterRef, Q

from raters.models import Invitation
from studies.models import Participant, Study
from studies.work.locking import lock_study

FOR_GOOD = datetime(9000, 1, 1, tzinfo=UTC)


def taken(study: Study, now: datetime) -> Counter[str]:
    """Counts the places that are held, by group."""
    out = Q(stage__in=(Participant.Stage.FAILED, Participant.Stage.UNEXAMINED)) | Q(exclusion__isnull=False)
    dropped = Participant.objects.filter(out, invitation=OuterRef("pk"))
    holders = Invitation.objects.filter(~Exists(dropped), study_id=study.pk, revoked=False, place_until__gt=now)
    return Counter(holders.values_list("group", flat=True))


def is_full(study: Study, now: datetime, group: str | None = None) -> bool:
    """Says whether it is full for this group or, with none named, for every group."""
    recruit = study.protocol.recruit
    if not (recruit.places or recruit.quotas):
        return False
    held, groups = taken(study, now), recruit.groups if group is None else [group]
    closed = bool(groups) and all(name in recruit.quotas and held[name] >= recruit.quotas[name] for name in groups)
    return closed or bool(recruit.places and held.total() >= recruit.places)


def has_room(study: Study, invitation: Invitation, now: datetime) -> bool:
    """Quotas are for those who signed up. Whom you invite is up to you."""
    holds = invitation.place_until is not None and invitation.place_until > now
    return invitation.source != Invitation.Source.SIGN_UP or holds or not is_full(study, now, invitation.group)


def keep(study: Study, invitation: Invitation, now: datetime, *, busy_until: datetime) -> bool:
    """Holds their place for longer, or takes a free one. Call it in a transaction, after any rater's lock."""
    if invitation.source != Invitation.Source.SIGN_UP:
        return True
    if invitation.place_until is None or invitation.place_until <= now:
        lock_study(study)  # Newcomers take turns, until each has written their place.
        if not has_room(study, invitation, now):
            return False
    hold(study, invitation, busy_until)
    return True


def hold(study: Study, invitation: Invitation, busy_until: datetime) -> None:
    until = busy_until + timedelta(hours=study.protocol.recruit.idle_hours)
    if invitation.place_until is None or invitation.place_until < until - timedelta(seconds=30):
        _save_place(invitation, until)


def finish(participant: Participant, now: datetime) -> None:
    _save_place(participant.invitation, FOR_GOOD if participant.worked else now)


def give_back(invitation: Invitation, now: datetime) -> None:
    _save_place(invitation, now)


def _save_place(invitation: Invitation, until: datetime) -> None:
    if invitation.source == Invitation.Source.SIGN_UP and invitation.place_until != until:
        invitation.place_until = until
        invitation.save(update_fields=["place_until"])
