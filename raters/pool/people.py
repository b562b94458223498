"""An organization's raters, across its studies."""

import re
import secrets
import uuid
from collections.abc import Iterable
from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import transaction
from django.db.models import QuerySet
from django.http import Http404
from django.utils.translation import gettext as _

from juryroom.core.database.prepared import PreparedQuery
from juryroom.core.errors import Conflict, Problem, Refusal
from juryroom.core.typed_text import required_text
from raters.models import Credential, Rater
from raters.terms.languages import language_code
from raters.terms.rules import credential_name
from tenancy.models import Organization
from tenancy.records import audit

MAX_NAME = 100
CONTACT_DAYS = range(7, 3651)


def rater_or_404(pseudonym: str) -> Rater:
    if rater := Rater.objects.filter(pseudonym=pseudonym.replace("\0", "")).first():
        return rater
    raise Http404(_("No rater has that pseudonym."))


def lock_rater(rater_id: uuid.UUID) -> Rater:
    """Locks the rater's row and returns it, so that their requests take turns across tabs, devices and studies."""
    if (rater := _lock_rater.first(rater_id)) is None:
        raise Rater.DoesNotExist
    return rater


@PreparedQuery
def _lock_rater(rater_id: uuid.UUID) -> QuerySet[Rater]:
    return Rater.objects.select_for_update(no_key=True).filter(pk=rater_id)


def lock_pool(organization_id: int) -> None:
    """Locks the organization's row, for changes that look at the whole pool. Take it before any rater's lock."""
    Organization.objects.select_for_update(no_key=True).get(pk=organization_id)


def new_rater(organization_id: int, population: str, **details: object) -> Rater:
    """Returns an unsaved rater with a random pseudonym."""
    prefix = "simulated" if population == Rater.Population.SIMULATED else "rater"
    tag = "".join(secrets.choice("abcdefghjkmnpqrstuvwxyz23456789") for _ in range(8))
    return Rater(organization_id=organization_id, pseudonym=f"{prefix}-{tag}", population=population, **details)


def clean_address(text: str, field: str = "email") -> str:
    """Returns an e-mail address in lower case, or refuses it. An empty one stays empty."""
    text = text.strip().lower().removeprefix("mailto:")
    try:
        if text:
            validate_email(text)
    except ValidationError:
        raise Refusal(Problem(_("“{text}” is not an e-mail address.").format(text=text[:60]), field=field)) from None
    # PayPal's file cannot mark a cell as text, and a spreadsheet would run this one.
    if len(text) > 254 or text.startswith(("=", "+", "-", '"')):
        raise Refusal(
            Problem(_("Juryroom cannot use the address “{text}”. Give another.").format(text=text[:60]), field=field)
        )
    return text


def clean_name(text: str) -> str:
    if len(name := " ".join(text.replace("\0", "").split())) > MAX_NAME:
        raise Refusal(
            Problem(
                _("A name has at most {max_name} characters. Give each rater a line.").format(max_name=MAX_NAME),
                field="name",
            )
        )
    return name


def language_codes(texts: Iterable[str]) -> list[str]:
    """A text may name several."""
    names = [name for text in texts for name in re.split(r"[,;/|&+，、；]| and ", text)]
    try:
        return sorted({language_code(name) for name in names if name.strip()})
    except ValueError as error:
        raise Refusal(Problem(_("{message}.").format(message=error.args[0]), field="languages")) from None


@transaction.atomic
def edit_rater(rater: Rater, changes: dict[str, Any], *, actor: str) -> None:
    lock_pool(rater.organization_id)
    rater = _require_not_erased(lock_rater(rater.pk))
    readers: dict[str, Any] = {"name": clean_name, "email": clean_address, "languages": language_codes}
    readers["paypal"] = lambda text: clean_address(text, "paypal")
    values = {name: readers.get(name, lambda value: value)(value) for name, value in changes.items()}
    values = {name: value for name, value in values.items() if getattr(rater, name) != value}
    if "population" in values and Rater.Population.SIMULATED in (values["population"], rater.population):
        raise Conflict(_("A simulated rater cannot become a person, nor a person a simulated rater."))
    for name, value in values.items():
        setattr(rater, name, value)
    rater.email_confirmed = bool(rater.email) and (rater.email_confirmed or "email" in values)
    twins = Rater.objects.filter(email=rater.email, email_confirmed=True).exclude(pk=rater.pk)
    if rater.email_confirmed and (twin := twins.first()):
        raise Conflict(Problem(_("{twin} already has this address.").format(twin=twin), field="email"))
    rater.save()
    audit.record(rater.organization_id, "rater.edit", rater, actor=actor, fields=sorted(values))


@transaction.atomic
def verify_credential(rater: Rater, name: str, *, actor: str) -> None:
    name = credential_name(required_text(name, "name", MAX_NAME))[:MAX_NAME]
    rater = _require_not_erased(lock_rater(rater.pk))
    owner = {"organization_id": rater.organization_id, "rater": rater}
    Credential.objects.get_or_create(**owner, name=name, defaults={"verified_by": actor})
    audit.record(rater.organization_id, "rater.credential.verify", rater, actor=actor)


@transaction.atomic
def withdraw_credential(rater: Rater, name: str, *, actor: str) -> None:
    if not Credential.objects.filter(rater=rater, name=credential_name(name)).delete()[0]:
        raise Refusal(Problem(_("{rater} has no such credential.").format(rater=rater), field="name"))
    audit.record(rater.organization_id, "rater.credential.withdraw", rater, actor=actor)


@transaction.atomic
def set_contact_retention(organization_id: int, days: int, *, actor: str) -> None:
    if days not in CONTACT_DAYS:
        raise Refusal(
            Problem(
                _("Give {least} to {most:,} days.").format(least=CONTACT_DAYS[0], most=CONTACT_DAYS[-1]), field="days"
            )
        )
    Organization.objects.filter(pk=organization_id).update(contact_days=days)
    audit.record(organization_id, "pool.retention", organization_id, actor=actor, days=days)


def _require_not_erased(rater: Rater) -> Rater:
    if rater.erased_at:
        raise Conflict(_("{rater} was erased, so nothing more is stored about them.").format(rater=rater))
    return rater
