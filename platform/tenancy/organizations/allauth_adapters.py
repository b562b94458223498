"""How allauth signs people in here: by invitation only, with secrets encrypted, and on record."""

from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.core.exceptions import ImmediateHttpResponse
from allauth.mfa.adapter import DefaultMFAAdapter
from allauth.mfa.signals import authenticator_added, authenticator_removed
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from django.contrib import messages
from django.dispatch import receiver
from django.http import HttpRequest
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django_scopes import scopes_disabled

from juryroom.core.encryption import decrypted, encrypted
from juryroom.core.errors import Conflict
from tenancy.guards.rate_limits import client_ip
from tenancy.models import User
from tenancy.organizations import accounts, members

HANDED_OVER = gettext_lazy(
    "This account was made by an invitation link, which anyone could have used. So its password and any "
    "second factor have been removed. You can set them again under Account."
)


class InvitationOnlyAdapter(DefaultAccountAdapter):
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False

    def get_client_ip(self, request: HttpRequest) -> str:
        return client_ip(request)

    def get_reauthentication_methods(self, user: User) -> list[dict[str, str]]:
        """Someone who came by a link or by single sign-on sets a password first, to confirm such changes with."""
        first = {"id": "password", "description": _("Set a password"), "url": reverse("password")}
        return super().get_reauthentication_methods(user) or [first]

    def login(self, request: HttpRequest, user: User) -> None:
        super().login(request, user)
        accounts.audit_user_action(user, "member.sign_in")


class EncryptingAdapter(DefaultMFAAdapter):
    def encrypt(self, text: str) -> str:
        return encrypted(text)

    def decrypt(self, encrypted_text: str) -> str:
        try:
            return decrypted(encrypted_text)
        except Conflict:
            raise Conflict(
                _(
                    "The server's secret key has changed, so your second factor cannot be checked. Whoever runs the "
                    "server can remove it with “juryroom sign-in YOUR-EMAIL --reset-2fa”."
                )
            ) from None


@receiver([authenticator_added, authenticator_removed])
def record_second_factor(signal: object, user: User, authenticator: Any, **_: object) -> None:
    if authenticator.type == "totp":
        accounts.audit_user_action(user, f"member.second_factor.{'add' if signal is authenticator_added else 'remove'}")


class KnownAddressAdapter(DefaultSocialAccountAdapter):
    def pre_social_login(self, request: HttpRequest, sociallogin: Any) -> None:
        """The provider must vouch for an address that has an account, or an invitation."""
        if sociallogin.is_existing:
            return
        email = next((address.email.lower() for address in sociallogin.email_addresses if address.verified), "")
        user = User.objects.filter(email=email).first()
        # No organization is in scope before someone has signed in.
        with scopes_disabled():
            if user is None and (invitations := list(members.pending_invitations().filter(email=email))):
                user = accounts.create_user(email)
                for invitation in invitations:
                    members.accept_invitation(invitation, user)
        if user is None:
            raise ImmediateHttpResponse(render(request, "socialaccount/unknown.html", {"email": email}, status=403))
        if user.unproven:
            messages.warning(request, HANDED_OVER)
        accounts.reset_if_unproven(user)
        sociallogin.connect(request, user)
