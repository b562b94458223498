"""Personal links. The link is the rater's only credential, so it works on any device and never times out."""

import uuid
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _
from django_scopes import scopes_disabled

from juryroom.core.database.prepared import PreparedQuery
from juryroom.core.errors import Conflict, Refusal
from raters.models import (
    Credential,
    Invitation,
    ProlificStudy,
    ProlificSubmission,
    Rater,
    SignUpPage,
    TeamMember,
    TurnedAway,
)
from raters.pool import people as pool
from raters.pool import teams, turned_away
from tenancy import links
from tenancy.guards.rate_limits import RATER_INVITATIONS
from tenancy.models.scoping import within
from tenancy.records import audit

MAX_AT_ONCE = 1000
THROUGH = "_"  # No secret holds it.


@dataclass(frozen=True)
class Invitee:
    """A pseudonym or a confirmed address means the same person in every study. A bare name does so in one only."""

    name: str = ""
    email: str = ""
    pseudonym: str = ""
    group: str = ""
    languages: Sequence[str] = ()
    paypal: str = ""
    population: str = ""
    teams: Sequence[str] = ()
    weekly_hours: float | None = None

    @property
    def identity(self) -> str:
        return self.pseudonym or self.email or self.name.casefold()


@transaction.atomic
def invite_raters(
    organization_id: int, study_id: uuid.UUID, people: Sequence[Invitee], population: str, *, actor: str
) -> list[Invitation]:
    """Returns an invitation for each person. Someone who has one keeps it, so nobody counts as two raters."""
    if not 1 <= len(people) <= MAX_AT_ONCE:
        raise Refusal(_("Make between 1 and {max_at_once:,} links at a time.").format(max_at_once=MAX_AT_ONCE))
    identities = Counter(person.identity for person in people)
    if twice := [identity for identity, times in identities.items() if identity and times > 1]:
        raise Refusal(
            _("“{name}” is in the list twice. If these are two people, give each a name of their own.").format(
                name=twice[0]
            )
        )
    pool.lock_pool(organization_id)
    addresses = {turned_away.participation_mark(person.email): person.email for person in people if person.email}
    if erased := turned_away.find_marks(study_id, addresses):
        raise Conflict(
            _("{address} took part in this study before being erased. Take them off the list.").format(
                address=addresses[erased[0]]
            )
        )
    RATER_INVITATIONS.spend(organization_id, len(people))
    earlier = Invitation.objects.filter(study_id=study_id).select_related("rater")
    invited = {invitation.rater_id: invitation for invitation in earlier}
    known = _existing_raters(people, [invitation.rater for invitation in invited.values()])
    new_raters, invitations = [], []
    for person in people:
        if (rater := known.get(person.identity)) is None:
            rater = rater_from(person, organization_id, population)
            new_raters.append(rater)
        invitations.append(invited.setdefault(rater.pk, new_invitation(rater, study_id, group=person.group)))
    Rater.objects.bulk_create(new_raters)
    new = Invitation.objects.bulk_create([invitation for invitation in invited.values() if invitation.pk is None])
    for person in people:
        if person.identity in known:
            _fill_missing_details(known[person.identity], person)
    _make_personal([invitation for invitation in invitations if invitation.source == Invitation.Source.TEAM])
    teams.join(organization_id, [(link.rater, person.teams) for link, person in zip(invitations, people, strict=True)])
    audit.record(organization_id, "raters.invite", study_id, actor=actor, count=len(new))
    return invitations


def rater_from(person: Invitee, organization_id: int, population: str) -> Rater:
    """Returns an unsaved rater. `population` is for someone whose entry names none."""
    details = {name: getattr(person, name) for name in ("name", "email", "languages", "paypal", "weekly_hours")}
    population = person.population or population
    return pool.new_rater(organization_id, population, email_confirmed=bool(person.email), **details)


def _make_personal(through_a_team: list[Invitation]) -> None:
    """Someone who is invited by name keeps the study, whatever becomes of their team."""
    for invitation in through_a_team:
        invitation.source, invitation.state = Invitation.Source.INVITED, Invitation.State.ADMITTED
        invitation.told_at = timezone.now()
    Invitation.objects.bulk_update(through_a_team, ["source", "state", "told_at"])


def new_invitation(rater: Rater, study_id: uuid.UUID, **details: object) -> Invitation:
    """Returns an unsaved invitation with a fresh secret."""
    invitation = Invitation(organization_id=rater.organization_id, rater=rater, study_id=study_id, **details)
    renew_secret(invitation)
    return invitation


def renew_secret(invitation: Invitation) -> None:
    invitation.nonce, invitation.form_digest = links.new_secret(), ""
    invitation.digest = links.digest(_secret(invitation))


def withdraw_invitations(study_id: uuid.UUID) -> None:
    """Deletes the ways into a study that never opened. Its raters stay in the pool, except the blank ones."""
    invitations = Invitation.objects.filter(study_id=study_id)
    raters = list(invitations.values_list("rater", flat=True))
    ProlificSubmission.objects.filter(study__study_id=study_id).delete()
    for model in (ProlificStudy, SignUpPage, TurnedAway, Invitation):
        model.objects.filter(study_id=study_id).delete()
    unused = [~Exists(model.objects.filter(rater=OuterRef("pk"))) for model in (Invitation, Credential, TeamMember)]
    blank = Rater.objects.filter(name="", email="", paypal="", prolific_id="", languages=[], is_reviewer=False)
    blank.filter(*unused, pk__in=raters, erasure_asked_at=None).delete()


def invitation_url(invitation: Invitation) -> str | None:
    """Returns the link, or None if it is revoked. After a change of secret key it works, but is None here too."""
    secret = _secret(invitation)
    works = links.digest(secret) == invitation.digest and not invitation.revoked
    return links.absolute_url("rate", secret) if works else None


def home_url(rater: Rater) -> str | None:
    """Returns the address of the rater's home, through the oldest of their links that works and opens all of it."""
    for invitation in reachable_from_home(rater.pk).filter(unverified=False).order_by("pk"):
        if invitation_url(invitation):
            return links.absolute_url("rater-home", _secret(invitation))
    return None


def find_invitation(key: str) -> Invitation | None:
    """Returns the invitation that the key in a rater's address leads to: a link's own, or one from `key_through`."""
    secret, _through, other_id = key.partition(THROUGH)
    invitation = _invitation_by_digest.first(links.digest(secret))
    if invitation is None or not other_id:
        return invitation
    if not (invitation.opens_other_studies and other_id.isascii() and other_id.isdecimal() and len(other_id) < 18):
        return None
    with within(invitation.organization_id):
        return _other_invitation.first(invitation.rater_id, int(other_id))


def key_through(key: str, invitation: Invitation) -> str:
    """Returns a key to another of the rater's studies, which works only while both links do.

    It does not give that study's own link away, so replacing a link that has leaked shuts its finder out of all.
    """
    secret = key.partition(THROUGH)[0]
    return secret if links.digest(secret) == invitation.digest else f"{secret}{THROUGH}{invitation.pk}"


def reachable_from_home(rater_id: uuid.UUID) -> QuerySet[Invitation]:
    """Work that Prolific pays for is entered only through Prolific."""
    return Invitation.objects.filter(rater=rater_id, revoked=False).exclude(source=Invitation.Source.PROLIFIC)


@PreparedQuery
def _other_invitation(rater_id: uuid.UUID, invitation_id: int) -> QuerySet[Invitation]:
    return reachable_from_home(rater_id).filter(pk=invitation_id)


@PreparedQuery
def _invitation_by_digest(digest: str) -> QuerySet[Invitation]:
    with scopes_disabled():  # The secret is what picks the organization.
        return Invitation.objects.filter(digest=digest, revoked=False)


def is_link_of_erased_rater(secret: str) -> bool:
    # The secret is what picks the organization.
    with scopes_disabled():
        return Invitation.objects.filter(
            digest=links.digest(secret.partition(THROUGH)[0]), rater__erased_at__isnull=False
        ).exists()


def _existing_raters(people: Sequence[Invitee], in_study: list[Rater]) -> dict[str, Rater]:
    """Returns raters by identity. An unconfirmed address could be anyone's, so it counts only within this study."""
    known = {key: rater for rater in in_study for key in (rater.name.casefold(), rater.email) if key}
    confirmed = Rater.objects.filter(email__in=[person.email for person in people], email_confirmed=True)
    known = {rater.email: rater for rater in confirmed} | known
    named = [person.pseudonym for person in people if person.pseudonym]
    chosen = {rater.pseudonym: rater for rater in Rater.objects.filter(pseudonym__in=named)}
    if strangers := [name for name in named if name not in chosen]:
        raise Refusal(_("The pool has no rater “{name}”.").format(name=strangers[0][:60]))
    known |= chosen
    for rater in (known[person.identity] for person in people if person.identity in known):
        if rater.erasure_asked_at:
            raise Conflict(_("{rater} has asked to be erased, and cannot be invited.").format(rater=rater))
    return known


def _fill_missing_details(rater: Rater, person: Invitee) -> None:
    """Fills gaps in what the pool knows from a list's entry, and overwrites nothing."""
    details = {name: getattr(rater, name) or getattr(person, name) for name in ("name", "languages", "paypal")}
    details["weekly_hours"] = person.weekly_hours if rater.weekly_hours is None else rater.weekly_hours
    Rater.objects.filter(pk=rater.pk).update(active_at=timezone.now(), **details)


def _secret(invitation: Invitation) -> str:
    """Derives the link's secret with the secret key, so it can be shown again while the database holds none."""
    return salted_hmac("rater link", invitation.nonce, algorithm="sha256").hexdigest()[:32]
