"""Ways into the console: one-time links, invitations, the first set-up, and passwords."""

from allauth.account.forms import ChangePasswordForm, PasswordField, SetPasswordForm
from allauth.account.utils import perform_login
from django import forms
from django.contrib import messages
from django.contrib.auth import password_validation, update_session_auth_hash
from django.contrib.auth.decorators import login_required
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.text import slugify
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.cache import never_cache

from tenancy.guards.rate_limits import LINK_TRIES, client_ip
from tenancy.models import SignInLink
from tenancy.organizations import accounts, members
from tenancy.pages.access import SignedInRequest, refusals_as_messages

CAME_BY_LINK = "came_by_link"


class NewPasswordForm(forms.Form):
    password = PasswordField(
        label=gettext_lazy("Choose a password"),
        autocomplete="new-password",
        help_text=gettext_lazy("10 characters or more."),
    )

    def clean_password(self) -> str:
        password_validation.validate_password(self.cleaned_data["password"])
        return self.cleaned_data["password"]


class SetUpForm(NewPasswordForm):
    organization = forms.CharField(
        label=gettext_lazy("Organization"),
        max_length=100,
        help_text=gettext_lazy("Your team or company. Raters see this name."),
    )
    email = forms.EmailField(label=gettext_lazy("Your e-mail address"), max_length=254)

    field_order = ["organization", "email"]


@login_required
def home(request: SignedInRequest) -> HttpResponse:
    memberships = list(members.memberships_of(request.user))
    if len(memberships) == 1 and "all" not in request.GET:
        return redirect("studies", memberships[0].organization.slug)
    return render(request, "tenancy/organizations.html", {"memberships": memberships})


@never_cache
def sign_in_link(request: HttpRequest, secret: str) -> HttpResponse:
    LINK_TRIES.spend(client_ip(request))
    link = accounts.find_sign_in_link(secret)
    if link and link.user is None:
        return _set_up(request, link)
    # Chat tools fetch links to preview them, so only a POST spends this one.
    if link and request.method != "POST":
        return render(request, "tenancy/sign_in_link.html", {"email": link.user})
    if link and accounts.use_sign_in_link(link):
        response = perform_login(request, link.user)
        request.session[CAME_BY_LINK] = link.user_id
        return response
    return render(request, "tenancy/spent_link.html", status=404)


def _set_up(request: HttpRequest, link: SignInLink) -> HttpResponse:
    form = SetUpForm(request.POST or None)
    if form.is_valid():
        name, email = form.cleaned_data["organization"], form.cleaned_data["email"]
        with refusals_as_messages(request), transaction.atomic():
            if not accounts.use_sign_in_link(link):
                return redirect("home")
            user = accounts.create_user(email, form.cleaned_data["password"])
            accounts.make_operator(user)
            members.create_organization(slugify(name)[:50] or "team", email, name=name, actor=user.email)
            return perform_login(request, user)
    return render(request, "tenancy/set_up.html", {"form": form})


@never_cache
def join(request: HttpRequest, secret: str) -> HttpResponse:
    LINK_TRIES.spend(client_ip(request))
    invitation = members.find_invitation(secret)
    if invitation is None:
        return render(request, "tenancy/spent_link.html", {"invitation": True}, status=404)
    account = accounts.find_user(invitation.email)
    # The inviter holds this link too, so it must never open an account that already exists.
    must_sign_in = account is not None and account != request.user
    form = (forms.Form if account else NewPasswordForm)(request.POST if request.method == "POST" else None)
    if form.is_valid() and not must_sign_in:
        with refusals_as_messages(request):
            user = members.accept_invitation(invitation, account, form.cleaned_data.get("password"))
            studies = reverse("studies", args=[invitation.organization.slug])
            return redirect(studies) if account else perform_login(request, user, redirect_url=studies)
    context = {"invitation": invitation, "form": form, "must_sign_in": must_sign_in}
    return render(request, "tenancy/join.html", context)


@login_required
def password(request: SignedInRequest) -> HttpResponse:
    # Whoever needed a one-time link may well have forgotten the old password.
    knows_old = request.user.has_usable_password() and request.session.get(CAME_BY_LINK) != request.user.pk
    form = (ChangePasswordForm if knows_old else SetPasswordForm)(user=request.user, data=request.POST or None)
    if form.is_valid():
        form.save()
        update_session_auth_hash(request, request.user)
        request.session.pop(CAME_BY_LINK, None)
        messages.success(request, _("Your password is set."))
        return redirect("mfa_activate_totp" if "next" in request.GET else "home")
    if "next" in request.GET and request.method == "GET":
        messages.info(request, _("Two-factor sign-in needs a password, with which you confirm changes to it."))
    return render(request, "tenancy/password.html", {"form": form})
