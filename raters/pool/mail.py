"""Mail to raters, where the installation has a mail server. A job keeps trying while that server is down."""

import json
import logging
import uuid
from collections.abc import Iterable
from datetime import timedelta
from smtplib import SMTPDataError, SMTPException, SMTPRecipientsRefused
from typing import Any, NoReturn

from django.conf import settings
from django.core import mail
from django.utils import timezone, translation
from django.utils.translation import gettext as _
from django_scopes import scopes_disabled

from juryroom.core.encryption import decrypted, encrypted
from juryroom.core.errors import Refusal, TooMany
from juryroom.core.messages import Message, Text
from raters.models import Invitation, Rater
from raters.pool.invitations import home_url, invitation_url
from tenancy.background import jobs
from tenancy.guards.rate_limits import SIGN_UP_MAIL, SIGN_UP_MAIL_FOR_A_STUDY
from tenancy.models import Job
from tenancy.models.scoping import within

logger = logging.getLogger(__name__)

KEEP_TRYING = timedelta(days=3)
SHORTEST_WAIT, LONGEST_WAIT = timedelta(seconds=5), timedelta(minutes=15)
# An SMTP reply from this code on is a refusal for good. One below it means "try again later".
PERMANENT = 500


def can_send() -> bool:
    return bool(settings.EMAIL_URL)


def spend_allowance(address: str, about: object) -> bool:
    """Counts a message that a stranger asked for. Returns False if that mailbox has had enough of them today."""
    name, _, domain = address.rpartition("@")
    # Many hosts deliver `a.na+1@` to `ana@`.
    mailbox = name.partition("+")[0].replace(".", "") + "@" + domain
    try:
        SIGN_UP_MAIL_FOR_A_STUDY.spend(f"{about}:{address}")
        SIGN_UP_MAIL.spend(mailbox)
    except TooMany:
        return False
    return True


def queue(invitations: Iterable[Invitation], *, paid: bool, actor: str) -> int:
    """Returns how many will be sent: those with an address, unless their link has gone out already.

    The letters are in the language of the page that they were sent from.
    """
    due = [invitation for invitation in invitations if _needs_mail(invitation)]
    if not (due and can_send()):
        return 0
    ids = [invitation.pk for invitation in due]
    Invitation.objects.filter(pk__in=ids).update(mail=Invitation.Mail.QUEUED)
    job_details: dict[str, Any] = {"title": Message("Sending invitations"), "invitations": ids, "paid": paid}
    job_details["language"] = translation.get_language()
    jobs.start_job(due[0].organization_id, "raters.tasks.send_invitations", uuid.uuid4(), actor=actor, **job_details)
    return len(due)


def _needs_mail(invitation: Invitation) -> bool:
    return bool(
        invitation.rater.email and invitation.mail in ("", Invitation.Mail.FAILED) and invitation_url(invitation)
    )


def send_lost_links(address: str) -> None:
    """Mails their link to whoever has this confirmed address, in each organization. Any other address gets nothing."""
    with scopes_disabled():  # The address is what picks the organizations.
        raters = list(Rater.objects.filter(email=address, email_confirmed=True).select_related("organization"))
    for rater in raters:
        with within(rater.organization_id):
            if (url := home_url(rater)) and spend_allowance(address, rater.organization_id):
                names = {"organization": rater.organization.name, "url": url}
                news = _(
                    "Someone asked for your personal link to {organization}. Here it is:\n\n{url}\n\n"
                    "It needs no password, so please do not share it. If you did not ask, you can ignore this."
                )
                subject = _("Your link to {organization}").format(**names)
                queue_notice(rater.organization_id, address, subject, news.format(**names))


def queue_notice(organization_id: int, address: str, subject: str, news: Text) -> None:
    """Sends a message. The job keeps its text and its address encrypted, and only until it ends."""
    if not (address and can_send()):
        return
    body = _("Hello,\n\n{news}\n").format(news=news)
    letter = {"subject": " ".join(subject.split()), "body": body, "to": [address]}
    title, secret = Message("Sending a message to a rater"), encrypted(json.dumps(letter))
    jobs.start_job(organization_id, "raters.tasks.send_notice", uuid.uuid4(), title=title, actor="mail", letter=secret)


def send_notice(job: Job) -> dict[str, Any]:
    if "letter" not in job.arguments:  # An earlier run ended just before it could say so.
        return {}
    is_over = True
    try:
        letter = mail.EmailMessage(**json.loads(decrypted(job.arguments["letter"])))
        with mail.get_connection() as connection:
            sent = _deliver(letter, connection)
    except (OSError, SMTPException) as error:
        is_over = _has_tried_long_enough(job)
        _try_later(job, error, give_up=is_over)
    finally:
        if is_over:
            Job.objects.filter(pk=job.pk).update(arguments={})
    return {"sent": int(sent), "failed": int(not sent)}


def send_queued(job: Job) -> dict[str, Any]:
    """Sends a job's invitations. A crash may send one letter twice, which is harmless, and never drops one."""
    remaining_ids, counts = job.arguments["invitations"], job.result or {"sent": 0, "failed": 0}
    unsent = Invitation.objects.filter(mail__in=(Invitation.Mail.QUEUED, Invitation.Mail.FAILED))
    waiting = list(unsent.filter(pk__in=remaining_ids).select_related("rater", "organization").order_by("pk"))
    temporary_error: Exception | None = None
    try:
        with mail.get_connection() as connection, translation.override(job.arguments.get("language", "en")):
            for number, invitation in enumerate(waiting, start=1):
                try:
                    was_sent = _send_invitation(invitation, connection, paid=job.arguments["paid"])
                except (SMTPRecipientsRefused, SMTPDataError) as error:
                    temporary_error = error  # One full mailbox must not hold up the others.
                    continue
                unsent.filter(pk=invitation.pk).update(
                    mail=Invitation.Mail.SENT if was_sent else Invitation.Mail.FAILED
                )
                counts["sent" if was_sent else "failed"] += 1
                remaining_ids.remove(invitation.pk)
                jobs.report_progress(job, number / len(waiting))
    except (OSError, SMTPException) as error:
        temporary_error = error
    if temporary_error and unsent.filter(pk__in=remaining_ids).update(mail=Invitation.Mail.FAILED):
        jobs.save_checkpoint(job, 0, counts, jobs.LEASE)
        _try_later(job, temporary_error, give_up=_has_tried_long_enough(job))
    return counts


def _has_tried_long_enough(job: Job) -> bool:
    return timezone.now() - job.created_at > KEEP_TRYING


def _try_later(job: Job, error: Exception, *, give_up: bool) -> NoReturn:
    # The error's text may hold an address.
    logger.error("The mail server did not take a message: %s", type(error).__name__)
    if give_up:
        raise Refusal(Message("The mail server did not take the mail. Ask the operator to check EMAIL_URL.")) from None
    wait = min(max((timezone.now() - job.created_at) / 2, SHORTEST_WAIT), LONGEST_WAIT)
    raise jobs.Again(wait.total_seconds()) from None


def _deliver(letter: mail.EmailMessage, connection: Any) -> bool:
    """Returns False if the letter is refused for good, and raises if it is worth another try."""
    try:
        return bool(connection.send_messages([letter]))
    except SMTPRecipientsRefused as refusal:
        if any(code < PERMANENT for code, _ in refusal.recipients.values()):
            raise
    except SMTPDataError as refusal:
        if refusal.smtp_code < PERMANENT:
            raise
    return False


def _send_invitation(invitation: Invitation, connection: Any, *, paid: bool) -> bool:
    """Mails the link. It quotes nothing that a stranger typed, so the public page cannot be used to send spam."""
    organization, url = " ".join(invitation.organization.name.split()), invitation_url(invitation)
    if invitation.state == Invitation.State.WAITING:
        subject = _("{organization} has your sign-up")
        news = _("{organization} will write again if it approves your sign-up.")
    elif invitation.source == Invitation.Source.SIGN_UP:
        subject = _("You can start for {organization}")
        news = _("Your sign-up with {organization} is complete.")
    else:
        subject = _("{organization} asks for your judgment")
        news = _("{organization} invites you to judge some AI responses.")
    subject, news = subject.format(organization=organization), news.format(organization=organization)
    preview = (
        _("It tells you about the task and the pay before you agree to anything.")
        if paid
        else _("It tells you about the task before you agree to anything.")
    )
    body = _(
        "Hello,\n\n{news} This is your personal link:\n\n{url}\n\n"
        "{about} It needs no password, so please do not share it.\n"
        "Keep it: it brings you back to where you were, on any device.\n\n"
        "If you did not expect this, you can ignore it.\n"
    ).format(news=news, url=url, about=preview)
    letter = mail.EmailMessage(subject, body, to=[invitation.rater.email])
    return bool(url) and _deliver(letter, connection)
