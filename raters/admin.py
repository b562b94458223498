from django.contrib import admin

from raters.models import Consent, ExamAttempt, LedgerEntry, Rater
from tenancy.operator_site import ReadOnlyAdmin


@admin.register(Rater)
class RaterAdmin(ReadOnlyAdmin):
    list_display = ("pseudonym", "name", "organization", "population", "last_answer_at")
    list_filter = ("population", "organization")
    search_fields = ("pseudonym", "name")


@admin.register(Consent)
class ConsentAdmin(ReadOnlyAdmin):
    list_display = ("rater", "study_id", "given_at")
    search_fields = ("rater__pseudonym", "study_id")


@admin.register(ExamAttempt)
class ExamAttemptAdmin(ReadOnlyAdmin):
    list_display = ("rater", "study_id", "number", "hits", "items", "passed")
    search_fields = ("rater__pseudonym", "study_id")


@admin.register(LedgerEntry)
class LedgerEntryAdmin(ReadOnlyAdmin):
    list_display = ("created_at", "rater", "kind", "amount", "currency", "judgment_id")
    list_filter = ("kind", "organization")
    search_fields = ("rater__pseudonym", "study_id")
