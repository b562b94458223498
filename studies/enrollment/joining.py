"""Consenting to a study, leaving it, and coming back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from django.db import transaction
from django.utils.translation import get_language

from raters.models import Consent, Invitation
from raters.pool import people
from studies.enrollment.consent import consent_terms
from studies.models import Participant, Reading, Study
from studies.work import gold_tasks, journey, participants, places, timekeeping


@dataclass(frozen=True)
class Agreement:
    """What came with a rater's consent."""

    version: int
    member: str = ""  # Their address, if they are on the team.
    readings: Mapping[str, str] = field(default_factory=dict)  # How a pilot's rater understands each criterion.
    demographics: Mapping[str, str] = field(default_factory=dict)
    languages: Sequence[str] = ()
    shown_at: datetime | None = None
    seconds: float | None = None  # Spent reading, by the page's own count.


@transaction.atomic
def agree(invitation: Invitation, study: Study, agreement: Agreement, now: datetime) -> Participant | None:
    """Records a rater's consent. Returns None, storing nothing, if they may not join or the terms have changed."""
    invitation.rater = rater = people.lock_rater(invitation.rater_id)
    if participant := participants.find_participant(invitation):
        participant = participants.fresh(participant)
    if agreement.version != study.terms_version or rater.erasure_asked_at:
        return None
    if participant is None and (participant := _join(invitation, study, agreement, now)) is None:
        return None
    if participant.consent_version != study.terms_version:
        participant.rater, participant.consent_version = rater, study.terms_version
        owner = {"organization_id": study.organization_id, "rater": rater, "study_id": study.pk}
        terms = consent_terms(study)
        Consent.objects.create(**owner, version=study.terms_version, terms=terms, given_at=now)
        participant.agreed_to_paste_check, rater.mail_language = True, get_language() or "en"
        participant.demographics |= agreement.demographics
        rater.contact_days, rater.active_at = study.organization.contact_days, now
        rater.languages = rater.languages or sorted(agreement.languages)
        timekeeping.count_reading(participant, agreement.shown_at or now, now, agreement.seconds)
        participant.save()
    return participant


@transaction.atomic
def leave(participant: Participant, now: datetime) -> None:
    """Takes a rater out of the study. Their task and place go to someone else, and their answers and pay stay."""
    participant = participants.lock(participant)
    participants.put_down(participant)
    if participant.invitation.place_until != places.FOR_GOOD:
        places.give_back(participant.invitation, now)
    participant.has_left, participant.feedback_on = True, None
    if participant.member:  # They may now see the results, so this is final.
        participant.stage = Participant.Stage.FINISHED
    participant.save()


@transaction.atomic
def come_back(participant: Participant) -> None:
    participant = participants.lock(participant)
    participant.has_left = bool(participant.rater.erasure_asked_at)
    participant.save()


def _join(invitation: Invitation, study: Study, agreement: Agreement, now: datetime) -> Participant | None:
    if journey.step_before_joining(invitation, study, now).name != "consent":
        return None
    if not places.keep(study, invitation, now, busy_until=now):
        return None
    participant = Participant(
        organization_id=study.organization_id,
        study=study,
        rater=invitation.rater,
        invitation=invitation,
        member=agreement.member,
        rubric_hash=study.rubric_hash,
    )
    gold_tasks.begin(participant, now)
    participant.save()
    Reading.objects.bulk_create(
        Reading(organization_id=study.organization_id, participant=participant, criterion=key, text=text)
        for key, text in agreement.readings.items()
    )
    return participant
