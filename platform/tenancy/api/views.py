import math
import uuid

from django.shortcuts import get_object_or_404
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from juryroom.core.errors import Problem, Refusal
from tenancy.api.base import Input, MemberView, ProblemSerializer
from tenancy.models import Job, Member, Role
from tenancy.organizations import members, tokens
from tenancy.organizations.editables import ROLE


class JobSerializer(serializers.Serializer):
    id = serializers.UUIDField()
    title = serializers.CharField()
    state = serializers.CharField(help_text="queued, running, done or failed")
    progress = serializers.FloatField(help_text="From 0 to 1.")
    result = serializers.JSONField(allow_null=True)
    errors = ProblemSerializer(many=True)  # type: ignore[assignment]


class MemberSerializer(serializers.Serializer):
    id = serializers.UUIDField()
    email = serializers.EmailField(source="user.email")
    role = serializers.ChoiceField(Role.choices)


class RoleInput(Input):
    role = serializers.ChoiceField(Role.choices)


class MemberInvitationSerializer(RoleInput):
    id = serializers.UUIDField(read_only=True)
    email = serializers.EmailField(max_length=254)
    expires_at = serializers.DateTimeField(read_only=True)
    url = serializers.URLField(read_only=True, help_text="Given once, when the invitation is made.")


class TokenSerializer(Input):
    id = serializers.UUIDField(read_only=True)
    name = serializers.CharField(max_length=100)
    read_only = serializers.BooleanField(default=False)  # type: ignore[assignment]
    days = serializers.IntegerField(
        default=None, min_value=1, max_value=tokens.MOST_DAYS, write_only=True, help_text="Until it expires."
    )
    expires_at = serializers.DateTimeField(source="credential.expiry", read_only=True, allow_null=True)
    member = serializers.EmailField(read_only=True)
    created_at = serializers.DateTimeField(read_only=True)
    token = serializers.CharField(read_only=True, help_text="Given once, when the token is made.")


class JobView(MemberView):
    serializer_class = JobSerializer

    def get(self, request: Request, job_id: uuid.UUID) -> Response:
        """The state of long work that a call answered 202 for."""
        return Response(JobSerializer(get_object_or_404(Job, pk=job_id)).data)


class MembersView(MemberView):
    serializer_class = MemberSerializer
    ordering = ("created_at",)

    @extend_schema(responses=MemberSerializer(many=True))
    def get(self, request: Request) -> Response:
        return self.page_of(Member.objects.select_related("user"))


class OneMemberView(MemberView):
    serializer_class = MemberSerializer
    role_to_write = Role.OWNER
    editable = ROLE

    def get(self, request: Request, member_id: uuid.UUID) -> Response:
        return Response(MemberSerializer(get_object_or_404(Member, pk=member_id)).data)

    @extend_schema(request=RoleInput)
    def patch(self, request: Request, member_id: uuid.UUID) -> Response:
        member = get_object_or_404(Member, pk=member_id)
        members.change_role(member, Role(self.body(RoleInput)["role"]), actor=str(self.member))
        return Response(MemberSerializer(member).data)

    def delete(self, request: Request, member_id: uuid.UUID) -> Response:
        members.remove_member(get_object_or_404(Member, pk=member_id), actor=str(self.member))
        return Response(status=204)


class MemberInvitationsView(MemberView):
    serializer_class = MemberInvitationSerializer
    role_to_read = role_to_write = Role.OWNER
    ordering = ("created_at",)

    @extend_schema(responses=MemberInvitationSerializer(many=True))
    def get(self, request: Request) -> Response:
        return self.page_of(members.pending_invitations())

    @extend_schema(responses={201: MemberInvitationSerializer})
    def post(self, request: Request) -> Response:
        if self.token.credential.expiry:
            raise Refusal("A token that expires cannot invite a member, whose access would outlive it.")
        body = self.body(MemberInvitationSerializer)
        invitation, url = members.invite_member(body["email"], Role(body["role"]), by=self.member)
        return Response({**MemberInvitationSerializer(invitation).data, "url": url}, status=201)


class OneMemberInvitationView(MemberView):
    serializer_class = MemberInvitationSerializer
    role_to_write = Role.OWNER

    def delete(self, request: Request, invitation_id: uuid.UUID) -> Response:
        invitation = get_object_or_404(members.pending_invitations(), pk=invitation_id)
        members.withdraw_invitation(invitation, actor=str(self.member))
        return Response(status=204)


class TokensView(MemberView):
    serializer_class = TokenSerializer
    role_to_write = Role.VIEWER
    ordering = ("created_at",)

    @extend_schema(responses=TokenSerializer(many=True))
    def get(self, request: Request) -> Response:
        return self.page_of(tokens.tokens_visible_to(self.member))

    @extend_schema(responses={201: TokenSerializer})
    def post(self, request: Request) -> Response:
        """A token that expires cannot make one that outlives it."""
        body, ends = self.body(TokenSerializer), self.token.credential.expiry
        if ends and (body["days"] or math.inf) > (ends - timezone.now()).days:
            raise Refusal(
                Problem(f"This token expires on {ends:%Y-%m-%d}, and so must one that it makes.", field="days")
            )
        token, secret = tokens.create_token(self.member, **body, actor=str(self.member))
        return Response({**TokenSerializer(token).data, "token": secret}, status=201)


class OneTokenView(MemberView):
    serializer_class = TokenSerializer
    role_to_write = Role.VIEWER

    def delete(self, request: Request, token_id: uuid.UUID) -> Response:
        token = get_object_or_404(tokens.tokens_visible_to(self.member), pk=token_id)
        tokens.revoke_token(token, actor=str(self.member))
        return Response(status=204)
