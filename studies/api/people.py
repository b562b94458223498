"""Reading what raters have done and earned in studies, and how they are recruited."""

from functools import partial
from typing import cast

from django.http import Http404
from rest_framework.request import Request

from raters.models import LedgerEntry, Sanction
from raters.operations.serializers import DecisionSerializer, LedgerEntrySerializer
from studies.enrollment import paying, prolific_view, sign_up
from studies.enrollment.inviting import invitations_to
from studies.enrollment.roster import RaterStanding, standings
from studies.models import Study
from studies.operations.base import StudyQuery, study_actions
from studies.operations.recruiting import Link
from tenancy.models import ApiToken, Member, Role
from tenancy.operations.actions import Actions
from tenancy.operations.answers import Page

organization_actions, actions = Actions(), study_actions()


@organization_actions.get("ledger/", "ledger", StudyQuery)
def list_ledger(member: Member, study: Study | None) -> Page[LedgerEntrySerializer]:
    """What raters have earned, in one study or in all."""
    entries = LedgerEntry.objects.select_related("rater")
    return Page(entries.filter(study_id=study.pk) if study else entries)


@organization_actions.get("decisions/", "decisions", StudyQuery, Role.MANAGER)
def list_decisions(member: Member, study: Study | None) -> Page[DecisionSerializer]:
    """Pauses, exclusions and revocations, each with any appeal."""
    sanctions = Sanction.objects.select_related("rater", "appeal")
    return Page(sanctions.filter(study_id=study.pk) if study else sanctions, "created_at")


@organization_actions.get("payouts/owed/", "owed", role=Role.MANAGER)
def list_owed(member: Member) -> list[paying.Owed]:
    """By study: what is in no payout yet, with the hourly floor."""
    return paying.owed()


@organization_actions.get("payouts/overpaid/", "overpaid", role=Role.MANAGER)
def list_overpaid(member: Member) -> list[paying.Overpaid]:
    """By rater and study: what payouts have beyond the ledger. It comes off the rater's next payment."""
    return paying.overpaid()


@actions.get("raters/", "raters")
def list_raters(member: Member, study: Study, request: Request) -> Page[RaterStanding]:
    """Each invited rater's stage, time and pay. A viewer gets no names or links, a read-only token no links."""
    with_links = not cast(ApiToken, request.auth).read_only
    return Page(invitations_to(study), prepare=partial(standings, study, reveal=member.can_manage, links=with_links))


@actions.get("sign-up/", "sign-up", role=Role.MANAGER)
def read_sign_up(member: Member, study: Study) -> Link:
    """The public page's address, while it is open."""
    return Link(url=sign_up.page_url(study))


@actions.get("prolific/", "prolific", role=Role.MANAGER)
def read_prolific(member: Member, study: Study) -> prolific_view.Connection:
    """The entry address, the codes and each submission. It never gives the token."""
    if (connection := prolific_view.connection_view(study)) is None:
        raise Http404("This study is not connected to Prolific.")
    return connection
