"""Describes the direct meetings of each two systems: win, tie and loss rates, and cycles of preference."""

from collections.abc import Sequence

import numpy as np

from analytics.results.types.base import Caveat, Estimate
from analytics.results.types.votes import Cycle, PairRates
from analytics.stats.arrays import largest
from analytics.stats.bradley_terry import gaps
from analytics.stats.head_to_head import HeadToHead, clear_wins, cycles
from analytics.stats.ranking import RankedGroup
from juryroom.core.messages import Message

MOST_PAIRS = 5000
# Among more systems than this, chance alone nearly always makes a cycle of bare majorities.
FEW_SYSTEMS = 6


def without_contradicted(
    groups: Sequence[RankedGroup], meetings: HeadToHead, systems: Sequence[str]
) -> tuple[list[RankedGroup], list[Caveat]]:
    """Withdraws each claim that a system beats one that clearly wins their own meetings."""
    direct, kept, caveats = clear_wins(meetings, len(systems)), [], []
    for group in groups:
        lost = direct[np.ix_(group.systems, group.systems)].T
        for a, b in group.systems[np.argwhere(lost & (gaps(group.fit.strengths) > 0))[:3]]:
            message = Message(
                "{system} is the stronger against the field, but {other_system} clearly wins when the two meet. So "
                "neither is said to beat the other. To choose between just those two, go by their win rates.",
                system=systems[a],
                other_system=systems[b],
            )
            caveats.append(Caveat(code="reversed_head_to_head", message=message))
        kept.append(group.withdrawing(lost, lost))
    return kept, caveats


def describe_pairs(meetings: HeadToHead, systems: Sequence[str]) -> tuple[list[PairRates], list[Caveat]]:
    """Lists the win, tie and loss rates of the pairs with the most votes."""
    listed = largest(meetings.win.n, MOST_PAIRS)
    wins = map(Estimate.of, meetings.win.estimates("Win rate", groups=listed))
    ties = map(Estimate.of, meetings.tie.estimates("Tie rate", groups=listed))
    losses = map(Estimate.of, meetings.loss.estimates("Loss rate", groups=listed))
    pairs = [
        PairRates(systems=[systems[meetings.first[pair]], systems[meetings.second[pair]]], win=win, tie=tie, loss=loss)
        for pair, win, tie, loss in zip(listed, wins, ties, losses, strict=True)
    ]
    if len(listed) == len(meetings.first):
        return pairs, []
    message = Message(
        "Win rates are listed for the {most_pairs:,} pairs with the most votes, and not for {left_out:,} more.",
        most_pairs=MOST_PAIRS,
        left_out=len(meetings.first) - len(listed),
    )
    return pairs, [Caveat(code="pairs_cut", message=message)]


def describe_cycles(meetings: HeadToHead, systems: Sequence[str]) -> tuple[list[Cycle], list[Caveat]]:
    """Lists the cycles of preference, with a caveat for each that is clear or is among few systems."""
    rings, decided = cycles(meetings, len(systems))
    named = [Cycle(systems=[systems[code] for code in ring], decided=decided) for ring in rings]
    are_few = len(np.union1d(meetings.first, meetings.second)) <= FEW_SYSTEMS
    return named, [_cycle_caveat(cycle) for cycle in named if cycle.decided or are_few]


def _cycle_caveat(cycle: Cycle) -> Caveat:
    first, second, *rest = cycle.systems
    chain = Message("{winner} beats {loser}", winner=first, loser=second)
    for name in [*rest, first]:
        chain = Message("{chain}, which beats {loser}", chain=chain, loser=name)
    if cycle.decided:
        weight = Message("No single order fits such votes, so go by the win rates.")
    else:
        weight = Message("That may be chance.")
    message = Message("Head to head, the votes form a cycle: {chain}. {weight}", chain=chain, weight=weight)
    return Caveat(code="preference_cycle", message=message)
