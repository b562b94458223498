from collections.abc import Sequence

from raters.invitations import invite_raters
from raters.models import Invitation, Rater
from studies.models import Study
from tenancy.refusals import Conflict


def invite(
    study: Study, names: Sequence[str], population: str = Rater.Population.INTERNAL, *, actor: str
) -> list[Invitation]:
    """Links may be made for a draft. They tell the rater to come back until it opens."""
    if study.state == Study.State.CLOSED:
        raise Conflict("The study is closed, so it takes no new raters.")
    return invite_raters(study.organization_id, study.pk, names, population, actor=actor)
