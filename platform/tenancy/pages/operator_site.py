"""What Django's admin needs to serve the installation's operator, who sees every organization."""

from collections.abc import Callable

from django.contrib import admin
from django.db.models import Model
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django_scopes import scopes_disabled

Handler = Callable[[HttpRequest], HttpResponse]


def operator_scope_middleware(get_response: Handler) -> Handler:
    admin_path = reverse("admin:index")

    def middleware(request: HttpRequest) -> HttpResponse:
        if request.path.startswith(admin_path) and request.user.is_staff:
            with scopes_disabled():
                return get_response(request)
        return get_response(request)

    return middleware


class ReadOnlyAdmin(admin.ModelAdmin):
    """Changes go through the functions that keep the rules and the audit log, so the admin only looks."""

    show_full_result_count = False

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False
