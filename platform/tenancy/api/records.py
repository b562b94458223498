"""Reading jobs, the audit log, webhooks and their deliveries."""

import uuid

from django.shortcuts import get_object_or_404
from rest_framework import serializers

from tenancy.api.base import ProblemSerializer
from tenancy.models import AuditEntry, Delivery, Job, Member, Role, Webhook
from tenancy.operations.actions import Actions
from tenancy.operations.answers import Page
from tenancy.operations.inputs import SearchQuery
from tenancy.records import audit

actions = Actions()


class JobSerializer(serializers.Serializer):
    id = serializers.UUIDField()
    title = serializers.CharField()
    state = serializers.CharField(help_text="queued, running, done or failed")
    progress = serializers.FloatField(help_text="From 0 to 1.")
    result = serializers.JSONField(allow_null=True)
    errors = ProblemSerializer(many=True)  # type: ignore[assignment]


class AuditEntrySerializer(serializers.ModelSerializer):
    class Meta:
        model = AuditEntry
        exclude = ["organization"]


class WebhookSerializer(serializers.ModelSerializer):
    events = serializers.ListField(child=serializers.CharField())

    class Meta:
        model = Webhook
        fields = ["id", "host", "events", "enabled", "created_at"]


class DeliverySerializer(serializers.ModelSerializer):
    webhook = serializers.UUIDField(source="webhook_id")
    outcome = serializers.CharField(required=False, allow_blank=True)

    class Meta:
        model = Delivery
        exclude = ["organization", "subject"]


@actions.get("jobs/<uuid:job_id>/", "job")
def read_job(member: Member, job_id: uuid.UUID) -> JobSerializer:
    """The state of long work that a call answered 202 for."""
    return JobSerializer(get_object_or_404(Job, pk=job_id))


@actions.get("audit/", "audit-log", SearchQuery, Role.OWNER)
def list_audit_entries(member: Member, q: str) -> Page[AuditEntrySerializer]:
    """The oldest first. `q` looks in the actor, the action and the subject."""
    return Page(audit.entries(q))


@actions.get("webhooks/", "webhooks", role=Role.OWNER)
def list_webhooks(member: Member) -> Page[WebhookSerializer]:
    return Page(Webhook.objects.all(), "created_at")


@actions.get("webhooks/deliveries/", "deliveries", role=Role.OWNER)
def list_deliveries(member: Member) -> Page[DeliverySerializer]:
    """Those of the last 30 days."""
    return Page(Delivery.objects.all(), "created_at")
