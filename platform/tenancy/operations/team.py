"""An organization's members, their invitations and their API tokens."""

import math
import uuid
from typing import cast

from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.translation import gettext as _
from rest_framework import serializers
from rest_framework.request import Request

from juryroom.core.errors import Problem, Refusal
from tenancy.models import ROLE_NOUNS, ApiToken, Member, Role
from tenancy.operations.actions import Actions, Button
from tenancy.operations.answers import Answer, Created, Page
from tenancy.operations.inputs import Input
from tenancy.organizations import members, tokens
from tenancy.organizations.editables import ROLE

actions = Actions(member_id=lambda pk: get_object_or_404(Member, pk=pk))
MEMBER = "members/<uuid:member_id>/"


class RoleInput(Input):
    role = serializers.ChoiceField(Role.choices)


class MemberSerializer(RoleInput):
    id = serializers.UUIDField()
    email = serializers.EmailField(source="user.email")


class InvitationInput(RoleInput):
    email = serializers.EmailField(max_length=254)


class MemberInvitationSerializer(InvitationInput):
    id = serializers.UUIDField()
    expires_at = serializers.DateTimeField()


class NewMemberInvitationSerializer(MemberInvitationSerializer):
    url = serializers.SerializerMethodField(help_text="Given once, when the invitation is made.")

    def get_url(self, invitation: object) -> str:
        return self.context["url"]


class TokenInput(Input):
    name = serializers.CharField(max_length=100)
    read_only = serializers.BooleanField(default=False)  # type: ignore[assignment]
    days = serializers.IntegerField(
        default=None, min_value=1, max_value=tokens.MOST_DAYS, write_only=True, help_text="Until it expires."
    )


class TokenSerializer(TokenInput):
    id = serializers.UUIDField()
    expires_at = serializers.DateTimeField(source="credential.expiry", allow_null=True)
    member = serializers.EmailField()
    created_at = serializers.DateTimeField()


class NewTokenSerializer(TokenSerializer):
    token = serializers.SerializerMethodField(help_text="Given once, when the token is made.")

    def get_token(self, token: ApiToken) -> str:
        return self.context["secret"]


@actions.get("members/", "members")
def list_members(member: Member) -> Page[MemberSerializer]:
    return Page(Member.objects.select_related("user"), "created_at")


@actions.get(MEMBER, "member")
def read_member(member: Member, colleague: Member) -> MemberSerializer:
    return MemberSerializer(colleague)


@actions.patch(
    MEMBER,
    "member",
    RoleInput,
    Role.OWNER,
    edits=ROLE,
    button=Button("change-role", "team", "team/<uuid:member_id>/role/"),
)
def change_role(member: Member, colleague: Member, role: str) -> Answer[MemberSerializer]:
    members.change_role(colleague, Role(role), actor=str(member))
    message = _("The role of {member} is now {role}.").format(member=colleague, role=ROLE_NOUNS[colleague.role])
    return Answer(MemberSerializer(colleague), message)


@actions.delete(
    MEMBER, "member", role=Role.OWNER, button=Button("remove-member", "team", "team/<uuid:member_id>/remove/")
)
def remove_member(member: Member, colleague: Member) -> Answer[None]:
    is_leaving = colleague == member
    members.remove_member(colleague, actor=str(member))
    return Answer(None, page="/" if is_leaving else "")


@actions.get("member-invitations/", "member-invitations", role=Role.OWNER)
def list_invitations(member: Member) -> Page[MemberInvitationSerializer]:
    return Page(members.pending_invitations(), "created_at")


@actions.post("member-invitations/", "member-invitations", InvitationInput, Role.OWNER)
def invite_member(member: Member, email: str, role: str, request: Request) -> Created[NewMemberInvitationSerializer]:
    if cast(ApiToken, request.auth).credential.expiry:
        raise Refusal("A token that expires cannot invite a member, whose access would outlive it.")
    invitation, url = members.invite_member(email, Role(role), by=member)
    return Created(NewMemberInvitationSerializer(invitation, context={"url": url}))


@actions.delete(
    "member-invitations/<uuid:invitation_id>/",
    "member-invitation",
    role=Role.OWNER,
    button=Button("withdraw-invitation", "team", "team/invitations/<uuid:invitation_id>/withdraw/"),
)
def withdraw_invitation(member: Member, invitation_id: uuid.UUID) -> None:
    members.withdraw_invitation(get_object_or_404(members.pending_invitations(), pk=invitation_id), actor=str(member))


@actions.get("tokens/", "tokens")
def list_tokens(member: Member) -> Page[TokenSerializer]:
    return Page(tokens.tokens_visible_to(member), "created_at")


@actions.post("tokens/", "tokens", TokenInput, Role.VIEWER)
def create_token(
    member: Member, name: str, read_only: bool, days: int | None, request: Request
) -> Created[NewTokenSerializer]:
    """A token that expires cannot make one that outlives it."""
    ends = cast(ApiToken, request.auth).credential.expiry
    if ends and (days or math.inf) > (ends - timezone.now()).days:
        raise Refusal(Problem(f"This token expires on {ends:%Y-%m-%d}, and so must one that it makes.", field="days"))
    token, secret = tokens.create_token(member, name, read_only=read_only, days=days, actor=str(member))
    return Created(NewTokenSerializer(token, context={"secret": secret}))


@actions.delete(
    "tokens/<uuid:token_id>/",
    "token",
    role=Role.VIEWER,
    button=Button("revoke-token", "tokens", "tokens/<uuid:token_id>/revoke/"),
)
def revoke_token(member: Member, token_id: uuid.UUID) -> None:
    tokens.revoke_token(get_object_or_404(tokens.tokens_visible_to(member), pk=token_id), actor=str(member))
