from django.contrib import admin

from studies.models import Judgment, Rating, Rationale, Study
from tenancy.operator_site import ReadOnlyAdmin


@admin.register(Study)
class StudyAdmin(ReadOnlyAdmin):
    list_display = ("title", "organization", "state", "created_at")
    list_filter = ("state", "organization")
    search_fields = ("title", "id", "protocol_hash")
    ordering = ("-created_at",)


@admin.register(Judgment)
class JudgmentAdmin(ReadOnlyAdmin):
    list_display = ("id", "study", "rater", "purpose", "case", "systems", "labels", "submitted_at")
    list_select_related = ("study", "rater", "case")
    list_filter = ("purpose", "organization")
    search_fields = ("rater__pseudonym", "study__title", "study__id", "case__key")


@admin.register(Rationale)
class RationaleAdmin(ReadOnlyAdmin):
    list_display = ("judgment", "criterion", "text")
    search_fields = ("text", "=judgment__id")


@admin.register(Rating)
class RatingAdmin(ReadOnlyAdmin):
    list_display = ("id", "study", "case", "rater", "left", "right", "winner")
    list_filter = ("kind", "organization")
    search_fields = ("rater", "study__title", "study__id", "case")
