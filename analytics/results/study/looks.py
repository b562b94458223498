"""What one look at a study's results decides. The worker and the benchmark both call this. No Django."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise, product
from typing import Any

from analytics.results.criterion.choices import Choices, Scale
from analytics.results.criterion.comparison import compare, in_brief
from analytics.results.study.decision import decided_by
from analytics.results.table import RatingTable
from analytics.results.types.base import Text, as_text
from analytics.stats.phrases import gettext_noop
from juryroom.core.wording import listed, paragraph, say
from studies.design.rounds import Pair
from studies.protocol.schema import Protocol, Top

GO_ON, WINNER, NO_DIFFERENCE, GUARDRAIL, OUT_OF_CASES = "go_on", "winner", "no_difference", "guardrail", "out_of_cases"
PASS, FAIL, UNDECIDED = "pass", "fail", "undecided"
BETTER = gettext_noop("On {criterion}, {candidate} is better than {baseline}.")
WORSE = gettext_noop("On {criterion}, {candidate} is worse than {baseline}.")
ALIKE = gettext_noop("On {criterion}, {candidate} cannot be told apart from {baseline}.")
NOT_BETTER = gettext_noop("On {criterion}, {candidate} is not better, by a difference that matters, than {baseline}.")
GUARDRAILS = {
    "failed": gettext_noop("It fails the guardrail on {criteria}."),
    "undecided": gettext_noop("It is not shown to keep the guardrail on {criteria}."),
    "met": gettext_noop("It keeps the guardrail on {criteria}."),
}


@dataclass(frozen=True)
class Finding:
    outcome: str
    summary: Text
    comparisons: list[Pair]  # Those that could still change it.


def glance(table: RatingTable, scale: Scale, choices: Choices) -> dict[str, Any]:
    """As much of one criterion's results as a decision needs."""
    results = compare(table, scale, choices)
    by_order = scale.level == "ordinal"
    reported = in_brief(results, choices.pair, scale, choices).as_legacy()
    return results.as_legacy() | {"sensitivity": [reported], "by_order": by_order}


def criteria_to_decide(protocol: Protocol) -> list[str]:
    return list(dict.fromkeys([protocol.primary, *(one.criterion for one in protocol.analysis.guardrails)]))


def gate_of(protocol: Protocol, criteria: Mapping[str, Any]) -> dict[str, Any]:
    """The candidate passes if it is ahead and keeps every guardrail. Nothing offsets a failure."""
    decided, lead = decided_by(protocol, dict(criteria)), criteria[protocol.primary]["candidate_lead"]
    primary, guardrails = decided["primary"]["status"], {one["status"] for one in decided["guardrails"]}
    smallest = protocol.analysis.smallest_difference
    too_small = bool(smallest and lead["high"] is not None and lead["high"] < smallest)
    if primary == "behind" or "failed" in guardrails:
        status, outcome = FAIL, WINNER if primary == "behind" else GUARDRAIL
    elif too_small:
        status, outcome = FAIL, NO_DIFFERENCE
    else:
        status, outcome = (PASS, WINNER) if primary == "ahead" and guardrails <= {"met"} else (UNDECIDED, GO_ON)
    return decided | {"status": status, "outcome": outcome, "lead": lead}


def reason_for(gate: Mapping[str, Any]) -> str:
    primary, (candidate, baseline) = gate["primary"], gate["primary"]["systems"]
    says = {"ahead": BETTER, "behind": WORSE, "undecided": ALIKE}
    template = NOT_BETTER if gate["outcome"] == NO_DIFFERENCE else says[primary["status"]]
    sentences = [say(template, criterion=primary["criterion"], candidate=candidate, baseline=baseline)]
    if primary["why"] and template == ALIKE:
        sentences = [say("On {criterion}: {message}", criterion=primary["criterion"], message=primary["why"])]
    for status, template in GUARDRAILS.items():
        if keys := [one["criterion"] for one in gate["guardrails"] if one["status"] == status]:
            sentences.append(say(template, criteria=listed(keys)))
    return paragraph(sentences)


def finding_of(protocol: Protocol, criteria: Mapping[str, Any], systems: list[str]) -> Finding:
    """With a candidate, the gate decides. With adaptive pairs or no candidate, the goal must be settled too."""
    analysis, results = protocol.analysis, criteria[protocol.primary]
    comparisons, outcome = list[Pair](), WINNER
    if protocol.is_adaptive or not analysis.candidate:
        standing = dict(_goal(protocol, results, systems))
        comparisons = [pair for pair, state in standing.items() if state == GO_ON]
        outcome = NO_DIFFERENCE if NO_DIFFERENCE in standing.values() else WINNER
    if analysis.candidate and analysis.baseline:
        if (gate := gate_of(protocol, criteria)["outcome"]) != GO_ON:
            outcome = outcome if protocol.is_adaptive else gate
        elif {analysis.candidate, analysis.baseline} not in map(set, comparisons):
            comparisons.append((analysis.candidate, analysis.baseline))
    return Finding(
        GO_ON if comparisons else outcome,
        as_text(results.get("verdict", say("Nothing has been compared yet."))),
        comparisons,
    )


def _goal(protocol: Protocol, results: Mapping[str, Any], systems: list[str]) -> Iterator[tuple[Pair, str]]:
    """Each comparison that the goal rests on, as the systems now stand, and whether it is settled."""
    goal, smallest = protocol.analysis.goal, protocol.analysis.smallest_difference or 0
    order = [entry["system"] for entry in results.get("ranking") or results.get("systems", [])]
    order += [name for name in systems if name not in order]
    if "ranking" in results and smallest:
        smallest = 2 * math.atanh(smallest)  # The gap in strength at which wins outnumber losses by that much.
    top = goal.top if isinstance(goal, Top) else 1
    rows = {frozenset(row["systems"]): row for row in results["differences"]}
    if results["sensitivity"][0].get("one_raters_view"):
        rows = {}
    for pair in pairwise(order) if goal == "order" else product(order[:top], order[top:]):
        row = rows.get(frozenset(pair))
        if row and (row["by_order"] if results["by_order"] else row)["decided"]:
            yield pair, WINNER
        elif row and row["low"] is not None and -smallest < row["low"] and row["high"] < smallest:
            yield pair, NO_DIFFERENCE
        else:
            yield pair, GO_ON
