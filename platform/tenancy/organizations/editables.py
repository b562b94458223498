"""What can be edited about an organization and its members."""

from django.shortcuts import get_object_or_404
from django.utils.translation import gettext_lazy as _

from tenancy.guards.edits import Editable
from tenancy.models import Member, Organization

ROLE = Editable(
    "role",
    {"role": str},
    load=lambda member, member_id: get_object_or_404(Member, pk=member_id),
    lock=lambda member, member_id: Member.objects.filter(pk=member_id),
    labels={"role": _("Role")},
)
RETENTION = Editable(
    "retention",
    {"contact_days": int},
    load=lambda member: Organization.objects.get(pk=member.organization_id),
    lock=lambda member: Organization.objects.filter(pk=member.organization_id),
    labels={"days": _("Days")},
)
