"""API tokens. Each belongs to one member of one organization, and acts with that member's present role."""

from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from knox.models import AuthToken

from tenancy.models import ApiToken, Member
from tenancy.records import audit

MOST_DAYS = 3650


@transaction.atomic
def create_token(
    member: Member, name: str, *, read_only: bool = False, days: int | None = None, actor: str
) -> tuple[ApiToken, str]:
    """Returns the row and its secret, which cannot be shown again."""
    credential, secret = AuthToken.objects.create(member.user, expiry=timedelta(days=days) if days else None)
    token = ApiToken.objects.create(
        organization_id=member.organization_id, member=member, credential=credential, name=name, read_only=read_only
    )
    audit.record(
        member.organization_id, "token.create", name, actor=actor, token=str(token.pk), read_only=read_only, days=days
    )
    return token, secret


def tokens_visible_to(member: Member) -> QuerySet[ApiToken]:
    tokens = ApiToken.objects.select_related("member__user", "credential").order_by("created_at")
    return tokens if member.is_owner else tokens.filter(member=member)


@transaction.atomic
def revoke_token(token: ApiToken, *, actor: str) -> None:
    token.credential.delete()
    audit.record(token.organization_id, "token.revoke", token.name, actor=actor, token=str(token.pk))
