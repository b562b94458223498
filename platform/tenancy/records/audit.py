from django.db.models import QuerySet

from juryroom.core.database.search import containing
from tenancy.models import AuditEntry

COMMAND_LINE = "command line"
SEARCHED = ("actor", "action", "subject")


def record(organization_id: int, action: str, subject: object, *, actor: str, **details: object) -> None:
    AuditEntry.objects.create(
        organization_id=organization_id, actor=actor, action=action, subject=str(subject)[:254], details=details
    )


def entries(search: str) -> QuerySet[AuditEntry]:
    text = search.replace("\0", "").strip()
    return AuditEntry.objects.filter(containing(text, *SEARCHED))
