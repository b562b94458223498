"""Organizations, and who belongs to them."""

import re
from datetime import timedelta

from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.dispatch import Signal
from django.utils import timezone
from django.utils.translation import gettext as _
from django_scopes import scopes_disabled

from juryroom.core.errors import Conflict, Refusal
from juryroom.core.messages import Message
from tenancy import links
from tenancy.guards.rate_limits import MEMBER_INVITATIONS
from tenancy.models import ApiToken, Member, MemberInvitation, Organization, Role, User
from tenancy.models.scoping import within
from tenancy.organizations import accounts, tokens
from tenancy.records import audit

INVITATION_LIFETIME = timedelta(days=14)

# The apps above this one end the member's links on these. Each is sent within the change, with `member` and `actor`.
removed = Signal()
made_a_viewer = Signal()


@transaction.atomic
def create_organization(slug: str, owner_email: str, *, name: str = "", actor: str) -> Member:
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,49}", slug):
        raise Refusal(
            _("“{slug}” cannot be a slug. Use up to 50 lower-case letters, digits and hyphens.").format(slug=slug)
        )
    if len(name) > 100:
        raise Refusal(_("An organization's name has at most 100 characters."))
    owner = accounts.find_user(owner_email) or accounts.create_user(owner_email)
    accounts.reset_if_unproven(owner)
    try:
        organization = Organization.objects.create(slug=slug, name=name or slug)
    except IntegrityError:
        raise Conflict(
            Message("The organization “{slug}” already exists. To get back in, use `juryroom sign-in`.", slug=slug)
        ) from None
    audit.record(organization.pk, "organization.create", slug, actor=actor, owner=owner.email)
    return Member.objects.create(organization=organization, user=owner, role=Role.OWNER)


def memberships_of(user: User) -> QuerySet[Member]:
    # This is what picks the organization, so none is in scope yet.
    with scopes_disabled():
        return Member.objects.filter(user=user).select_related("organization", "user").order_by("organization__name")


@transaction.atomic
def invite_member(email: str, role: Role, *, by: Member) -> tuple[MemberInvitation, str]:
    """Returns the invitation and its link, which cannot be shown again."""
    email = accounts.clean_email(email)
    if Member.objects.filter(user__email=email).exists():
        raise Conflict(_("{email} is already a member.").format(email=email))
    MEMBER_INVITATIONS.spend(by.organization_id)
    MemberInvitation.objects.filter(email=email).delete()
    secret = links.new_secret()
    invitation = MemberInvitation.objects.create(
        organization_id=by.organization_id,
        email=email,
        role=role,
        digest=links.digest(secret),
        invited_by=by,
        expires_at=timezone.now() + INVITATION_LIFETIME,
    )
    audit.record(by.organization_id, "member.invite", email, actor=str(by), role=role)
    return invitation, links.absolute_url("join", secret)


def pending_invitations() -> QuerySet[MemberInvitation]:
    return MemberInvitation.objects.filter(expires_at__gt=timezone.now()).order_by("created_at")


@transaction.atomic
def withdraw_invitation(invitation: MemberInvitation, *, actor: str) -> None:
    invitation.delete()
    audit.record(invitation.organization_id, "member.uninvite", invitation.email, actor=actor)


def find_invitation(secret: str) -> MemberInvitation | None:
    # The secret is what picks the organization.
    with scopes_disabled():
        return pending_invitations().select_related("organization").filter(digest=links.digest(secret)).first()


@transaction.atomic
def accept_invitation(invitation: MemberInvitation, user: User | None, password: str | None = None) -> User:
    """Joins as `user`, or as a new account with this password."""
    with within(invitation.organization_id):
        spent, _by_model = MemberInvitation.objects.filter(pk=invitation.pk).delete()
        if not spent:
            raise Conflict(_("This invitation has just been used."))
        user = user or accounts.create_user(invitation.email, password, unproven=True)
        Member.objects.get_or_create(
            organization_id=invitation.organization_id, user=user, defaults={"role": invitation.role}
        )
    audit.record(invitation.organization_id, "member.join", user.email, actor=user.email, role=invitation.role)
    return user


@transaction.atomic
def change_role(member: Member, role: Role, *, actor: str) -> None:
    if role != Role.OWNER:
        _require_another_owner(member)
        # Otherwise a former owner could come back through an invitation that they made earlier.
        MemberInvitation.objects.filter(invited_by=member).delete()
    if role == Role.VIEWER and member.can_manage:
        made_a_viewer.send(Member, member=member, actor=actor)
    member.role = role
    member.save(update_fields=["role"])
    audit.record(member.organization_id, "member.change_role", member, actor=actor, role=role)


@transaction.atomic
def remove_member(member: Member, *, actor: str) -> None:
    _require_another_owner(member)
    for token in ApiToken.objects.filter(member=member):
        tokens.revoke_token(token, actor=actor)
    removed.send(Member, member=member, actor=actor)
    audit.record(member.organization_id, "member.remove", member, actor=actor)
    member.delete()


def _require_another_owner(member: Member) -> None:
    owners = list(Member.objects.select_for_update().filter(role=Role.OWNER).order_by("pk"))
    if owners == [member]:
        raise Conflict(_("An organization needs an owner. Make someone else an owner first."))
