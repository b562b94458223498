"""One pairwise criterion's results."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from analytics.results.criterion import biases, units
from analytics.results.criterion.agreement import Answers, describe_agreement, prevalence
from analytics.results.criterion.caveats import Caveat, caveat
from analytics.results.criterion.choices import Choices, Scale
from analytics.results.criterion.head_to_head import describe_head_to_head, without_contradicted
from analytics.results.criterion.missing_answers import missing_by_system, missing_caveats
from analytics.results.criterion.ranking import describe_ranking, ranking_caveats
from analytics.results.table import RatingTable
from analytics.stats.codes import count_of, per_group, renumbered, summed
from analytics.stats.elo import elo
from analytics.stats.estimate import Codes, Floats, Mask
from analytics.stats.head_to_head import head_to_head
from analytics.stats.labels import Labels
from analytics.stats.means import weighted
from analytics.stats.ranking import rank
from analytics.stats.votes import Votes
from juryroom.core.wording import counted, listed, paragraph, say
from studies.protocol.forms import pairwise

WINNERS = list(pairwise.WINNERS.values())
# The first four answers compare the outputs. The others enter neither the ranking nor agreement.
SCORES = np.array([1, 0, 0.5, 0.5])
MIRROR = np.array([1, 0, 2, 3])
SCALE = Scale("nominal", list(pairwise.VALUES[: len(SCORES)]), None, declared=True)


def winners_of(table: RatingTable) -> Codes:
    """Each row's place in pairwise.VALUES."""
    return np.array([WINNERS.index(answer) for answer in table.answers], dtype=np.int64)[table.answer]


def vote_answers(table: RatingTable) -> Answers:
    """The label is the system chosen, not its side. A rater counts once per unit, unless they contradict themselves."""
    winner = winners_of(table)
    unit = renumbered(table.case, np.minimum(table.left, table.right), np.maximum(table.left, table.right))
    rows = np.flatnonzero(table.is_named("rater") & (winner < len(SCORES)))
    chosen = np.where(table.left[rows] < table.right[rows], winner[rows], MIRROR[winner[rows]])
    ballot = renumbered(unit[rows], table.rater[rows])
    if count_of(ballot) < len(rows):
        contradicted = np.bincount(ballot, chosen != per_group(ballot, chosen)[ballot]) > 0
        kept = np.sort(per_group(ballot, np.arange(len(rows)))[~contradicted])
        rows, chosen = rows[kept], chosen[kept]
    labels = Labels(unit[rows], table.cluster[rows], table.rater[rows], chosen, len(SCORES), MIRROR)
    return Answers(table, SCALE, unit, rows, labels)


def votes_of(table: RatingTable, *, drop_ties: bool = False) -> tuple[RatingTable, Votes]:
    """Those that compare the outputs, and their rows."""
    winner = winners_of(table)
    counted = winner < (2 if drop_ties else len(SCORES))
    rows = table.where(counted)
    return rows, Votes(rows.left, rows.right, SCORES[winner[counted]], rows.cluster, rows.rater, rows.weight)


def compare_by_votes(table: RatingTable, choices: Choices, *, brief: bool) -> tuple[dict[str, Any], list[Caveat]]:
    """`brief` stops at the verdict, the ranking and the differences."""
    rows, votes = votes_of(table, drop_ties=choices.drop_ties)
    met = head_to_head(votes_of(table)[1] if choices.drop_ties else votes)
    position, groups, on_position = biases.weigh_position(votes, rank(votes), table.systems)
    groups, on_reversals = without_contradicted(groups, met, table.systems)
    is_missing = winners_of(table) >= len(SCORES)
    if is_missing.any():
        unanswered = _unanswered_votes(table, is_missing)
        groups = [group.allowing_for_missing(unanswered[group.systems]) for group in groups]
    results = describe_ranking(groups, table.systems, Choices() if brief else choices)
    results["position"] = position
    missing = missing_by_system(table.systems, np.r_[table.left[is_missing], table.right[is_missing]])
    for entry in results["ranking"]:
        entry["missing"] = missing[entry["system"]]
    if brief:
        return results, []
    caveats = [*on_position, *on_reversals, *ranking_caveats(groups, table.systems), *_unranked(table, results)]
    if len(table.systems) > 2:  # Two systems always lack the same votes.
        caveats += missing_caveats(missing)
    for part, own in (describe_head_to_head(met, table.systems), biases.describe_length(rows, votes, results)):
        results, caveats = results | part, caveats + own
    return results | {"elo": _elo(rows, votes)}, caveats


def describe_votes(answers: Answers) -> tuple[dict[str, Any], list[Caveat]]:
    """What the raters said, and how far they agree."""
    winner = winners_of(answers.table)
    agreement, own = describe_agreement(answers)
    agreement["prevalence"] = prevalence(answers.table, SCALE, np.where(winner < len(SCORES), winner, -1))
    agreement["disputed"] = units.disputed(answers, SCORES)
    states = dict(zip(pairwise.VALUES, np.bincount(winner, minlength=len(WINNERS)).tolist(), strict=True))
    return {"form": "pairwise", "counts": states, "agreement": agreement}, [*_repeats(answers), *own]


def _unanswered_votes(table: RatingTable, is_missing: Mask) -> Floats:
    """Returns each system's votes on units that no rater answered, in cases where the question seems to apply."""
    unit = renumbered(table.case, np.minimum(table.left, table.right), np.maximum(table.left, table.right))
    is_unanswered = (np.bincount(unit, ~is_missing) == 0)[unit]
    # Where a case has several units and none has an answer, the cause lies in the case and not in a system.
    has_several_units = np.bincount(per_group(unit, table.case)) > 1
    is_unanswered &= ~(has_several_units & (np.bincount(table.case, ~is_missing) == 0))[table.case]
    weight = weighted(is_unanswered.astype(np.float64), table.weight)
    return summed(table.left, weight, len(table.systems)) + summed(table.right, weight, len(table.systems))


def _elo(table: RatingTable, votes: Votes) -> dict[str, Any]:
    place = np.full(count_of(table.arrival), -1)
    place[table.arrival] = np.arange(len(table.arrival))
    order = place[place >= 0]
    ratings = elo(votes.left[order], votes.right[order], votes.score[order], votes.systems)
    played = np.bincount(np.r_[votes.left, votes.right])
    best_first = sorted(np.flatnonzero(played).tolist(), key=lambda system: -ratings[system])
    return {
        "method": "Online Elo from 1500, with K = 32. It depends on the order of the votes, and has no interval.",
        "ratings": [{"system": table.systems[s], "rating": ratings[s], "n": int(played[s])} for s in best_first],
    }


def _unranked(table: RatingTable, results: dict[str, Any]) -> Iterator[Caveat]:
    shown = {table.systems[system] for system in np.flatnonzero(np.bincount(np.r_[table.left, table.right]))}
    if unranked := sorted(shown - {entry["system"] for entry in results["ranking"]}):
        message = say("No vote that counts involves {unranked}, so there is no rank.", unranked=listed(unranked[:10]))
        yield caveat("unranked", message)


def _repeats(answers: Answers) -> Iterator[Caveat]:
    named = answers.table.is_named("rater")
    ballot, lines = renumbered(answers.unit[named], answers.table.rater[named]), answers.table.line[named]
    if repeats := len(ballot) - count_of(ballot):
        repeated = np.flatnonzero(np.bincount(ballot)[ballot] > 1)
        first, again = np.sort(lines[ballot == ballot[repeated[lines[repeated].argmin()]]])[:2]
        rows = counted(repeats, "row")
        where = (
            say(
                "Raters voted again on a unit in {rows}, as on lines {first} and {again}.",
                rows=rows,
                first=first,
                again=again,
            )
            if first
            else say("Raters voted again on a unit in {rows}.", rows=rows)
        )
        fate = say(
            "All enter the ranking. For agreement a rater counts once per unit, and not at all where they contradict "
            "themselves."
        )
        yield caveat("repeated_votes", paragraph([where, fate]))
