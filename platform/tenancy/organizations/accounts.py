"""Accounts, and the one-time links that sign people in without a mail server."""

from datetime import timedelta

from allauth.account.models import EmailAddress
from allauth.mfa.models import Authenticator
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.utils import timezone
from django.utils.translation import gettext as _
from django_scopes import scopes_disabled

from juryroom.core.errors import Refusal
from tenancy import links
from tenancy.models import Member, SignInLink, User
from tenancy.records import audit

LINK_LIFETIME = timedelta(hours=24)


def clean_email(email: str) -> str:
    email = email.strip().lower()
    try:
        validate_email(email)
    except ValidationError:
        raise Refusal(_("“{email}” is not an e-mail address.").format(email=email)) from None
    if len(email) > 254:
        raise Refusal(_("An e-mail address has at most 254 characters."))
    return email


def find_user(email: str) -> User | None:
    return User.objects.filter(email=clean_email(email)).first()


def create_user(email: str, password: str | None = None, *, unproven: bool = False) -> User:
    user = User(email=clean_email(email), unproven=unproven)
    user.set_password(password)
    user.save()
    EmailAddress.objects.create(user=user, email=user.email, primary=True)
    return user


def reset_if_unproven(user: User) -> None:
    """Resets an unproven account. Call it before the operator, or a sign-in provider, gives an address anything.

    Any owner can invite any address and then use the link themselves, so such a password, and the sessions that end
    with it, may be a stranger's.
    """
    if user.unproven:
        user.set_unusable_password()
        user.unproven = False
        user.save(update_fields=["password", "unproven"])
        Authenticator.objects.filter(user=user).delete()
        audit_user_action(user, "member.credentials.reset", actor="first proven sign-in")


def remove_second_factor(user: User, *, actor: str) -> None:
    Authenticator.objects.filter(user=user).delete()
    audit_user_action(user, "member.second_factor.remove", actor=actor)


def audit_user_action(user: User, action: str, *, actor: str = "") -> None:
    """Records the action in the audit log of each organization that the user belongs to."""
    with scopes_disabled():
        for organization_id in Member.objects.filter(user=user).values_list("organization", flat=True):
            audit.record(organization_id, action, user.email, actor=actor or user.email)


def make_operator(user: User) -> None:
    reset_if_unproven(user)
    user.is_staff = user.is_superuser = True
    user.save(update_fields=["is_staff", "is_superuser"])


def sign_in_url(user: User | None) -> str:
    """Returns a fresh one-time link. With no user, it leads to setting up the first organization."""
    if user:
        reset_if_unproven(user)
    secret = links.new_secret()
    SignInLink.objects.filter(expires_at__lt=timezone.now()).delete()
    SignInLink.objects.create(user=user, digest=links.digest(secret), expires_at=timezone.now() + LINK_LIFETIME)
    return links.absolute_url("sign-in-link", secret)


def find_sign_in_link(secret: str) -> SignInLink | None:
    link = SignInLink.objects.filter(digest=links.digest(secret), expires_at__gt=timezone.now()).first()
    if link and link.user is None and User.objects.exists():
        return None
    return link


def use_sign_in_link(link: SignInLink) -> bool:
    """Uses up a one-time link. Returns True for exactly one caller, however many race."""
    deleted, _ = SignInLink.objects.filter(pk=link.pk).delete()
    return deleted == 1
