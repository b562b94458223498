from collections.abc import Sequence

from raters.invitations import invite_raters
from raters.models import Invitation, Rater
from studies.models import Study
from tenancy.refusals import Conflict


def invite(
    study: Study, names: Sequence[str], population: str = "", group: str = "", *, actor: str
) -> list[Invitation]:
    """Links may be made for a draft. They tell the rater to come back until it opens."""
    if study.is_closed:
        raise Conflict("The study is closed, so it takes no new raters.")
    population = population or study.protocol.population.raters
    if population == Rater.Population.CROWD and not study.protocol.pay:
        raise Conflict("Crowd workers must be paid, and the protocol has no `pay`.")
    return invite_raters(
        study.organization_id, study.pk, names, population, " ".join(group.lower().split()), actor=actor
    )
