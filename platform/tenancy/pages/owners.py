"""What only owners see: webhooks, the audit log, and the organization's own export and erasure."""

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render

from tenancy.background import webhooks
from tenancy.models import Delivery, Role, Webhook
from tenancy.pages.access import MemberRequest, member_page
from tenancy.records import audit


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


@member_page(Role.OWNER)
def audit_log(request: MemberRequest) -> HttpResponse:
    query = request.GET.get("q", "")
    page = Paginator(audit.entries(query).order_by("-pk"), 100).get_page(request.GET.get("page"))
    return render(request, "tenancy/audit_log.html", {"tab": "audit", "page": page, "query": query})
