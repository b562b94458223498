"""Ends the rating of a member who is removed, or who becomes a viewer."""

from django.db.models import Q
from django.utils import timezone

from raters.models import Invitation
from raters.pool import people
from studies.enrollment import inviting
from studies.models import Participant, Study
from tenancy.models import Member


def revoke_own_links(*, member: Member, actor: str, **_: object) -> None:
    """Revokes the links that were made for the member's address, or that they joined by while signed in.

    Their answers and pay stay. So does a link to a closed study, which shows them their statement and earns nothing.
    """
    people.lock_pool(member.organization_id)
    studies = Study.objects.exclude(state=Study.State.CLOSED)
    made_for_them = Q(rater__email__iexact=member.user.email, rater__email_confirmed=True)
    used_by_them = Q(pk__in=Participant.objects.filter(member=str(member)).values("invitation"))
    links = Invitation.objects.filter(made_for_them | used_by_them, study_id__in=studies.values("pk"), revoked=False)
    for study_id, pseudonym in links.order_by("rater").values_list("study_id", "rater__pseudonym"):
        inviting.revoke(studies.get(pk=study_id), pseudonym, timezone.now(), actor=actor)
