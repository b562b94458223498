"""Taking the next step for each of a leaderboard's entrants, by the results that were just computed."""

from collections.abc import Sequence

from analytics.results.study.entrants import standing_of
from analytics.results.types.document import LiveResults
from studies.lifecycle.additions.placing import take_step
from studies.models import Placement, Study


def take_steps(study: Study, due: Sequence[Placement], results: LiveResults) -> None:
    """`due` must be read before the judgments are, so that the results hold each entrant's last step."""
    primary = results.criteria[study.protocol.primary]
    for placement in due:
        if not (changed := take_step(study, placement, standing_of(placement.system.name, primary))):
            return
        study = changed
