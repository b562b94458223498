"""Each system's rank and strength as entrants joined, rebuilt from the judgments."""

from collections import defaultdict
from dataclasses import replace

from analytics.results.answer.retired import ranking_without
from analytics.results.criterion.comparison import compare
from analytics.results.criterion.describe import read_answers
from analytics.results.criterion.options import Options
from analytics.results.study.answers import LIVE, Source
from analytics.results.study.forms import options_for
from analytics.results.types.board import BoardStep, PastStanding
from analytics.results.types.comparison import VoteComparison
from analytics.results.types.criterion import VoteResults
from studies.formats.dossier import Row
from studies.formats.leavers import retired_systems

# Each step is a fit, so a long history is thinned to this many.
MOST_STEPS = 12


def history_of_board(
    source: Source, options: Options, now: VoteResults, joined: dict[str, int]
) -> tuple[list[BoardStep], dict[str, list[PastStanding]]]:
    """Returns the steps, and each system's standing at them. `joined` has the change that brought each system."""
    changes, numbers = source.dossier.changes, sorted(set(joined.values()))
    links = {link["number"]: link for link in changes}
    steps, standings = [], defaultdict(list)
    for index in _spread_out(len(numbers)):
        number = numbers[index]
        if index + 1 < len(numbers):
            following = links[numbers[index + 1]]
            comparison, judgments = _compare_before(following, source, options)
            before = [link for link in changes if link["number"] < following["number"]]
        else:
            comparison, judgments, before = now, now.counts.judgments, changes
        ranking = [entry for entry in ranking_without(comparison, retired_systems(before)) if entry.group == 1]
        if not ranking:
            continue
        at = links[number]["created_at"] if number else source.dossier.study["opened_at"]
        systems = sum(change <= number for change in joined.values())
        steps.append(BoardStep(change=number, at=at, systems=systems, judgments=judgments))
        for place, entry in enumerate(ranking, start=1):
            standing = PastStanding(change=number, place=place, rank=entry.rank, strength=entry.strength)
            standings[entry.system].append(standing)
    return steps, standings


def _spread_out(count: int) -> list[int]:
    """Picks evenly among this many steps, with the first and the last."""
    if count <= MOST_STEPS:
        return list(range(count))
    return [round(step * (count - 1) / (MOST_STEPS - 1)) for step in range(MOST_STEPS)]


def _compare_before(link: Row, source: Source, options: Options) -> tuple[VoteComparison, int]:
    """Compares the systems on the units that were there before this change. Also counts their judgments."""
    protocol = source.dossier.protocol
    criterion = protocol.by_key[protocol.primary]
    gathered = Source(source.dossier, LIVE, replace(source.footing, last_unit=link["last_unit"])).gather(criterion)
    options = replace(options_for(criterion, gathered, options), pair=None, verdict_only=False)
    answers = read_answers(gathered.part().raw, options)[0]
    comparison = compare(answers.table, answers.scale, options)
    assert isinstance(comparison, VoteComparison)
    return comparison, gathered.states.total()
