"""Sending raters their links, where the installation has a mail server."""

import logging
import uuid
from collections.abc import Iterable
from smtplib import SMTPException, SMTPRecipientsRefused
from typing import Any

from django.conf import settings
from django.core import mail
from django.utils import translation

from raters.invitations import invitation_url
from raters.models import Invitation
from tenancy import jobs
from tenancy.models import Job
from tenancy.refusals import Refusal
from tenancy.wording import say

logger = logging.getLogger(__name__)


def can_send() -> bool:
    return bool(settings.EMAIL_URL)


def queue(invitations: Iterable[Invitation], *, paid: bool, actor: str) -> int:
    """Returns how many will be sent: those with an address, unless their link has gone out already.

    The letters are in the language of the page that they were sent from.
    """
    due = [one for one in invitations if one.rater.email and one.mail in ("", one.Mail.FAILED) and invitation_url(one)]
    if not (due and can_send()):
        return 0
    ids = [one.pk for one in due]
    Invitation.objects.filter(pk__in=ids).update(mail=Invitation.Mail.QUEUED)
    what: dict[str, Any] = {"title": say("Sending invitations"), "invitations": ids, "paid": paid}
    what["language"] = translation.get_language()
    jobs.start_job(due[0].organization_id, "raters.tasks.send_invitations", uuid.uuid4(), actor=actor, **what)
    return len(due)


def send_queued(job: Job) -> dict[str, Any]:
    """A crash may send one letter twice, which is harmless, and never drops one."""
    queued = Invitation.objects.filter(pk__in=job.arguments["invitations"], mail=Invitation.Mail.QUEUED)
    waiting, sent = list(queued.select_related("rater", "organization")), 0
    try:
        with mail.get_connection() as connection, translation.override(job.arguments.get("language", "en")):
            for number, invitation in enumerate(waiting, start=1):
                sent += (went := _send(invitation, connection, paid=job.arguments["paid"]))
                queued.filter(pk=invitation.pk).update(mail=Invitation.Mail.SENT if went else Invitation.Mail.FAILED)
                jobs.report_progress(job, number / len(waiting))
    except (OSError, SMTPException) as error:
        queued.update(mail=Invitation.Mail.FAILED)
        logger.error("The mail server did not take the invitations: %s", type(error).__name__)
        raise Refusal(
            say("The mail server did not take the invitations. Ask the operator to check EMAIL_URL.")
        ) from None
    return {"sent": sent, "failed": len(waiting) - sent}


def _send(invitation: Invitation, connection: Any, *, paid: bool) -> bool:
    """It quotes nothing that a stranger typed, so the public page cannot be used to send anyone a message."""
    organization, url = " ".join(invitation.organization.name.split()), invitation_url(invitation)
    subject, news = (
        say("{organization} asks for your judgment", organization=organization),
        say("{organization} invites you to judge some AI responses.", organization=organization),
    )
    if invitation.state == Invitation.State.WAITING:
        subject, news = (
            say("{organization} has your sign-up", organization=organization),
            say("{organization} will write again if it approves your sign-up.", organization=organization),
        )
    elif invitation.source == Invitation.Source.SIGN_UP:
        subject, news = (
            say("You can start for {organization}", organization=organization),
            say("{organization} has approved your sign-up.", organization=organization),
        )
    about = (
        say("It tells you about the task and the pay before you agree to anything.")
        if paid
        else say("It tells you about the task before you agree to anything.")
    )
    body = say(
        "Hello,\n\n{news} This is your personal link:\n\n{url}\n\n"
        "{about} It needs no password, so please do not share it.\n"
        "Keep it: it brings you back to where you were, on any device.\n\n"
        "If you did not expect this, you can ignore it.\n",
        news=news,
        url=url,
        about=about,
    )
    letter = mail.EmailMessage(str(subject), str(body), to=[invitation.rater.email])
    try:
        return bool(url and connection.send_messages([letter]))
    except SMTPRecipientsRefused:
        return False
