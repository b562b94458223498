"""Prometheus metrics. Those of requests are this node's. The others are the installation's, from the database."""

import os
from collections.abc import Iterator
from datetime import datetime

from django.db import Error
from django.db.models import Count, Min
from django.utils import timezone
from django_scopes import scopes_disabled
from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest, multiprocess
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from analytics.stored import results
from tenancy.background import webhooks
from tenancy.background.jobs import unattended_jobs

PROCESS_REGISTRY = CollectorRegistry()
CYCLE = Histogram(
    "juryroom_cycle_seconds",
    "The server's time for each half of a rater's cycle: claim gets a task, and submit stores an answer.",
    ["part"],
    buckets=(0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10),
    registry=PROCESS_REGISTRY,
)
RESPONSES = Counter("juryroom_responses", "By status.", ["status"], registry=PROCESS_REGISTRY)


def count_request(route: str, method: str, status: int, seconds: float) -> None:
    RESPONSES.labels(status).inc()
    if route == "rate" and (part := {("GET", 200): "claim", ("POST", 303): "submit"}.get((method, status))):
        CYCLE.labels(part).observe(seconds)


def exposition() -> bytes:
    """Returns all the metrics in Prometheus's text format."""
    registry = CollectorRegistry()
    if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
        multiprocess.MultiProcessCollector(registry)
    else:
        registry.register(PROCESS_REGISTRY)
    registry.register(Backlog())
    return generate_latest(registry)


class Backlog(Collector):
    def collect(self) -> Iterator[GaugeMetricFamily]:
        try:
            # Totals over every organization, which name none.
            with scopes_disabled():
                gauges = _backlog_gauges()
        except Error:
            gauges = {}
        yield GaugeMetricFamily("juryroom_database_up", "Whether the database answers.", value=bool(gauges))
        for (name, meaning), value in gauges.items():
            yield GaugeMetricFamily(f"juryroom_{name}", meaning, value=value)


def _backlog_gauges() -> dict[tuple[str, str], float]:
    def age(since: datetime | None) -> float:
        return max(0, (timezone.now() - since).total_seconds()) if since else 0

    jobs = unattended_jobs().aggregate(count=Count("pk"), since=Min("lease_until"))
    behind = [since for _, since in results.behind_since()]
    first_due = webhooks.due_deliveries().aggregate(at=Min("due_at"))["at"]
    return {
        ("queue_jobs", "Jobs that wait for a worker."): jobs["count"],
        ("queue_age_seconds", "How long the oldest has waited."): age(jobs["since"]),
        ("results_behind", "Studies whose results lack some evidence."): len(behind),
        ("results_lag_seconds", "The age of the oldest such evidence."): age(min(behind, default=None)),
        ("webhook_lag_seconds", "How long a delivery has been due."): age(first_due),
    }
