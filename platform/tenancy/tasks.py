from importlib import import_module

from celery import shared_task
from django.conf import settings
from django.utils import timezone
from django_scopes import scopes_disabled

from tenancy.background import fair_share, jobs, webhooks
from tenancy.guards import receipts
from tenancy.models import Delivery
from tenancy.models.scoping import within
from tenancy.organizations import erasure


@shared_task
def sweep_jobs() -> None:
    jobs.wake_unattended_jobs()
    # The sweep serves every organization; each one's deliveries are then made within its own.
    with scopes_disabled():
        waiting = set(webhooks.due_deliveries().values_list("organization", flat=True))
    for organization_id in waiting:
        deliver_webhooks.apply_async([organization_id], expires=5)


@shared_task
def deliver_webhooks(organization_id: int) -> None:
    with fair_share.turn(organization_id, "webhooks") as allowed, within(organization_id):
        if allowed:
            webhooks.deliver_due()


@shared_task
def sweep_erasures() -> None:
    with fair_share.turn(0, "watch") as allowed:
        if allowed:
            erasure.finish_erasures()


@shared_task
def sweep_receipts() -> None:
    receipts.forget_old_receipts()


@shared_task
def sweep_leftovers() -> None:
    import_module(settings.SESSION_ENGINE).SessionStore.clear_expired()
    with scopes_disabled():
        Delivery.objects.filter(created_at__lt=timezone.now() - webhooks.KEPT).delete()
