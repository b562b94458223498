"""The public page: screening, quotas and approval."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from django.db import transaction

from raters import invitations, mail, pool, turned_away
from raters.models import Invitation, Rater, SignUpPage
from studies import budget
from studies.models import Slot, Study
from studies.people import eligibility, places
from studies.people.inviting import invitation_or_404, invitations_to
from studies.slots import has_rounds_to_come
from tenancy import audit, links
from tenancy.refusals import Conflict, Problem, Refusal
from tenancy.wording import listed, say

NO_FIT = say("Thank you for your interest. This study is looking for other people.")
FULL = say(
    "Thank you for your interest. All the places for people like you are taken for now. One may come free later."
)


@dataclass(frozen=True)
class Application:
    form_key: str  # Random, and the same if the form is sent twice.
    name: str = ""
    email: str = ""
    earlier_link: str = ""
    languages: Sequence[str] = ()
    screening: Mapping[str, str] = field(default_factory=dict)


def page_url(study: Study) -> str | None:
    page = SignUpPage.objects.filter(study_id=study.pk).first()
    return links.absolute_url("sign-up", page.key) if page else None


@transaction.atomic
def open_page(study: Study, *, actor: str) -> None:
    if study.is_closed:
        raise Conflict(say("The study is closed, so it takes no new raters."))
    SignUpPage.objects.get_or_create(organization_id=study.organization_id, study_id=study.pk)
    audit.record(study.organization_id, "sign_up.open", study.pk, actor=actor)


@transaction.atomic
def close_page(study: Study, *, actor: str) -> None:
    """Its address is gone for good. Those who signed up keep their links."""
    SignUpPage.objects.filter(study_id=study.pk).delete()
    audit.record(study.organization_id, "sign_up.close", study.pk, actor=actor)


def why_shut(study: Study, now: datetime) -> str | None:
    if not study.is_open:
        return (
            say("This study has closed.")
            if study.is_closed
            else say("This study is not taking sign-ups yet. Try again later.")
        )
    if (
        places.is_full(study, now)
        or budget.is_spent(study)
        or not (Slot.objects.filter(study=study, filled=False).exists() or has_rounds_to_come(study))
    ):
        return say("All the places in this study are taken for now. One may come free later.")
    return None


def sign_up(study: Study, application: Application, now: datetime) -> Invitation:
    """A Refusal says what to mend in the form. A Conflict says why they cannot join."""
    with transaction.atomic():
        outcome = _sign_up(study, application, now)
    # Raised out here, so that the refusal is remembered.
    if isinstance(outcome, str):
        raise Conflict(outcome)
    return outcome


def shows_link(invitation: Invitation, application: Application) -> bool:
    """Otherwise it goes by e-mail only, which is what confirms the address."""
    return invitation.form_digest == links.digest(application.form_key)


@transaction.atomic
def decide(study: Study, pseudonym: str, now: datetime, *, admit: bool, actor: str) -> None:
    invitation = invitation_or_404(study, pseudonym)
    if invitation.state == Invitation.State.ADMITTED:
        raise Conflict(say("{rater} is admitted already. To shut them out, revoke their link.", rater=invitation.rater))
    if admit and not places.keep(study, invitation, now, busy_until=now):
        raise Conflict(say("The places for this rater are taken. Amend the quota, or wait for one to come free."))
    invitation.state = Invitation.State.ADMITTED if admit else Invitation.State.DECLINED
    invitation.mail = "" if admit else invitation.mail
    invitation.save()
    mail.queue([invitation] * admit, paid=bool(study.protocol.pay), actor=actor)
    audit.record(study.organization_id, f"sign_up.{invitation.state}", invitation.rater, actor=actor)


def _sign_up(study: Study, application: Application, now: datetime) -> Invitation | str:
    pool.take_turns(study.organization_id)
    recruit, form_digest = study.protocol.recruit, links.digest(application.form_key)
    if again := invitations_to(study).filter(form_digest=form_digest).first():
        return again
    rater = _applicant(study, application)
    if earlier := invitations_to(study).filter(rater=rater).first():
        return _signed_up_before(study, earlier, application)
    if reason := why_shut(study, now):
        raise Conflict(reason)
    who = rater.email or rater.pseudonym
    waits, same_answers = f"full:{who}", f"full:{who}:{sorted(application.screening.items())}"
    marks = turned_away.known(study.pk, [who, waits, same_answers, turned_away.took_part(who)])
    fits = all(one.admits(application.screening[one.key]) for one in recruit.screening)
    fits &= set(application.languages) >= set(recruit.languages)
    if waits in marks and same_answers not in marks:
        return FULL
    if not fits or rater.erasure_asked_at or {*marks} - {waits, same_answers}:
        turned_away.remember(study.organization_id, study.pk, who)
        return NO_FIT
    before = transaction.savepoint()
    rater.languages, rater.active_at = sorted({*rater.languages, *application.languages}), now
    rater.save()
    # A manager who approves each sign-up can verify a credential first.
    if not recruit.approval and (lacking := eligibility.unmet(study, [rater], now)):
        raise Conflict(
            say("This study needs {names}. If you have that, give your earlier link.", names=listed(lacking[rater.pk]))
        )
    invitation = invitations.new_invitation(
        rater,
        study.pk,
        source=Invitation.Source.SIGN_UP,
        state=Invitation.State.WAITING if recruit.approval else Invitation.State.ADMITTED,
        group=invitations.group_name(application.screening.get(recruit.group_by or "", "")),
        screening=dict(application.screening),
    )
    invitation.form_digest = form_digest if application.earlier_link or not mail.can_send() else ""
    invitation.save()
    has_place = places.has_room if recruit.approval else lambda *given: places.keep(*given, busy_until=now)
    if not has_place(study, invitation, now):
        transaction.savepoint_rollback(before)
        turned_away.remember(study.organization_id, study.pk, waits, same_answers)
        return FULL
    mail.queue([invitation] * (not application.earlier_link), paid=bool(study.protocol.pay), actor=str(rater))
    return invitation


def _applicant(study: Study, application: Application) -> Rater:
    """Nobody gets into another's record by typing their address: that takes their link, or mail sent to them."""
    if application.earlier_link:
        secret = application.earlier_link.partition("/r/")[2].partition("/")[0]
        earlier = invitations.find_invitation(secret)
        if earlier is None or earlier.organization_id != study.organization_id:
            raise Refusal(Problem(say("That is not a working link to one of our studies."), field="earlier_link"))
        return pool.locked(earlier.rater_id)
    if not (email := pool.address(application.email)):
        raise Refusal(Problem(say("Give your e-mail address."), field="email"))
    known = Rater.objects.filter(email=email)
    if mail.can_send():
        here = known.filter(pk__in=invitations_to(study).values("rater"))
        if rater := here.first() or known.filter(email_confirmed=True).first():
            return pool.locked(rater.pk)
    elif known.exists():
        message = say(
            "This address is registered already. Give one of your earlier links below, or ask the organizers."
        )
        raise Refusal(Problem(message, field="email"))
    details = {"name": pool.display_name(application.name), "email": email, "email_confirmed": mail.can_send()}
    return pool.new_rater(study.organization_id, study.protocol.population.raters, **details)


def _signed_up_before(study: Study, earlier: Invitation, application: Application) -> Invitation:
    """One of their links must not unlock another that a manager may have replaced, so it is not shown."""
    if application.earlier_link:
        raise Conflict(say("You have a link to this study already. Use that, or ask the organizers for a new one."))
    mail.queue([earlier], paid=bool(study.protocol.pay), actor=str(earlier.rater))
    return earlier
