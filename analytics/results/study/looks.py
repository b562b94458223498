"""What one look at a study's results decides. The worker and the benchmark both call this."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise, product

from analytics.results.criterion.choices import Choices, Scale
from analytics.results.criterion.comparison import compare, in_brief
from analytics.results.criterion.headline import deciding_part
from analytics.results.study.decision import candidate_lead, judge_guardrails, judge_primary
from analytics.results.table import RatingTable
from analytics.results.types.comparison import Comparison, Cut, VoteComparison
from analytics.results.types.gate import Gate, GateStatus, GuardrailResult, PrimaryResult
from analytics.results.types.looks import Outcome
from juryroom.core.messages import Message, Text, listed, paragraph
from studies.design.rounds import Pair
from studies.protocol.schema import Protocol, Top

BETTER = Message("On {criterion}, {candidate} is better than {baseline}.")
WORSE = Message("On {criterion}, {candidate} is worse than {baseline}.")
ALIKE = Message("On {criterion}, {candidate} cannot be told apart from {baseline}.")
NOT_BETTER = Message("On {criterion}, {candidate} is not better, by a difference that matters, than {baseline}.")
GUARDRAILS = {
    "failed": Message("It fails the guardrail on {criteria}."),
    "undecided": Message("It is not shown to keep the guardrail on {criteria}."),
    "met": Message("It keeps the guardrail on {criteria}."),
}


@dataclass(frozen=True)
class Glance:
    """As much of one criterion's results as a decision needs."""

    comparison: Comparison
    reported: Cut
    scale: Scale


@dataclass(frozen=True)
class Finding:
    outcome: Outcome
    summary: Text
    comparisons: list[Pair]  # Those that could still change it.


def glance_at(table: RatingTable, scale: Scale, choices: Choices) -> Glance:
    comparison = compare(table, scale, choices)
    return Glance(comparison, in_brief(comparison, choices.pair, scale, choices), scale)


def criteria_to_decide(protocol: Protocol) -> list[str]:
    return list(dict.fromkeys([protocol.primary, *(guardrail.criterion for guardrail in protocol.analysis.guardrails)]))


def rule_on_candidate(protocol: Protocol, glances: Mapping[str, Glance]) -> Gate:
    """The candidate passes if it is ahead and keeps every guardrail. Nothing offsets a failure."""
    reported = {key: glance.reported for key, glance in glances.items()}
    primary, guardrails = judge_primary(protocol, reported), judge_guardrails(protocol, reported)
    assert primary, "The protocol names a candidate."
    lead, smallest = candidate_lead(reported[protocol.primary]), protocol.analysis.smallest_difference
    statuses = {guardrail.status for guardrail in guardrails}
    status: GateStatus = "fail"
    outcome: Outcome
    if primary.status == "behind":
        outcome = "winner"
    elif "failed" in statuses:
        outcome = "guardrail"
    elif smallest and lead.high is not None and lead.high < smallest:
        outcome = "no_difference"
    elif primary.status == "ahead" and statuses <= {"met"}:
        status, outcome = "pass", "winner"
    else:
        status, outcome = "undecided", "go_on"
    reason = paragraph(_reasons(primary, guardrails, outcome))
    return Gate(
        status=status, final=True, reason=reason, outcome=outcome, lead=lead, primary=primary, guardrails=guardrails
    )


def _reasons(primary: PrimaryResult, guardrails: list[GuardrailResult], outcome: Outcome) -> Iterator[Message]:
    sentence = {"ahead": BETTER, "behind": WORSE, "undecided": ALIKE}[primary.status]
    if outcome == "no_difference":
        sentence = NOT_BETTER
    if primary.why and sentence is ALIKE:
        yield Message("On {criterion}: {message}", criterion=primary.criterion, message=primary.why)
    else:
        yield sentence.format(criterion=primary.criterion, candidate=primary.systems[0], baseline=primary.systems[1])
    for status, sentence in GUARDRAILS.items():
        if keys := [guardrail.criterion for guardrail in guardrails if guardrail.status == status]:
            yield sentence.format(criteria=listed(keys))


def finding_of(protocol: Protocol, glances: Mapping[str, Glance], systems: list[str]) -> Finding:
    """With a candidate, the gate decides. With adaptive pairs or no candidate, the goal must be settled too."""
    analysis, primary = protocol.analysis, glances[protocol.primary]
    comparisons: list[Pair] = []
    outcome: Outcome = "winner"
    if protocol.is_adaptive or not analysis.candidate:
        standing = dict(_goal(protocol, primary, systems))
        comparisons = [pair for pair, state in standing.items() if state == "go_on"]
        outcome = "no_difference" if "no_difference" in standing.values() else "winner"
    if analysis.candidate and analysis.baseline:
        ruling = rule_on_candidate(protocol, glances).outcome
        if ruling and ruling != "go_on":
            outcome = outcome if protocol.is_adaptive else ruling
        elif {analysis.candidate, analysis.baseline} not in map(set, comparisons):
            comparisons.append((analysis.candidate, analysis.baseline))
    summary = primary.comparison.verdict or Message("Nothing has been compared yet.")
    return Finding("go_on" if comparisons else outcome, summary, comparisons)


def _goal(protocol: Protocol, glance: Glance, systems: list[str]) -> Iterator[tuple[Pair, Outcome]]:
    """Yields each comparison that the goal rests on, as the systems now stand, and whether it is settled."""
    goal, smallest = protocol.analysis.goal, protocol.analysis.smallest_difference or 0
    order = list(dict.fromkeys([*glance.comparison.best_first, *systems]))
    if isinstance(glance.comparison, VoteComparison) and smallest:
        smallest = 2 * math.atanh(smallest)  # The gap in strength at which wins outnumber losses by that much.
    top = goal.top if isinstance(goal, Top) else 1
    rows = {frozenset(row.systems): row for row in glance.comparison.differences}
    if glance.reported.one_raters_view:
        rows = {}
    for pair in pairwise(order) if goal == "order" else product(order[:top], order[top:]):
        row = rows.get(frozenset(pair))
        if row and deciding_part(row, glance.scale).decided:
            yield pair, "winner"
        elif row and row.low is not None and row.high is not None and -smallest < row.low and row.high < smallest:
            yield pair, "no_difference"
        else:
            yield pair, "go_on"
