"""What a leaderboard's systems' joining means for its analysis, and what its results mean for their placement."""

import numpy as np

from analytics.results.criterion.options import Joining
from analytics.results.types.criterion import AnyCriterionResults, VoteResults
from analytics.results.types.entrants import Entrant, Joined, PlacementStep
from analytics.stats.joining import pair_shares
from analytics.stats.panels import panels_of
from studies.design.placement import Standing
from studies.formats.dossier import Dossier


def joining_of(dossier: Dossier) -> Joining | None:
    """Returns each system's share of the error, and each rater's panel. A system that has left keeps its share."""
    joined = {row["system"]: row["joined"]["change"] for row in dossier.study.get("entrants", ())}
    if not joined:
        return None
    starts = [change["last_unit"] for change in dossier.changes if change["number"] in set(joined.values())]
    judgments = dossier.judgments
    is_work = judgments.unit > 0
    panels = panels_of(judgments.rater[is_work], np.searchsorted(starts, judgments.unit[is_work]))
    return Joining(pair_shares(joined), dict(zip(judgments.raters, panels.tolist(), strict=False)))


def describe_entrants(dossier: Dossier, primary: AnyCriterionResults) -> list[Entrant] | None:
    if "entrants" not in dossier.study:
        return None
    ranked = set(primary.best_first) if isinstance(primary, VoteResults) else set()
    return [
        Entrant(
            system=row["system"],
            joined=Joined(**row["joined"]),
            placed=row["system"] in ranked and not row["waits"],
            outcome=row.get("outcome"),
            baseline=row.get("baseline"),
            steps=[PlacementStep.model_validate(step, extra="ignore") for step in row.get("steps", ())],
            judgments_to_come=row.get("to_come", 0),
        )
        for row in dossier.study["entrants"]
    ]


def standing_of(entrant: str, primary: AnyCriterionResults) -> Standing:
    if not isinstance(primary, VoteResults):
        return Standing()
    strengths = {row.system: row.strength.value or 0 for row in primary.ranking if row.group == 1}
    if primary.sensitivity[0].one_raters_view:  # It settles nothing.
        return Standing(strengths)
    decided = [row.systems for row in primary.differences if row.decided and entrant in row.systems]
    return Standing(strengths, {system for pair in decided for system in pair} - {entrant})
