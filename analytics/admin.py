from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from analytics.models import Results
from studies.admin import UnsealedAdmin


@admin.register(Results)
class ResultsAdmin(UnsealedAdmin):
    list_display = ("study", "organization", "judgments", "computed_at")
    list_filter = ("organization",)
    search_fields = ("study__title", "study__id")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Results]:
        return super().get_queryset(request).defer("documents")
