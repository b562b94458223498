"""What an orchestrator and a monitoring system ask."""

from django.conf import settings
from django.db import Error
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.crypto import constant_time_compare
from prometheus_client import CONTENT_TYPE_LATEST

from juryroom import metrics
from tenancy.models import Organization


def live(request: HttpRequest) -> HttpResponse:
    """Answers that the process is up. It does not ask the database, which restarting a server would not mend."""
    return JsonResponse({"status": "ok"})


def ready(request: HttpRequest) -> HttpResponse:
    """Answers whether the database is up. It does not ask Redis, as raters go on working without that."""
    try:
        Organization.objects.exists()
    except Error:
        return JsonResponse({"status": "The database does not answer."}, status=503)
    return JsonResponse({"status": "ok"})


def scrape(request: HttpRequest) -> HttpResponse:
    token = settings.METRICS_TOKEN
    if not (token and constant_time_compare(request.headers.get("Authorization", ""), f"Bearer {token}")):
        return JsonResponse({"status": "Send JURYROOM_METRICS_TOKEN as a bearer token."}, status=401)
    return HttpResponse(metrics.exposition(), content_type=CONTENT_TYPE_LATEST)


BY_PATH = {"/livez": live, "/readyz": ready, "/healthz": ready, "/metrics": scrape}
