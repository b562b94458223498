"""The sentence that a manager can repeat. It claims only what survives the correction for many comparisons."""

from collections.abc import Sequence
from itertools import combinations

from analytics.stats.estimate import Mask
from tenancy.wording import counted, listed

MOST_NAMED = 4
# In a file, a higher score need not be the better one: it may count errors.
WORDS = {0: ("leads", "beats"), 1: ("scores highest", "scores above"), -1: ("scores lowest", "scores below")}


def verdict(names: Sequence[str], beats: Mask, *, by_score: int = 0) -> str:
    """`names` are best first, and `beats` is row beats column in that order. `by_score` is 1 or −1 for scores."""
    leads, verb = WORDS[by_score]
    if len(names) > MOST_NAMED:
        return _about_the_leader(names, beats, leads, verb)
    clauses = [
        f"{name} {verb} {listed([other for other, lost in zip(names, row, strict=True) if lost])}"
        for name, row in zip(names, beats, strict=True)
        if row.any()
    ]
    undecided = [pair for pair in combinations(range(len(names)), 2) if not (beats | beats.T)[pair]]
    involved = sorted({system for pair in undecided for system in pair})
    if undecided == list(combinations(involved, 2)):
        clauses += [f"{listed([names[system] for system in involved])} cannot be told apart yet"] * bool(involved)
    else:
        first, *rest = [f"{names[a]} and {names[b]}" for a, b in undecided]
        clauses.append(f"{first} cannot be told apart yet" + "".join(f", nor can {pair}" for pair in rest))
    return "; ".join(clauses) + "."


def _about_the_leader(names: Sequence[str], beats: Mask, leads: str, verb: str) -> str:
    leader, others = names[0], len(names) - 1
    rivals = [name for name, lost in zip(names[1:], beats[0, 1:], strict=True) if not lost]
    if not rivals:
        return f"{leader} {verb} all {others} other systems."
    if len(rivals) == others:
        return f"{leader} {leads}, but cannot be told apart from any of the other {others} yet."
    close = listed(rivals, "or") if len(rivals) < MOST_NAMED else f"the other {len(rivals)}"
    losers = [name for name in names[1:] if name not in rivals]
    beaten = listed(losers) if len(losers) < MOST_NAMED else counted(len(losers), "system")
    return f"{leader} {leads}, and {verb} {beaten}; it cannot be told apart from {close} yet."
