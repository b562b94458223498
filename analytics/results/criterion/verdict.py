"""The sentence that a manager can repeat. It claims only what survives the correction for many comparisons."""

from collections.abc import Sequence
from itertools import combinations, compress

from analytics.stats.arrays import Mask
from juryroom.core.messages import Message, listed, plural, with_semicolons

MOST_NAMED = 4
# In a file, a higher score need not be the better one: it may count errors.
WORDS = {
    0: (Message("leads"), Message("beats")),
    1: (Message("scores highest"), Message("scores above")),
    -1: (Message("scores lowest"), Message("scores below")),
}


def verdict(names: Sequence[str], beats: Mask, *, by_score: int = 0) -> Message:
    """Says who beats whom. `names` are best first, `beats` is row beats column, and `by_score` is ±1 for scores."""
    leads, verb = WORDS[by_score]
    if len(names) > MOST_NAMED:
        return _about_the_leader(names, beats, leads, verb)
    clauses = [
        Message("{system} {verb} {others}", system=name, verb=verb, others=listed(list(compress(names, row))))
        for name, row in zip(names, beats, strict=True)
        if row.any()
    ]
    undecided = [pair for pair in combinations(range(len(names)), 2) if not (beats | beats.T)[pair]]
    involved = sorted({system for pair in undecided for system in pair})
    if undecided == list(combinations(involved, 2)):
        alike = listed([names[system] for system in involved])
        if involved:
            clauses.append(Message("{systems} cannot be told apart yet", systems=alike))
    else:
        first, *rest = [listed([names[a], names[b]]) for a, b in undecided]
        clauses.append(Message("{systems} cannot be told apart yet", systems=first))
        for pair in rest:
            clauses[-1] = Message("{clause}, nor can {systems}", clause=clauses[-1], systems=pair)
    return Message("{sentence}.", sentence=with_semicolons(clauses))


def _about_the_leader(names: Sequence[str], beats: Mask, leads: Message, verb: Message) -> Message:
    leader, others = names[0], len(names) - 1
    rivals = [name for name, lost in zip(names[1:], beats[0, 1:], strict=True) if not lost]
    if not rivals:
        return Message("{leader} {verb} all {others} other systems.", leader=leader, verb=verb, others=others)
    if len(rivals) == others:
        return Message(
            "{leader} {leads}, but cannot be told apart from any of the other {others} yet.",
            leader=leader,
            leads=leads,
            others=others,
        )
    close = listed(rivals, "or") if len(rivals) < MOST_NAMED else Message("the other {count}", count=len(rivals))
    losers = [name for name in names[1:] if name not in rivals]
    beaten = listed(losers) if len(losers) < MOST_NAMED else plural("{count} system", "{count} systems", len(losers))
    return Message(
        "{leader} {leads}, and {verb} {beaten}; it cannot be told apart from {close} yet.",
        leader=leader,
        leads=leads,
        verb=verb,
        beaten=beaten,
        close=close,
    )
