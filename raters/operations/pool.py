"""A rater's record in the pool, and how long contact details are kept."""

from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from rest_framework import serializers

from raters.models import Rater
from raters.pool import people
from raters.work.weekly_hours import MOST_HOURS
from tenancy.guards.edits import Editable
from tenancy.models import Member, Role
from tenancy.operations.actions import Actions
from tenancy.operations.answers import Done
from tenancy.operations.inputs import Input
from tenancy.organizations.editables import RETENTION

actions = Actions(rater=people.rater_or_404)
RATER = Editable(
    "rater",
    {
        "name": str,
        "email": str,
        "paypal": str,
        "languages": list[str],
        "population": str,
        "is_reviewer": bool,
        "weekly_hours": float,
    },
    load=lambda member, rater: people.rater_or_404(rater),
    lock=lambda member, rater: Rater.objects.filter(pseudonym=rater),
    labels={
        "name": gettext_lazy("The rater’s name"),
        "email": gettext_lazy("E-mail address"),
        "paypal": gettext_lazy("PayPal address"),
        "languages": gettext_lazy("Languages, with commas"),
        "population": gettext_lazy("Kind of rater"),
        "weekly_hours": gettext_lazy("Hours a week"),
        "is_reviewer": gettext_lazy("Is a reviewer"),
    },
)


class RaterInput(Input):
    name = serializers.CharField(required=False, allow_blank=True)
    email = serializers.CharField(required=False, allow_blank=True)
    paypal = serializers.CharField(required=False, allow_blank=True)
    languages = serializers.ListField(child=serializers.CharField(allow_blank=True), required=False, max_length=50)
    population = serializers.ChoiceField(Rater.Population.values, required=False)
    is_reviewer = serializers.BooleanField(required=False)
    weekly_hours = serializers.FloatField(required=False, allow_null=True, min_value=0, max_value=MOST_HOURS)


class CredentialInput(Input):
    name = serializers.CharField()


class RetentionInput(Input):
    days = serializers.IntegerField()


@actions.add("raters/<slug:rater>/edit/", RaterInput, edits=RATER)
def edit_rater(member: Member, rater: Rater, **changes: Any) -> Done:
    """Changes the fields that are given."""
    people.edit_rater(rater, changes, actor=str(member))
    return Done(_("Saved."))


@actions.add("raters/<slug:rater>/credentials/verify/", CredentialInput)
def verify_credential(member: Member, rater: Rater, name: str) -> Done:
    """Records that you have checked it."""
    people.verify_credential(rater, name, actor=str(member))
    return Done(_("The credential is saved, as verified by you."))


@actions.add("raters/<slug:rater>/credentials/withdraw/", CredentialInput)
def withdraw_credential(member: Member, rater: Rater, name: str) -> Done:
    people.withdraw_credential(rater, name, actor=str(member))
    return Done(_("The credential is withdrawn."))


@actions.add("pool/retention/", RetentionInput, Role.OWNER, edits=RETENTION)
def set_retention(member: Member, days: int) -> Done:
    """How long an idle rater's contact details are kept."""
    people.set_contact_retention(member.organization_id, days, actor=str(member))
    return Done(_("Contact details are now erased {days:,} days after a rater last took part.").format(days=days))
