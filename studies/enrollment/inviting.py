"""Making, sending, revoking and replacing raters' links."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from django.db import transaction
from django.db.models import QuerySet
from django.http import Http404
from django.utils.translation import gettext as _

from juryroom.core.errors import Conflict
from juryroom.core.messages import listed, plural
from raters.models import Invitation, Rater
from raters.pool import invitations, mail
from raters.pool import people as pool
from raters.pool.differences import describe_kept, differences, notes_on_kept
from raters.pool.invitations import Invitee
from raters.pool.teams import group_name
from studies.enrollment import staffing
from studies.models import Study
from studies.work import participants, places
from tenancy.records import audit


@dataclass(frozen=True)
class Invited:
    invitations: list[Invitation]
    mailed: int
    notes: list[str]


def invitations_to(study: Study) -> QuerySet[Invitation]:
    return Invitation.objects.filter(study_id=study.pk).select_related("rater").order_by("pk")


def invitation_or_404(study: Study, pseudonym: str) -> Invitation:
    """Locks the rater and returns their invitation, so call it in a transaction."""
    rater = pool.lock_rater(pool.rater_or_404(pseudonym).pk)
    if invitation := invitations_to(study).filter(rater=rater).first():
        return invitation
    raise Http404(_("That rater has no link to this study."))


@transaction.atomic
def invite(
    study: Study, people: Sequence[Invitee], population: str = "", group: str = "", *, send: bool = True, actor: str
) -> Invited:
    """Makes a link for each person. A link to a draft tells the rater to come back when it opens."""
    if study.is_closed:
        raise Conflict(_("The study is closed, so it takes no new raters."))
    people = [
        replace(person, group=group_name(person.group or group), population=person.population or population)
        for person in people
    ]
    links = invitations.invite_raters(
        study.organization_id, study.pk, people, study.protocol.population.raters, actor=actor
    )
    if not study.protocol.pay and any(link.rater.population == Rater.Population.CROWD for link in links):
        raise Conflict(_("Crowd workers must be paid. Set their pay in the protocol first."))
    mailed = mail.queue(links, paid=bool(study.protocol.pay), actor=actor) if send else 0
    if any(person.teams for person in people):
        staffing.update_invitations(study.organization_id)
    return Invited(links, mailed, [*_notes_on_ignored_choices(links, people), *_notes_for_inviter(links)])


@transaction.atomic
def revoke(study: Study, pseudonym: str, now: datetime, *, actor: str) -> None:
    """Stops the link from working. The rater's task and place go to others, and their answers and pay stay."""
    invitation = invitation_or_404(study, pseudonym)
    if participant := participants.find_participant(invitation):
        participant = participants.fresh(participant)
        participants.put_down(participant)
        participant.save()
    if invitation.place_until != places.FOR_GOOD:
        places.give_back(invitation, now)
    invitation.revoked = True
    invitation.save()
    audit.record(study.organization_id, "link.revoke", invitation.rater, actor=actor, study=str(study.pk))


@transaction.atomic
def reissue(study: Study, pseudonym: str, *, actor: str) -> Invitation:
    """Replaces the rater's link with a new one, which leads to where they were."""
    invitation = invitation_or_404(study, pseudonym)
    if invitation.rater.erased_at:
        raise Conflict(_("{rater} was erased, so they get no link.").format(rater=invitation.rater))
    invitations.renew_secret(invitation)
    invitation.revoked, invitation.mail = False, ""
    invitation.save()
    mail.queue([invitation], paid=bool(study.protocol.pay), actor=actor)
    audit.record(study.organization_id, "link.reissue", invitation.rater, actor=actor, study=str(study.pk))
    return invitation


def _notes_on_ignored_choices(links: list[Invitation], people: Sequence[Invitee]) -> list[str]:
    """An invitation overwrites nothing that the pool knows."""
    kept = defaultdict(list)
    for link, person in zip(links, people, strict=True):
        for detail in differences(link.rater, person):
            kept[describe_kept(link.rater, detail)].append(link.rater)
        if person.group and person.group != link.group:
            kept[_("They had a link to this study, and their group stays as it was.")].append(link.rater)
    return notes_on_kept(kept)


def _notes_for_inviter(links: list[Invitation]) -> list[str]:
    """Says where one person may now be two raters, or has no working link."""
    notes, invited_raters = [], [link.rater_id for link in links]
    others = Rater.objects.exclude(pk__in=invited_raters)
    namesakes = others.filter(email__in=[link.rater.email for link in links if link.rater.email])
    namesakes |= others.filter(name__in=[link.rater.name for link in links if link.rater.name and not link.rater.email])
    if names := list(namesakes.values_list("pseudonym", flat=True)[:5]):
        notes.append(
            _(
                "The pool has others of the same name or unconfirmed address: {names}. They were not taken to be "
                "the same people. To keep someone’s history and qualifications, invite them from the pool."
            ).format(names=listed(names))
        )
    if unreachable := [str(link.rater) for link in links if link.rater.prolific_id and not link.rater.email][:5]:
        notes.append(
            _(
                "Only Prolific can reach and pay {names}. Connect this study to Prolific and invite them there: "
                "work under a personal link cannot be paid through it."
            ).format(names=listed(unreachable))
        )
    if revoked := sum(link.revoked for link in links):
        notes.append(
            _("{links} had been revoked. Replace a link to let its rater back in.").format(
                links=plural("{count} link", "{count} links", revoked)
            )
        )
    return notes
