"""Arriving from Prolific. Anyone can edit the ids in the link, so they count only once Prolific vouches for them."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

import jwt
from django.conf import settings
from django.core.cache import cache
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from juryroom.core.encryption import decrypted
from juryroom.core.errors import Refusal
from raters.models import Invitation, ProlificStudy, ProlificSubmission, Rater
from raters.pool import people, turned_away
from raters.pool.invitations import new_invitation
from raters.prolific.client import NoAnswer, Prolific, Refused, status_of
from raters.prolific.statuses import SETTLED
from tenancy import links

ID = re.compile(r"[0-9A-Za-z]{1,40}")
PARAMETERS = ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID")
ISSUER = "https://www.prolific.com"
KEYS, KEYS_SECONDS = "prolific-keys", 24 * 3600
UNVERIFIED = gettext_lazy("Prolific does not confirm this link. Open the study from Prolific again.")


def entry_url(study: ProlificStudy) -> str:
    """Returns the address to give Prolific, which fills in its placeholders."""
    query = "&".join(f"{name}={{{{%{name}%}}}}" for name in PARAMETERS)
    return f"{links.absolute_url('prolific-entry', study.pk)}?{query}"


def enter(study: ProlificStudy, query: Mapping[str, Any]) -> Invitation:
    """Verifies the ids in the link with Prolific, and returns the participant's invitation."""
    ids = {name: query.get(name, "") for name in PARAMETERS}
    if not all(map(ID.fullmatch, ids.values())) or ids["STUDY_ID"] != study.remote_id:
        raise Refusal(str(UNVERIFIED))
    participant, _, session = ids.values()
    client = Prolific(decrypted(study.encrypted_token), retries=2)
    if not (_is_signed(client, study, query, ids) if study.secure else _is_listed(client, ids)):
        raise Refusal(str(UNVERIFIED))
    _refresh_previous_submission(client, study, participant, session)
    return _admit(study, participant, session)


def _refresh_previous_submission(client: Prolific, study: ProlificStudy, participant: str, session: str) -> None:
    """Whether someone who comes again gets a completion code depends on whether their last visit is paid."""
    earlier = study.submissions.filter(invitation__rater__prolific_id=participant)
    previous = earlier.exclude(remote_id__in=(session, "")).order_by("pk").last()
    if previous and previous.status not in SETTLED:
        with suppress(Refused):
            status = status_of(client.submission(previous.remote_id))
            earlier.filter(pk=previous.pk, status=previous.status).update(status=status)


def _is_listed(client: Prolific, ids: dict[str, str]) -> bool:
    try:
        submission = client.submission(ids["SESSION_ID"])
    except Refused as refused:
        if refused.code in (400, 404):
            return False
        raise NoAnswer(*refused.problems) from None
    # A study with quotas is split into several, whose submissions name it as their parent.
    studies = (submission.get("study_id"), submission.get("parent_study_id"))
    return submission.get("participant") == ids["PROLIFIC_PID"] and ids["STUDY_ID"] in studies


def _is_signed(client: Prolific, study: ProlificStudy, query: Mapping[str, Any], ids: dict[str, str]) -> bool:
    token = query.get("prolific_token", "")
    try:
        key = _signing_key(client, jwt.get_unverified_header(token).get("kid", ""))
        checks: Any = {"verify_aud": False, "require": ["exp", "sub", "aud"]}
        claims = jwt.decode(token, key, ["RS256"], options=checks, issuer=ISSUER, subject=ids["SESSION_ID"], leeway=10)
    except (jwt.PyJWTError, KeyError):
        return False
    audience, entry = urlsplit(str(claims["aud"])), urlsplit(entry_url(study))
    signed = claims.get("prolific", {})
    return audience[1:3] == entry[1:3] and all(signed.get(name) == value for name, value in ids.items())


def _signing_key(client: Prolific, key_id: str) -> jwt.PyJWK:
    """Returns one of Prolific's keys, which are cached for a day. An unknown id refetches them, once a minute."""
    name = f"{KEYS}:{settings.PROLIFIC_URL}"
    keys = cache.get(name)
    if not keys or (key_id not in (key.get("kid") for key in keys["keys"]) and cache.add(f"{name}:asked", True, 60)):
        cache.set(name, keys := client.signing_keys(), KEYS_SECONDS)
    return jwt.PyJWKSet.from_dict(keys)[key_id]


@transaction.atomic
def _admit(study: ProlificStudy, participant: str, session: str) -> Invitation:
    """Finds or creates the rater and their invitation. The same person is the same rater in every study."""
    people.lock_pool(study.organization_id)
    if turned_away.find_marks(study.study_id, [turned_away.participation_mark(participant)]):
        raise Refusal(str(turned_away.TOOK_PART))
    if rater := Rater.objects.filter(prolific_id=participant).first():
        Rater.objects.filter(pk=rater.pk).update(active_at=timezone.now())
    else:
        rater = people.new_rater(study.organization_id, Rater.Population.CROWD, prolific_id=participant)
        rater.save()
    if (invitation := Invitation.objects.filter(study_id=study.study_id, rater=rater).first()) is None:
        invitation = new_invitation(rater, study.study_id, source=Invitation.Source.PROLIFIC)
        invitation.save()
    elif invitation.source != Invitation.Source.PROLIFIC:
        raise Refusal(_("You already have a personal link to this study. Please use that, and return this submission."))
    ProlificSubmission.objects.get_or_create(
        organization_id=study.organization_id, study=study, remote_id=session, defaults={"invitation": invitation}
    )
    return invitation
