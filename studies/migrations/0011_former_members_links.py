"""Revokes the rating links of members who have already been removed, or made viewers. The audit log names them."""

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.models import Q


def revoke_former_members_links(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    entries = apps.get_model("tenancy", "AuditEntry")._base_manager
    managers = apps.get_model("tenancy", "Member")._base_manager.exclude(role="viewer")
    participants = apps.get_model("studies", "Participant")._base_manager
    not_closed = apps.get_model("studies", "Study")._base_manager.exclude(state="closed").values("pk")
    links = apps.get_model("raters", "Invitation")._base_manager.filter(study_id__in=not_closed)
    departures = entries.filter(Q(action="member.remove") | Q(action="member.change_role", details__role="viewer"))
    for departure in departures:
        organization, address = departure.organization_id, departure.subject
        if managers.filter(organization=organization, user__email=address).exists():
            continue
        made_for_them = Q(rater__email__iexact=address, rater__email_confirmed=True)
        used_by_them = Q(pk__in=participants.filter(member=address).values("invitation"))
        theirs = links.filter(made_for_them | used_by_them, organization=organization)
        theirs.filter(created_at__lte=departure.created_at).update(revoked=True)


class Migration(migrations.Migration):
    dependencies = [("studies", "0010_pay_exponents"), ("raters", "0003_recipes"), ("tenancy", "0007_recipes")]

    operations = [migrations.RunPython(revoke_former_members_links, migrations.RunPython.noop)]
