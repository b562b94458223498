"""Personal links. The link is the rater's only credential, so it works on any device and never times out."""

import secrets
import uuid
from collections import Counter
from collections.abc import Sequence

from django.db import transaction
from django.utils.crypto import salted_hmac
from django_scopes import scopes_disabled

from raters.models import Invitation, Rater
from tenancy import audit, links
from tenancy.refusals import Refusal

MAX_AT_ONCE = 1000


@transaction.atomic
def invite_raters(
    organization_id: int, study_id: uuid.UUID, names: Sequence[str], population: str, group: str = "", *, actor: str
) -> list[Invitation]:
    """One link for each name, which may be empty. A name that has one keeps it, so nobody counts as two raters."""
    if not 1 <= len(names) <= MAX_AT_ONCE:
        raise Refusal(f"Make between 1 and {MAX_AT_ONCE:,} links at a time.")
    if any(len(name) > 100 for name in names):
        raise Refusal("A rater's name has at most 100 characters. Put each name on a line of its own.")
    if twice := [name for name, times in Counter(map(str.casefold, filter(None, names))).items() if times > 1]:
        raise Refusal(f"The name “{twice[0]}” stands twice. If these are two people, tell their names apart.")
    named = Invitation.objects.filter(study_id=study_id).exclude(rater__name="").select_related("rater")
    known = {invitation.rater.name.casefold(): invitation for invitation in named}
    prefix = "simulated" if population == Rater.Population.SIMULATED else "rater"
    raters = Rater.objects.bulk_create(
        Rater(
            organization_id=organization_id,
            pseudonym=f"{prefix}-{_tag()}",
            name=name,
            population=population,
            group=group,
        )
        for name in names
        if name.casefold() not in known
    )
    invitations = [
        Invitation(organization_id=organization_id, rater=rater, study_id=study_id, nonce=links.new_secret())
        for rater in raters
    ]
    for invitation in invitations:
        invitation.digest = links.digest(_secret(invitation))
    audit.record(organization_id, "raters.invite", study_id, actor=actor, count=len(raters))
    new = iter(Invitation.objects.bulk_create(invitations))
    return [known.get(name.casefold()) or next(new) for name in names]


def withdraw_invitations(study_id: uuid.UUID) -> None:
    """For a study that never opened, so these raters have done nothing."""
    invitations = Invitation.objects.filter(study_id=study_id)
    raters = list(invitations.values_list("rater", flat=True))
    invitations.delete()
    Rater.objects.filter(pk__in=raters).delete()


def invitation_url(invitation: Invitation) -> str | None:
    """None once the secret key has changed: the link still works, but can no longer be shown."""
    secret = _secret(invitation)
    return links.absolute_url("rate", secret) if links.digest(secret) == invitation.digest else None


def find_invitation(secret: str) -> Invitation | None:
    # The secret is what picks the organization.
    with scopes_disabled():
        return Invitation.objects.select_related("rater").filter(digest=links.digest(secret)).first()


def _secret(invitation: Invitation) -> str:
    """Derived with the secret key, so the console can show a link again while the database alone holds none."""
    return salted_hmac("rater link", invitation.nonce, algorithm="sha256").hexdigest()[:32]


def _tag() -> str:
    return "".join(secrets.choice("abcdefghjkmnpqrstuvwxyz23456789") for _ in range(8))
