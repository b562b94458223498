from allauth.account.decorators import secure_admin_login
from allauth.account.models import EmailAddress
from allauth.mfa.models import Authenticator
from allauth.socialaccount.models import SocialAccount, SocialApp, SocialToken
from django.contrib import admin
from django.contrib.auth.models import Group
from django.db.models import Model
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _
from knox.models import AuthToken

from tenancy.models import AuditEntry, Erasure, Job, Member, Organization, User
from tenancy.pages.operator_site import ReadOnlyAdmin

admin.site.site_header = admin.site.site_title = _("Juryroom operations")
admin.site.login = secure_admin_login(admin.site.login)  # type: ignore[method-assign]
admin.site.unregister([AuthToken, Authenticator, EmailAddress, Group, SocialAccount, SocialApp, SocialToken])


@admin.register(User)
class UserAdmin(ReadOnlyAdmin):
    list_display = fields = ("email", "is_active", "is_staff", "last_login")
    readonly_fields = ("email", "last_login")
    search_fields = ("email",)

    def has_change_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        """An operator may switch an account off, or take the admin away from it."""
        return request.user.is_superuser


@admin.register(Organization)
class OrganizationAdmin(ReadOnlyAdmin):
    list_display = ("name", "slug", "created_at")
    search_fields = ("name", "slug")


@admin.register(Member)
class MemberAdmin(ReadOnlyAdmin):
    list_display = ("user", "organization", "role")
    list_filter = ("role", "organization")
    search_fields = ("user__email",)


@admin.register(Job)
class JobAdmin(ReadOnlyAdmin):
    list_display = ("title", "organization", "state", "attempts", "created_at")
    list_filter = ("state", "organization")
    ordering = ("-created_at",)


@admin.register(Erasure)
class ErasureAdmin(ReadOnlyAdmin):
    list_display = ("slug", "actor", "asked_at", "finished_at")
    search_fields = ("slug", "actor")


@admin.register(AuditEntry)
class AuditEntryAdmin(ReadOnlyAdmin):
    list_display = ("created_at", "organization", "actor", "action", "subject")
    list_filter = ("action", "organization")
    search_fields = ("actor", "subject")
