"""The public page: screening, quotas and approval."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from juryroom.core.errors import Conflict, Problem, Refusal
from juryroom.core.messages import listed, paragraph
from raters.models import Invitation, Rater, SignUpPage
from raters.pool import invitations, mail, people, turned_away
from raters.pool.teams import group_name
from studies.enrollment.inviting import invitation_or_404, invitations_to
from studies.models import Study
from studies.work import budget, eligibility, places
from studies.work.slots import has_rounds_to_come
from tenancy import links
from tenancy.records import audit

NO_FIT = gettext_lazy("Thank you for your interest. This study is looking for other people.")
FULL = gettext_lazy(
    "Thank you for your interest. All the places for people like you are taken for now. One may come free later."
)
HAS_A_LINK = gettext_lazy("You have a link to this study already. Use that, or ask the organizers for a new one.")
NO_LINK = gettext_lazy("This address has signed up before, and has no working link. Please ask the organizers.")


@dataclass(frozen=True)
class Application:
    form_key: str  # Random, and the same if the form is sent twice.
    name: str = ""
    email: str = ""
    earlier_link: str = ""
    browser: str = ""  # The random value of a cookie, which the browser keeps from its first sign-up on.
    languages: Sequence[str] = ()
    screening: Mapping[str, str] = field(default_factory=dict)


def page_url(study: Study) -> str | None:
    page = SignUpPage.objects.filter(study_id=study.pk).first()
    return links.absolute_url("sign-up", page.key) if page else None


@transaction.atomic
def open_page(study: Study, *, actor: str) -> None:
    if study.is_closed:
        raise Conflict(_("The study is closed, so it takes no new raters."))
    SignUpPage.objects.get_or_create(organization_id=study.organization_id, study_id=study.pk)
    audit.record(study.organization_id, "sign_up.open", study.pk, actor=actor)


@transaction.atomic
def close_page(study: Study, *, actor: str) -> None:
    """Deletes the public page, whose address is then gone for good. Those who signed up keep their links."""
    SignUpPage.objects.filter(study_id=study.pk).delete()
    audit.record(study.organization_id, "sign_up.close", study.pk, actor=actor)


def reason_closed(study: Study, now: datetime) -> str | None:
    if study.is_closed:
        return _("This study has closed.")
    if not study.is_open:
        return _("This study is not taking sign-ups yet. Try again later.")
    if (
        places.is_full(study, now)
        or budget.is_spent(study)
        or not (study.slots.filter(filled=False).exists() or has_rounds_to_come(study))
    ):
        return _("All the places in this study are taken for now. One may come free later.")
    return None


def sign_up(study: Study, application: Application, now: datetime) -> str | None:
    """Returns their link, or None if the answer goes by e-mail only, which is what confirms the address.

    A Refusal says what to mend in the form. A Conflict says why they cannot join.
    """
    by_mail = mail.can_send() and not application.earlier_link
    with transaction.atomic():
        people.lock_pool(study.organization_id)
        outcome = _answer_by_mail(study, application, now) if by_mail else _answer_at_once(study, application, now)
    # Raised out here, so that the refusal is remembered.
    if isinstance(outcome, str):
        raise Conflict(outcome)
    if outcome is None:
        return None
    if (url := invitations.invitation_url(outcome)) is None:
        raise Conflict(str(NO_LINK))
    return url


@transaction.atomic
def decide(study: Study, pseudonym: str, now: datetime, *, admit: bool, actor: str) -> None:
    """Admits or declines someone who signed up and waits for approval."""
    invitation = invitation_or_404(study, pseudonym)
    if invitation.state == Invitation.State.ADMITTED:
        raise Conflict(
            _("{rater} is admitted already. To shut them out, revoke their link.").format(rater=invitation.rater)
        )
    if admit and not places.keep(study, invitation, now, busy_until=now):
        raise Conflict(_("The places for this rater are taken. Amend the quota, or wait for one to come free."))
    invitation.state = Invitation.State.ADMITTED if admit else Invitation.State.DECLINED
    invitation.mail = "" if admit else invitation.mail
    invitation.save()
    mail.queue([invitation] if admit else [], paid=bool(study.protocol.pay), actor=actor)
    audit.record(study.organization_id, f"sign_up.{invitation.state}", invitation.rater, actor=actor)


def _answer_at_once(study: Study, application: Application, now: datetime) -> Invitation | str:
    form_digest = links.digest(application.form_key)
    if again := invitations_to(study).filter(form_digest=form_digest).first():
        return again
    if first := _from_this_browser(application).filter(study_id=study.pk).first():
        return first if first.form_digest else str(HAS_A_LINK)  # Replacing a link clears its form's digest.
    rater, is_verified = _applicant(study, application)
    # One of their links must not unlock another that a manager may have replaced, so it is not shown.
    if invitations_to(study).filter(rater=rater).exists():
        return str(HAS_A_LINK)
    details = {"form_digest": form_digest, "unverified": not is_verified}
    return reason_closed(study, now) or _admit(study, rater, application, now, **details)


def _answer_by_mail(study: Study, application: Application, now: datetime) -> str | None:
    """Returns a refusal for the page. That never depends on the address, or it would tell who has signed up."""
    (rater, _is_verified), shut = _applicant(study, application), reason_closed(study, now)
    refusal = shut or (None if _meets_requirements(study, application) else str(NO_FIT))
    if earlier := invitations_to(study).filter(rater=rater).first():
        if earlier.mail != Invitation.Mail.QUEUED and mail.spend_allowance(rater.email, study.pk):
            _mail_outcome(rater, study, earlier)
    elif refusal:
        if not shut:
            _admit(study, rater, application, now)  # It remembers that they were turned away.
    elif mail.spend_allowance(rater.email, study.pk):
        outcome = _admit(study, rater, application, now)
        if isinstance(outcome, Invitation):
            # They may have mistyped their address. One browser still gets only one link that works.
            unused = _from_this_browser(application).filter(study_id=study.pk, participant=None)
            unused.exclude(pk=outcome.pk).update(revoked=True, browser="")
        _mail_outcome(rater, study, outcome)
    return refusal


def _mail_outcome(rater: Rater, study: Study, outcome: Invitation | str) -> None:
    """Mails their link, or the reason why they get none."""
    if isinstance(outcome, Invitation) and outcome.state != Invitation.State.DECLINED:
        outcome.mail = ""
        if mail.queue([outcome], paid=bool(study.protocol.pay), actor=str(rater)):
            return
    subject = _("Your sign-up with {organization}").format(organization=study.organization.name)
    news = [outcome if isinstance(outcome, str) else str(NO_LINK), _("If you did not sign up, you can ignore this.")]
    mail.queue_notice(study.organization_id, rater.email, subject, paragraph(news))


def _meets_requirements(study: Study, application: Application) -> bool:
    recruit = study.protocol.recruit
    screened = all(question.admits(application.screening[question.key]) for question in recruit.screening)
    return screened and set(application.languages) >= set(recruit.languages)


def _admit(study: Study, rater: Rater, application: Application, now: datetime, **details: object) -> Invitation | str:
    """Returns their new invitation, or why they cannot join."""
    recruit = study.protocol.recruit
    identity = rater.email or rater.pseudonym
    waiting_mark, same_answers_mark = f"full:{identity}", f"full:{identity}:{sorted(application.screening.items())}"
    marks = turned_away.find_marks(
        study.pk, [identity, waiting_mark, same_answers_mark, turned_away.participation_mark(identity)]
    )
    if waiting_mark in marks and same_answers_mark not in marks:
        return str(FULL)
    if (
        not _meets_requirements(study, application)
        or rater.erasure_asked_at
        or {*marks} - {waiting_mark, same_answers_mark}
    ):
        turned_away.remember(study.organization_id, study.pk, identity)
        return str(NO_FIT)
    savepoint = transaction.savepoint()
    rater.languages, rater.active_at = sorted({*rater.languages, *application.languages}), now
    rater.save()
    # A manager who approves each sign-up can verify a credential first.
    if not recruit.approval and (lacking := eligibility.unmet(study, [rater], now)):
        transaction.savepoint_rollback(savepoint)
        return _("This study needs {names}. If you have that, give your earlier link.").format(
            names=listed(lacking[rater.pk])
        )
    invitation = invitations.new_invitation(
        rater,
        study.pk,
        source=Invitation.Source.SIGN_UP,
        state=Invitation.State.WAITING if recruit.approval else Invitation.State.ADMITTED,
        group=group_name(application.screening.get(recruit.group_by or "", "")),
        screening=dict(application.screening),
    )
    vars(invitation).update(details, browser=application.browser and links.digest(application.browser))
    invitation.save()
    if recruit.approval:
        has_place = places.has_room(study, invitation, now)
    else:
        has_place = places.keep(study, invitation, now, busy_until=now)
    if not has_place:
        transaction.savepoint_rollback(savepoint)
        turned_away.remember(study.organization_id, study.pk, waiting_mark, same_answers_mark)
        return str(FULL)
    return invitation


def browser_has_signed_up(application: Application) -> bool:
    """The same form, sent twice, is one sign-up."""
    return _from_this_browser(application).exclude(form_digest=links.digest(application.form_key)).exists()


def _from_this_browser(application: Application) -> QuerySet[Invitation]:
    if not application.browser:
        return Invitation.objects.none()
    return Invitation.objects.exclude(browser="").filter(browser=links.digest(application.browser)).order_by("pk")


def _applicant(study: Study, application: Application) -> tuple[Rater, bool]:
    """Finds the rater or builds a new one, and says whether something confirms who they are.

    Reaching an existing record takes their link, the browser that was given it, or mail sent to them.
    """
    if application.earlier_link:
        secret = application.earlier_link.partition("/r/")[2].partition("/")[0]
        earlier = invitations.find_invitation(secret)
        if earlier is None or earlier.organization_id != study.organization_id:
            raise Refusal(Problem(_("That is not a working link to one of our studies."), field="earlier_link"))
        return people.lock_rater(earlier.rater_id), earlier.opens_other_studies
    earlier_here = _from_this_browser(application)
    if mail.can_send():
        # Only an address whose link was used is surely theirs, and typed rightly.
        earlier_here = earlier_here.filter(participant__isnull=False, rater__email_confirmed=True)
    else:
        earlier_here = earlier_here.filter(revoked=False).exclude(form_digest="")
    if first := earlier_here.first():
        return people.lock_rater(first.rater_id), first.opens_other_studies
    if not (email := people.clean_address(application.email)):
        raise Refusal(Problem(_("Give your e-mail address."), field="email"))
    known = Rater.objects.filter(email=email)
    if mail.can_send():
        here = known.filter(pk__in=invitations_to(study).values("rater"))
        if rater := here.first() or known.filter(email_confirmed=True).first():
            return people.lock_rater(rater.pk), True
    elif known.exists():
        message = _("This address is registered already. Give one of your earlier links below, or ask the organizers.")
        raise Refusal(Problem(message, field="email"))
    details = {"name": people.clean_name(application.name), "email": email, "email_confirmed": mail.can_send()}
    return people.new_rater(study.organization_id, study.protocol.population.raters, **details), mail.can_send()
