from django.contrib import admin

from raters.models import Consent, ExamAttempt, LedgerEntry, Payout, Rater, Sanction
from tenancy.pages.operator_site import ReadOnlyAdmin


@admin.register(Rater)
class RaterAdmin(ReadOnlyAdmin):
    """An operator has no need of contact details."""

    list_display = fields = ("pseudonym", "organization", "population", "is_reviewer", "active_at", "erased_at")
    list_filter = ("population", "organization")
    search_fields = ("pseudonym",)


class RaterRecordAdmin(ReadOnlyAdmin):
    search_fields = ("rater__pseudonym", "study_id")


@admin.register(Consent)
class ConsentAdmin(RaterRecordAdmin):
    list_display = ("rater", "study_id", "version", "given_at")


@admin.register(ExamAttempt)
class ExamAttemptAdmin(RaterRecordAdmin):
    list_display = ("rater", "study_id", "number", "hits", "items", "passed")


@admin.register(Sanction)
class SanctionAdmin(RaterRecordAdmin):
    list_display = ("rater", "study_id", "kind", "created_at", "lifted_at")


@admin.register(LedgerEntry)
class LedgerEntryAdmin(RaterRecordAdmin):
    list_display = ("created_at", "rater", "kind", "amount", "currency", "judgment_id")
    list_filter = ("kind", "organization")


@admin.register(Payout)
class PayoutAdmin(ReadOnlyAdmin):
    list_display = ("created_at", "organization", "method", "state", "amount", "currency")
    list_filter = ("state", "organization")
    search_fields = ("id", "reference")
