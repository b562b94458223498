"""The `board` of a leaderboard's results."""

from collections.abc import Mapping, Sequence

from analytics.results.answer.retired import ranking_without
from analytics.results.board.contested import contested_pairs
from analytics.results.board.history import history_of_board
from analytics.results.criterion.options import Options
from analytics.results.study.answers import Source
from analytics.results.types.board import Board, BoardStatus, BoardSystem
from analytics.results.types.criterion import CriterionResults, VoteResults
from analytics.results.types.entrants import Entrant
from studies.formats.leavers import retired_systems, withdrawn_systems


def describe_board(
    source: Source, options: Options, criteria: Mapping[str, CriterionResults], entrants: Sequence[Entrant] | None
) -> Board | None:
    """Returns None for a study that is no leaderboard, or has not opened."""
    dossier = source.dossier
    primary = criteria.get(dossier.protocol.primary)
    if not (entrants and dossier.study["opened_at"] and isinstance(primary, VoteResults)):
        return None
    by_name = {entrant.system: entrant for entrant in entrants}
    retired, withdrawn = retired_systems(dossier.changes), withdrawn_systems(dossier.changes)
    joined = {entrant.system: entrant.joined.change for entrant in entrants}
    steps, histories = history_of_board(source, options, primary, joined)
    fitted = {entry.system: entry for entry in primary.ranking}
    ranked = {entry.system: entry for entry in ranking_without(primary, retired) if entry.group == 1}

    systems = []
    for system in dict.fromkeys([*ranked, *fitted, *joined]):
        if system in withdrawn:
            continue
        entry, standing = fitted.get(system), ranked.get(system)
        status: BoardStatus = "placed" if by_name[system].placed else "placing"
        row = BoardSystem(
            system=system,
            status="retired" if system in retired else status,
            joined=joined[system],
            joined_at=by_name[system].joined.at,
            strength=entry.strength if entry else None,
            rank=standing.rank if standing else None,
            tier=standing.tier if standing else None,
            history=histories.get(system, []),
        )
        systems.append(row)
    return Board(
        entrants=len(entrants),
        settled=sum(entry.rank[0] - 1 for entry in ranked.values()),
        comparisons=len(ranked) * (len(ranked) - 1) // 2,
        systems=sorted(systems, key=lambda row: row.status == "retired"),
        steps=steps,
        contested=contested_pairs(source, criteria),
    )
