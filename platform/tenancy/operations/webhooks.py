"""An organization's webhooks, in the console and by the API."""

import uuid

from django.utils.translation import gettext as _
from rest_framework import serializers
from rest_framework.generics import get_object_or_404
from typing_extensions import TypedDict

from tenancy.background import webhooks
from tenancy.models import Member, Role, Webhook
from tenancy.operations.actions import Actions
from tenancy.operations.answers import Done
from tenancy.operations.inputs import Input

actions = Actions("webhooks/", webhook_id=lambda pk: get_object_or_404(Webhook, pk=pk))


class WebhookInput(Input):
    url = serializers.CharField(max_length=2000)
    events = serializers.ListField(
        child=serializers.ChoiceField(list(webhooks.EVENTS)), default=list, help_text="If empty, all."
    )


class NewWebhook(TypedDict):
    id: uuid.UUID
    secret: str


@actions.add("add/", WebhookInput, Role.OWNER)
def add_webhook(member: Member, url: str, events: list[str]) -> Done[NewWebhook]:
    """Answers with its `id`, and the `secret` that signs its calls, which is given only now."""
    webhook, secret = webhooks.add_webhook(member.organization_id, url, events, actor=str(member))
    return Done(
        _("Copy its signing secret now. It is not shown again:\n{secret}").format(secret=secret),
        {"id": webhook.pk, "secret": secret},
    )


@actions.add("<uuid:webhook_id>/test/", role=Role.OWNER)
def test_webhook(member: Member, webhook: Webhook) -> Done:
    """Sends it a `webhook.test` event, and switches it on again if it was off."""
    webhook.enabled = True
    webhook.save()
    webhooks.queue(webhook, webhooks.TEST, {})
    return Done(_("A test event is on its way. Reload to see how it went."))


@actions.add("<uuid:webhook_id>/remove/", role=Role.OWNER)
def remove_webhook(member: Member, webhook: Webhook) -> Done:
    webhooks.remove_webhook(webhook, actor=str(member))
    return Done(_("The webhook is removed."))
