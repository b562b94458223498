from typing import Any

from tenancy.models import AuditEntry

COMMAND_LINE = "command line"


def record(organization_id: int, action: str, subject: object, *, actor: str, **details: Any) -> None:
    AuditEntry.objects.create(
        organization_id=organization_id, actor=actor, action=action, subject=str(subject), details=details
    )
