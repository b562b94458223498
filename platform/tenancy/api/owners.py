from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from tenancy.api.base import MemberView
from tenancy.models import AuditEntry, Delivery, Role, Webhook
from tenancy.records import audit


class AuditEntrySerializer(serializers.ModelSerializer):
    class Meta:
        model = AuditEntry
        exclude = ["organization"]


class WebhookSerializer(serializers.ModelSerializer):
    class Meta:
        model = Webhook
        fields = ["id", "host", "events", "enabled", "created_at"]


class DeliverySerializer(serializers.ModelSerializer):
    webhook = serializers.UUIDField(source="webhook_id")

    class Meta:
        model = Delivery
        exclude = ["organization", "subject"]


class OwnersView(MemberView):
    role_to_read = role_to_write = Role.OWNER


class AuditLog(OwnersView):
    serializer_class = AuditEntrySerializer

    @extend_schema(parameters=[OpenApiParameter("q")], responses=AuditEntrySerializer(many=True))
    def get(self, request: Request) -> Response:
        """The oldest first. `q` looks in the actor, the action and the subject."""
        return self.page_of(audit.entries(request.query_params.get("q", "")))


class Webhooks(OwnersView):
    serializer_class = WebhookSerializer
    ordering = ("created_at",)

    @extend_schema(responses=WebhookSerializer(many=True))
    def get(self, request: Request) -> Response:
        return self.page_of(Webhook.objects.all())


class Deliveries(OwnersView):
    serializer_class = DeliverySerializer
    ordering = ("created_at",)

    @extend_schema(responses=DeliverySerializer(many=True))
    def get(self, request: Request) -> Response:
        """Those of the last 30 days."""
        return self.page_of(Delivery.objects.all())
