from django.db.models import Q, QuerySet

from tenancy.models import AuditEntry

COMMAND_LINE = "command line"


def record(organization_id: int, action: str, subject: object, *, actor: str, **details: object) -> None:
    AuditEntry.objects.create(
        organization_id=organization_id, actor=actor, action=action, subject=str(subject)[:254], details=details
    )


def entries(search: str) -> QuerySet[AuditEntry]:
    text = search.replace("\0", "").strip()
    return AuditEntry.objects.filter(Q(actor__icontains=text) | Q(action__icontains=text) | Q(subject__icontains=text))
