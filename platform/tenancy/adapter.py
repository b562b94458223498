"""How allauth signs people in here: by invitation only, with secrets encrypted, and on record."""

from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.core.exceptions import ImmediateHttpResponse
from allauth.mfa.adapter import DefaultMFAAdapter
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from django.http import HttpRequest
from django.shortcuts import render
from django.urls import reverse
from django_scopes import scopes_disabled

from tenancy import accounts, audit, members
from tenancy.encryption import decrypted, encrypted
from tenancy.models import User
from tenancy.rate_limits import address_of


class InvitationOnlyAdapter(DefaultAccountAdapter):
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False

    def get_client_ip(self, request: HttpRequest) -> str:
        return address_of(request)

    def get_reauthentication_methods(self, user: User) -> list[dict[str, str]]:
        """Someone who came by a link or by single sign-on sets a password first, to confirm such changes with."""
        first = {"id": "password", "description": "Set a password", "url": reverse("password")}
        return super().get_reauthentication_methods(user) or [first]

    def login(self, request: HttpRequest, user: User) -> None:
        super().login(request, user)
        for member in members.memberships_of(user):
            audit.record(member.organization_id, "member.sign_in", user.email, actor=user.email)


class EncryptingAdapter(DefaultMFAAdapter):
    def encrypt(self, text: str) -> str:
        return encrypted(text)

    def decrypt(self, encrypted_text: str) -> str:
        return decrypted(encrypted_text)


class KnownAddressAdapter(DefaultSocialAccountAdapter):
    def pre_social_login(self, request: HttpRequest, sociallogin: Any) -> None:
        """The provider must vouch for an address that has an account, or an invitation."""
        if sociallogin.is_existing:
            return
        email = next((one.email.lower() for one in sociallogin.email_addresses if one.verified), "")
        user = User.objects.filter(email=email).first()
        # No organization is in scope before someone has signed in.
        with scopes_disabled():
            if user is None and members.pending_invitations().filter(email=email).exists():
                user = accounts.create_user(email)
        if user is None:
            raise ImmediateHttpResponse(render(request, "socialaccount/unknown.html", {"email": email}, status=403))
        accounts.hand_to_its_owner(user)
        sociallogin.connect(request, user)
