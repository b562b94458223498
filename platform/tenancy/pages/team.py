"""An organization's members and API tokens."""

import uuid

from allauth.mfa.models import Authenticator
from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from juryroom.core.wording import say
from tenancy.guards.edits import Stale
from tenancy.models import ROLE_NOUNS, Member, Role
from tenancy.organizations import members, tokens
from tenancy.organizations.editables import ROLE
from tenancy.pages.access import MemberRequest, member_page, refusals_as_messages
from tenancy.pages.edit_forms import editing, stale_page
from tenancy.pages.number_fields import WholeNumberField


class RoleForm(forms.Form):
    role = forms.TypedChoiceField(label=say("Role"), choices=Role.choices, coerce=Role, initial=Role.MANAGER)


class InviteForm(RoleForm):
    email = forms.EmailField(label=say("E-mail address"), max_length=254)

    field_order = ["email"]


class TokenForm(forms.Form):
    name = forms.CharField(label=say("What is it for?"), max_length=100)
    read_only = forms.BooleanField(label=say("It may only read"), required=False)
    days = WholeNumberField(
        label=say("Days until it expires"),
        required=False,
        min_value=1,
        max_value=tokens.MOST_DAYS,
        help_text=say("If empty, never."),
    )


def _team_page(request: MemberRequest, form: InviteForm, **context: object) -> HttpResponse:
    context |= {
        "members": Member.objects.select_related("user").order_by("user__email"),
        "invitations": members.pending_invitations(),
        "with_second_factor": set(
            Authenticator.objects.filter(user__in=Member.objects.values("user")).values_list("user", flat=True)
        ),
        "roles": Role.choices,
        "form": form,
    }
    return render(request, "tenancy/team.html", context)


@member_page(Role.VIEWER)
def team(request: MemberRequest) -> HttpResponse:
    return _team_page(request, InviteForm())


@member_page(Role.OWNER)
@require_POST
def invite(request: MemberRequest) -> HttpResponse:
    form = InviteForm(request.POST)
    if form.is_valid():
        with refusals_as_messages(request):
            invited, url = members.invite_member(**form.cleaned_data, by=request.member)
            return _team_page(request, InviteForm(), invited=invited, url=url)
    return _team_page(request, form)


@member_page(Role.OWNER)
@require_POST
def withdraw(request: MemberRequest, invitation_id: uuid.UUID) -> HttpResponse:
    invitation = get_object_or_404(members.pending_invitations(), pk=invitation_id)
    members.withdraw_invitation(invitation, actor=str(request.member))
    return redirect("team", request.organization.slug)


@member_page(Role.OWNER)
@require_POST
def change_role(request: MemberRequest, member_id: uuid.UUID) -> HttpResponse:
    member = get_object_or_404(Member, pk=member_id)
    form, back = RoleForm(request.POST), reverse("team", args=[request.organization.slug])
    if not form.is_valid():
        return redirect(back)
    with refusals_as_messages(request):
        try:
            with editing(request, ROLE, member_id=member_id):
                members.change_role(member, form.cleaned_data["role"], actor=str(request.member))
        except Stale as refusal:
            return stale_page(request, refusal, back, member_id=member_id)
        messages.success(
            request, say("The role of {member} is now {role}.", member=member, role=ROLE_NOUNS[member.role])
        )
    return redirect(back)


@member_page(Role.OWNER)
@require_POST
def remove(request: MemberRequest, member_id: uuid.UUID) -> HttpResponse:
    member = get_object_or_404(Member, pk=member_id)
    with refusals_as_messages(request):
        members.remove_member(member, actor=str(request.member))
        if member.user == request.user:
            return redirect("home")
    return redirect("team", request.organization.slug)


@member_page(Role.VIEWER)
def api_tokens(request: MemberRequest) -> HttpResponse:
    form, secret = TokenForm(request.POST or None), None
    if form.is_valid():
        _, secret = tokens.create_token(request.member, **form.cleaned_data, actor=str(request.member))
        form = TokenForm()
    context = {"tokens": tokens.tokens_visible_to(request.member), "form": form, "secret": secret}
    return render(request, "tenancy/tokens.html", context)


@member_page(Role.VIEWER)
@require_POST
def revoke(request: MemberRequest, token_id: uuid.UUID) -> HttpResponse:
    token = get_object_or_404(tokens.tokens_visible_to(request.member), pk=token_id)
    tokens.revoke_token(token, actor=str(request.member))
    return redirect("tokens", request.organization.slug)
