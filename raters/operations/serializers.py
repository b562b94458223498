"""The rows of pay and of decisions, as the API gives them."""

import uuid
from functools import cached_property

from rest_framework import serializers

from raters.models import Appeal, Payout, Sanction
from raters.pay.overpayments import overpaying_payouts


class LedgerEntrySerializer(serializers.Serializer):
    id = serializers.IntegerField()
    study = serializers.UUIDField(source="study_id")
    rater = serializers.CharField()
    kind = serializers.CharField()
    amount = serializers.CharField(help_text="A decimal, in major units.")
    currency = serializers.CharField()
    judgment = serializers.IntegerField(source="judgment_id", allow_null=True)
    note = serializers.CharField()
    created_at = serializers.DateTimeField()


class PayoutSerializer(serializers.ModelSerializer):
    study = serializers.UUIDField(source="study_id", allow_null=True)
    amount = serializers.CharField(help_text="A decimal, in major units.")
    in_doubt = serializers.BooleanField(source="is_in_doubt")
    overpays = serializers.SerializerMethodField(help_text="It is prepared, and a correction has put it on hold.")
    note = serializers.CharField(required=False, allow_blank=True)

    class Meta:
        model = Payout
        exclude = ["organization", "study_id", "minor_units", "exponent"]

    @cached_property
    def _overpaying(self) -> set[uuid.UUID]:
        return overpaying_payouts()

    def get_overpays(self, payout: Payout) -> bool:
        return payout.pk in self._overpaying


class AppealSerializer(serializers.ModelSerializer):
    class Meta:
        model = Appeal
        exclude = ["organization", "sanction"]


class DecisionSerializer(serializers.ModelSerializer):
    study = serializers.UUIDField(source="study_id")
    rater = serializers.CharField()
    appeal = AppealSerializer(allow_null=True)
    reason = serializers.CharField()
    lifting_reason = serializers.CharField(required=False, allow_blank=True)

    class Meta:
        model = Sanction
        exclude = ["organization", "study_id", "rubric_hash"]
