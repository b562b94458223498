"""The sentence that a manager can repeat. It claims only what survives the correction for many comparisons."""

from collections.abc import Sequence
from itertools import combinations, compress

from analytics.stats.estimate import Mask
from juryroom.core.wording import counted, listed, say, with_semicolons

MOST_NAMED = 4
# In a file, a higher score need not be the better one: it may count errors.
WORDS = {
    0: (say("leads"), say("beats")),
    1: (say("scores highest"), say("scores above")),
    -1: (say("scores lowest"), say("scores below")),
}


def verdict(names: Sequence[str], beats: Mask, *, by_score: int = 0) -> str:
    """`names` are best first, and `beats` is row beats column in that order. `by_score` is 1 or −1 for scores."""
    leads, verb = WORDS[by_score]
    if len(names) > MOST_NAMED:
        return _about_the_leader(names, beats, leads, verb)
    clauses = [
        say("{system} {verb} {others}", system=name, verb=verb, others=listed(list(compress(names, row))))
        for name, row in zip(names, beats, strict=True)
        if row.any()
    ]
    undecided = [pair for pair in combinations(range(len(names)), 2) if not (beats | beats.T)[pair]]
    involved = sorted({system for pair in undecided for system in pair})
    if undecided == list(combinations(involved, 2)):
        alike = listed([names[system] for system in involved])
        clauses += [say("{systems} cannot be told apart yet", systems=alike)] * bool(involved)
    else:
        first, *rest = [listed([names[a], names[b]]) for a, b in undecided]
        clauses.append(say("{systems} cannot be told apart yet", systems=first))
        for pair in rest:
            clauses[-1] = say("{clause}, nor can {systems}", clause=clauses[-1], systems=pair)
    return say("{sentence}.", sentence=with_semicolons(clauses))


def _about_the_leader(names: Sequence[str], beats: Mask, leads: str, verb: str) -> str:
    leader, others = names[0], len(names) - 1
    rivals = [name for name, lost in zip(names[1:], beats[0, 1:], strict=True) if not lost]
    if not rivals:
        return say("{leader} {verb} all {others} other systems.", leader=leader, verb=verb, others=others)
    if len(rivals) == others:
        return say(
            "{leader} {leads}, but cannot be told apart from any of the other {others} yet.",
            leader=leader,
            leads=leads,
            others=others,
        )
    close = listed(rivals, "or") if len(rivals) < MOST_NAMED else say("the other {count}", count=len(rivals))
    losers = [name for name in names[1:] if name not in rivals]
    beaten = listed(losers) if len(losers) < MOST_NAMED else counted(len(losers), "system")
    return say(
        "{leader} {leads}, and {verb} {beaten}; it cannot be told apart from {close} yet.",
        leader=leader,
        leads=leads,
        verb=verb,
        beaten=beaten,
        close=close,
    )
