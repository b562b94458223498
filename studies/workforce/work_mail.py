"""Telling raters by mail that new work has come: at most once a day, and only at an address that is confirmed."""

from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.functions import Coalesce, Greatest
from django.utils import translation
from django.utils.translation import gettext as _

from raters.models import Invitation, Rater
from raters.pool import mail, people
from raters.pool.invitations import home_url, reachable_from_home
from studies.models import Change, Study
from studies.workforce.offers import Offer, offers_for

BETWEEN_MAILS = timedelta(days=1)
# New work may be none that the rater can do yet. That is looked at again after this long.
BETWEEN_LOOKS = timedelta(minutes=30)
MOST_LISTED = 5


def untold(now: datetime) -> QuerySet[Invitation]:
    """Returns the invitations to open studies that got work after their raters last heard of them, or worked on them.

    Someone whose link was made to be sent by hand, and who has not used it, gets no mail.
    """
    may_be_mailed = Q(rater__next_work_mail_at=None) | Q(rater__next_work_mail_at__lte=now)
    is_expected = Q(source=Invitation.Source.TEAM) | Q(mail=Invitation.Mail.SENT) | Q(participant__isnull=False)
    invitations = Invitation.objects.filter(
        may_be_mailed,
        is_expected,
        revoked=False,
        state=Invitation.State.ADMITTED,
        rater__email_confirmed=True,
        rater__wants_work_mail=True,
        rater__erasure_asked_at=None,
        study_id__in=Study.objects.filter(state=Study.State.OPEN).values("pk"),
    ).alias(knows_until=Greatest("told_at", Coalesce("participant__last_answer_at", "told_at")))
    opened = Study.objects.filter(pk=OuterRef("study_id"), opened_at__gt=OuterRef("knows_until"))
    grown = Change.objects.filter(study=OuterRef("study_id"), slots__gt=0, created_at__gt=OuterRef("knows_until"))
    return invitations.filter(Q(told_at=None, participant=None) | Exists(opened) | Exists(grown))


def tell_raters(now: datetime) -> None:
    """It is safe to run twice, also at the same moment."""
    for rater_id in set(untold(now).values_list("rater", flat=True)):
        with transaction.atomic():
            _tell(people.lock_rater(rater_id), now)


def _tell(rater: Rater, now: datetime) -> None:
    if not (new := set(untold(now).filter(rater=rater).values_list("pk", flat=True))):
        return
    offers = [offer for offer in offers_for(rater, reachable_from_home(rater.pk), now) if offer.invitation.pk in new]
    url = home_url(rater) if offers else None
    Rater.objects.filter(pk=rater.pk).update(next_work_mail_at=now + (BETWEEN_MAILS if url else BETWEEN_LOOKS))
    if url:
        Invitation.objects.filter(pk__in=[offer.invitation.pk for offer in offers]).update(told_at=now)
        with translation.override(rater.mail_language):
            _queue_letter(rater, offers, url)


def _queue_letter(rater: Rater, offers: list[Offer], url: str) -> None:
    organization = rater.organization.name
    news = _(
        "{organization} has new work for you:\n\n{titles}\n\nThis is your personal link, so please do not share it:\n\n"
        "{url}\n\nWe write at most once a day. You can switch these messages off on that page."
    ).format(organization=organization, titles="\n".join(f"- {offer.title}" for offer in offers[:MOST_LISTED]), url=url)
    subject = _("{organization} has new work for you").format(organization=organization)
    mail.queue_notice(rater.organization_id, rater.email, subject, news)
