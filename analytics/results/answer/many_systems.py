"""The finding on three systems or more. It is about the first of them, and those that it is not shown to beat."""

from analytics.results.answer import two_systems
from analytics.results.answer.finding import Finding, Kind
from analytics.results.answer.gap import Gap, gap_of, win_chance
from analytics.results.answer.units import SHARES, Units
from analytics.results.types.comparison import RankedSystem, ScoredSystem
from analytics.results.types.criterion import CriterionResults, VoteResults
from juryroom.core.counts import counted
from juryroom.core.messages import Message, Text, listed, plural

MOST_NAMED = 2


def ranked_systems(results: CriterionResults) -> list[RankedSystem | ScoredSystem]:
    """Returns the systems that have a rank, best first. Of groups that never met, it returns the first."""
    if isinstance(results, VoteResults):
        return [entry for entry in results.ranking if entry.group == 1]
    return [entry for entry in results.systems if entry.rank]


def finding_on_many(results: CriterionResults, units: Units, level: str) -> Finding:
    entries = ranked_systems(results)
    leader, count = entries[0].system, len(entries)
    if isinstance(results, VoteResults) and (groups := results.ranking[-1].group) > 1:
        sentence = Message("The systems fall into {count} groups that never met.", count=groups)
        return Finding(Kind.NEVER_MET, sentence, two_systems.UNSETTLED, Message("Each group is ranked by itself."))

    gaps: dict[str, Gap | None] = dict.fromkeys(entry.system for entry in entries[1:])
    for difference in results.differences:
        if leader in difference.systems:
            first, second = difference.systems
            gaps[second if first == leader else first] = gap_of(results, difference)
    rivals = [name for name, gap in gaps.items() if not (gap and gap.decision.decided and gap.leader == leader)]
    beats_all = entries[0].rank == [1, 1]
    if beats_all and (closest := gaps[entries[1].system]):
        sentence = Message(
            "{leader} is best of {count} systems{figure}.", leader=leader, count=count, figure=_figure(results, units)
        )
        interval = _lead_over_the_next(results, closest, units, level)
        return Finding(Kind.WINNER, sentence, two_systems.sureness_of_a_win(results), interval, (leader,))

    contenders = (leader, *rivals)
    cycles = results.cycles if isinstance(results, VoteResults) else []
    if any(cycle.decided and set(contenders) <= set(cycle.systems) for cycle in cycles):
        sentence = Message("No system beats all the others: the wins go in a circle.")
        reason = Message("Each of the leaders clearly loses to another system.")
        return Finding(Kind.CYCLE, sentence, two_systems.sureness_of_a_win(results), reason, contenders)
    close = [gap for name in rivals if (gap := gaps[name]) and gap.is_within(units.small) and not gap.decision.withheld]
    if close and len(close) == len(rivals):
        bound = two_systems.describe_bound(close, units, level)
        return Finding(Kind.ALIKE, _alike(contenders, count), two_systems.SMALL_GAP, bound, contenders)

    settled, pairs = sum(entry.rank[0] - 1 for entry in entries if entry.rank), count * (count - 1) // 2
    interval = Message(
        "With {level} confidence, {settled:,} of {pairs:,} comparisons are settled.",
        level=level,
        settled=settled,
        pairs=pairs,
    )
    if not settled:
        sentence = Message("None of the {count} systems is clearly ahead yet.", count=count)
        if any(gap and gap.decision.decided_for_these_raters for gap in gaps.values()):
            return Finding(Kind.TOO_FEW_RATERS, sentence, two_systems.TOO_FEW_RATERS, interval, contenders)
        return Finding(Kind.TOO_FEW_ANSWERS, sentence, two_systems.TOO_FEW_ANSWERS, interval, contenders)
    unbeaten = tuple(entry.system for entry in entries if entry.tier == 1)
    others = [name for name in unbeaten if name != leader] or rivals
    sentence = Message(
        "{leader} leads{figure}, but {rivals} could still be best.",
        leader=leader,
        figure="" if units.are_votes else _figure(results, units),
        rivals=listed(others, "or") if len(others) <= MOST_NAMED else _others(len(others)),
    )
    sureness = Message("First place is open")
    if len(unbeaten) > 1 and leader in unbeaten:
        sureness = Message("Top {count} too close to call", count=len(unbeaten))
    if beaten := [name for name in gaps if name not in rivals]:
        whom = _name_the_beaten(beaten, count - 1, are_the_rest=set(others) == set(rivals))
        interval = Message("With {level} confidence, {leader} beats {whom}.", level=level, leader=leader, whom=whom)
    if results.holds_for == "one_rater":
        sureness = two_systems.ONE_RATER
    return Finding(Kind.CONTENDERS, sentence, sureness, interval, (leader, *others))


def _name_the_beaten(beaten: list[str], others: int, *, are_the_rest: bool) -> Text:
    if len(beaten) <= MOST_NAMED:
        return listed(beaten)
    if are_the_rest:
        return Message("the other {count}", count=len(beaten))
    return Message("{count} of the {others} others", count=len(beaten), others=others)


def _others(count: int) -> Message:
    return plural("{count} other", "{count} others", count)


def _alike(contenders: tuple[str, ...], count: int) -> Message:
    if len(contenders) == count:
        return Message("All {count} systems are about equal.", count=count)
    names = listed(contenders) if len(contenders) <= MOST_NAMED + 1 else counted(len(contenders), "system")
    return Message("{systems} are about equal at the top.", systems=names)


def _lead_over_the_next(results: CriterionResults, gap: Gap, units: Units, level: str) -> Message:
    if isinstance(results, VoteResults) or not (gap.lead and gap.lead_agrees and gap.figures):
        return two_systems.describe_lead(results, gap, units, level)
    low, high = units.points(*gap.lead)
    return Message(
        "With {level} confidence, it leads {other} by at least {low}, and at most {high}.",
        level=level,
        other=gap.other,
        low=units.in_points(low),
        high=high,
    )


def _figure(results: CriterionResults, units: Units) -> Text:
    """Returns the first system's figure as part of a sentence, unless another system's is better."""
    if isinstance(results, VoteResults):
        chance = SHARES.amounts(win_chance(results.ranking[0].strength.value or 0))[0]
        return Message(", and beats an average one {chance} of the time", chance=chance)
    means = [entry.mean.value or 0 for entry in results.systems if entry.mean]
    if any(units.direction * (mean - means[0]) > 0 for mean in means):
        return ""
    amount = units.out_of(units.amounts(means[0])[0])
    figure = Message(", with a {measure} of {amount}", measure=units.measure or Message("score"), amount=amount)
    return units.with_direction(figure)
