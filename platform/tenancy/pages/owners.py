"""What only owners see: webhooks, and the organization's own export and erasure."""

from django.http import HttpResponse
from django.shortcuts import render

from tenancy.background import webhooks
from tenancy.models import Delivery, Role, Webhook
from tenancy.pages.access import MemberRequest, member_page


@member_page(Role.OWNER)
def organization(request: MemberRequest) -> HttpResponse:
    latest = Delivery.objects.select_related("webhook").order_by("-created_at")[:20]
    context = {
        "tab": "organization",
        "webhooks": Webhook.objects.order_by("created_at"),
        "deliveries": latest,
        "events": webhooks.EVENTS,
    }
    return render(request, "tenancy/organization.html", context)
