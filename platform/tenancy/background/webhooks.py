"""Signed calls to an organization's own systems, by the Standard Webhooks specification."""

import base64
import json
import secrets
from collections.abc import Collection
from datetime import timedelta
from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import URLValidator
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from standardwebhooks import Webhook as Signer

from juryroom.core import outgoing
from juryroom.core.encryption import decrypted, encrypted
from juryroom.core.errors import Conflict, Problem, Refusal
from juryroom.core.messages import Text, declare
from tenancy.models import Delivery, Webhook
from tenancy.records import audit

EVENTS = {
    "study.finished": gettext_lazy("A study has closed, or has all its judgments, and its results are in"),
    "results.updated": gettext_lazy("A study has new results"),
    "rater.alert": gettext_lazy("An alert has come to the inbox"),
    "quality.alert": gettext_lazy("An ongoing study’s quality has fallen, or is under its threshold"),
}
TEST = "webhook.test"
MOST_WEBHOOKS = 10
# In seconds: about three days in all.
RETRIES = (5, 60, 300, 1800, 7200, 18_000, 36_000, 50_400, 72_000, 86_400)
LEASE = timedelta(seconds=45)
KEPT = timedelta(days=30)
# New results come every few seconds while people rate.
QUIET = timedelta(minutes=1)
State = Delivery.State
ANSWERED = declare("delivery.answered", "It answered {status}.")


@transaction.atomic
def add_webhook(organization_id: int, url: str, events: Collection[str], *, actor: str) -> tuple[Webhook, str]:
    """Returns the row and its signing secret, which cannot be shown again."""
    try:
        URLValidator(["http", "https"])(url)
    except ValidationError:
        raise Refusal(Problem(_("Give an address that starts with https:// or http://."), field="url")) from None
    if Webhook.objects.count() >= MOST_WEBHOOKS:
        raise Conflict(_("An organization may have {most} webhooks. Remove one first.").format(most=MOST_WEBHOOKS))
    secret, host = f"whsec_{base64.b64encode(secrets.token_bytes(32)).decode()}", url.split("/")[2].rpartition("@")[2]
    webhook = Webhook.objects.create(
        organization_id=organization_id,
        host=host.partition("?")[0].partition("#")[0][:300],
        encrypted_url=encrypted(url),
        encrypted_secret=encrypted(secret),
        events=sorted(set(events) or EVENTS),
    )
    audit.record(organization_id, "webhook.add", webhook.pk, actor=actor, host=webhook.host)
    return webhook, secret


@transaction.atomic
def remove_webhook(webhook: Webhook, *, actor: str) -> None:
    audit.record(webhook.organization_id, "webhook.remove", webhook.pk, actor=actor, host=webhook.host)
    webhook.delete()


def announce(event: str, data: dict[str, Any], *, gathered_by: str = "") -> None:
    """Queues an event. Call it in the transaction that makes it true. Those of one `gathered_by` go once a minute."""
    for webhook in Webhook.objects.filter(enabled=True):
        if event not in webhook.events:
            continue
        alike = Delivery.objects.filter(webhook=webhook, event=event, subject=gathered_by).order_by("-created_at")
        last = alike.first() if gathered_by else None
        # Writing to the one that waits holds it back until this commits.
        if not (last and alike.filter(pk=last.pk, attempts=0).update(attempts=0)):
            queue(webhook, event, data, subject=gathered_by, due_at=last.created_at + QUIET if last else timezone.now())


def queue(webhook: Webhook, event: str, data: dict[str, Any], **details: Any) -> None:
    body = json.dumps({"type": event, "timestamp": timezone.now().isoformat(), "data": data})
    Delivery.objects.create(organization_id=webhook.organization_id, webhook=webhook, event=event, body=body, **details)


def due_deliveries() -> QuerySet[Delivery]:
    return Delivery.objects.filter(state=State.WAITING, due_at__lte=timezone.now())


def deliver_due() -> None:
    """Sends the deliveries that are due. One may be sent twice, and a receiver knows a repeat by its id."""
    for pk in due_deliveries().order_by("due_at").values_list("pk", flat=True)[:20]:
        if due_deliveries().filter(pk=pk).update(due_at=timezone.now() + LEASE, attempts=F("attempts") + 1):
            for delivery in Delivery.objects.select_related("webhook").filter(pk=pk):
                _deliver(delivery)


def _deliver(delivery: Delivery) -> None:
    webhook, now, status = delivery.webhook, timezone.now(), 0
    try:
        headers = {
            "Content-Type": "application/json",
            "webhook-id": (name := f"msg_{delivery.pk.hex}"),
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": Signer(decrypted(webhook.encrypted_secret)).sign(name, now, delivery.body),
        }
        status = outgoing.call("POST", decrypted(webhook.encrypted_url), delivery.body.encode(), headers).status
        outcome: Text = ANSWERED.format(status=status)
    except (outgoing.Unreachable, Conflict) as failure:
        outcome = failure.sentence
    row = Delivery.objects.filter(pk=delivery.pk)
    if 200 <= status < 300:
        row.update(state=State.DELIVERED, outcome=outcome)
    elif status == 410:
        Webhook.objects.filter(pk=webhook.pk).update(enabled=False)
        Delivery.objects.filter(webhook=webhook, state=State.WAITING).update(state=State.FAILED, outcome=outcome)
    elif delivery.attempts > len(RETRIES) or delivery.event == TEST:
        row.update(state=State.FAILED, outcome=outcome)
    else:
        row.update(due_at=timezone.now() + timedelta(seconds=RETRIES[delivery.attempts - 1]), outcome=outcome)
