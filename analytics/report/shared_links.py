"""Links that show a study's report to someone with no account."""

from collections.abc import Collection

from django.db import transaction
from django.utils import timezone
from django_scopes import scopes_disabled

from analytics.models import SharedLink
from analytics.report import examples
from analytics.stored.results import served_results
from studies.models import Study
from studies.work import sealing
from tenancy import links
from tenancy.models import Erasure, Member
from tenancy.records import audit

READER = "a reader with the link"


@transaction.atomic
def share(study: Study, name: str, source: str, example_ids: Collection[str], *, actor: str) -> tuple[SharedLink, str]:
    """Creates a link, and returns it with its address, which cannot be shown again."""
    sealing.require_done_rating(study, actor)
    chosen = []
    if example_ids:
        sealing.require_unsealed(study, actor)
        results = served_results(study, actor, source or None, brief=True)
        chosen, source = examples.choose(study, results, example_ids), results.source
    secret = links.new_secret()
    link = SharedLink.objects.create(
        organization_id=study.organization_id,
        study=study,
        digest=links.digest(secret),
        name=name,
        source=source,
        author=actor,
        examples=[choice.as_stored() for choice in chosen],
    )
    audit.record(study.organization_id, "report.share", study.pk, actor=actor, link=str(link.pk), examples=len(chosen))
    return link, links.absolute_url("shared-report", secret)


@transaction.atomic
def revoke(link: SharedLink, *, actor: str) -> None:
    audit.record(link.organization_id, "report.revoke", link.study_id, actor=actor, link=str(link.pk))
    link.delete()


def revoke_links_made_by(*, member: Member, actor: str, **_: object) -> None:
    """Revokes a removed member's links, as they know the addresses and could go on reading through them."""
    for link in SharedLink.objects.filter(author=str(member)):
        revoke(link, actor=actor)


def link_with(secret: str) -> SharedLink | None:
    """Finds the link with this secret. It ends as soon as its organization's erasure is asked for."""
    erased = Erasure.objects.filter(finished_at=None).values("organization_id")
    # The secret is what picks the organization.
    with scopes_disabled():
        matching = SharedLink.objects.filter(digest=links.digest(secret)).exclude(organization__in=erased)
        return matching.select_related("study").first()


def note_opening(link: SharedLink) -> None:
    """Records that the link was opened. It does so once a day, so that a stranger cannot fill the audit log."""
    today = timezone.now().date()
    if link.opened_on != today:
        with transaction.atomic():
            if SharedLink.objects.filter(pk=link.pk).exclude(opened_on=today).update(opened_on=today):
                audit.record(link.organization_id, "report.open", link.study_id, actor=READER, link=str(link.pk))
