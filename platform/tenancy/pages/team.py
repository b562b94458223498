"""An organization's members and API tokens."""

from allauth.mfa.models import Authenticator
from django import forms
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from tenancy.models import Member, Role
from tenancy.operations.team import InvitationInput, TokenInput
from tenancy.organizations import members, tokens
from tenancy.pages.access import MemberRequest, member_page, refusals_as_messages
from tenancy.pages.number_fields import WholeNumberField


class InviteForm(forms.Form):
    email = forms.EmailField(label=_("E-mail address"), **InvitationInput.limits_of("email"))
    role = forms.TypedChoiceField(label=_("Role"), choices=Role.choices, coerce=Role, initial=Role.MANAGER)


class TokenForm(forms.Form):
    name = forms.CharField(label=_("Name"), **TokenInput.limits_of("name"))
    read_only = forms.BooleanField(label=_("Read-only"), required=False)
    days = WholeNumberField(
        label=_("Days until it expires"),
        required=False,
        help_text=_("Leave blank for no expiry."),
        **TokenInput.limits_of("days"),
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


@member_page(Role.VIEWER)
def api_tokens(request: MemberRequest) -> HttpResponse:
    form, secret = TokenForm(request.POST or None), None
    if form.is_valid():
        _, secret = tokens.create_token(request.member, **form.cleaned_data, actor=str(request.member))
        form = TokenForm()
    context = {"tab": "tokens", "tokens": tokens.tokens_visible_to(request.member), "form": form, "secret": secret}
    return render(request, "tenancy/tokens.html", context)
