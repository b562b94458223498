"""The one thing to do next. Only a release gate that has passed says to ship."""

from dataclasses import dataclass
from typing import Literal

from analytics.results.answer.finding import Finding, Kind
from analytics.results.types.answer import Tone
from analytics.results.types.board import Board
from analytics.results.types.conduct import ConductedStudy
from analytics.results.types.document import LiveResults, RatingResults, StudyResults
from analytics.results.types.gate import Gate, PrimaryResult
from juryroom.core.counts import counted
from juryroom.core.messages import Message, Text, listed, plural

MOST_NAMED = 2
SHORTLIST = 8
DO_NOT_SHIP = Message("Do not ship")
UNDECIDED = Message("Undecided")
CLEAR = Message("Clear result")
UNRANKED = Message("No ranking")


@dataclass(frozen=True)
class Step:
    action: Text
    reason: Text
    status: Text  # The state of things in two or three words, for a badge.
    tone: Tone
    leads_to: Literal["", "disputes", "cases", "plan"] = ""


ADD_RATERS = Step(Message("Add more raters."), Message("So few cannot speak for others."), UNDECIDED, "warn", "plan")
COLLECT = Step(Message("Collect more answers."), "", UNDECIDED, "warn", "plan")
STEPS = {
    Kind.TOO_FEW_ANSWERS: COLLECT,
    Kind.TOO_FEW_RATERS: ADD_RATERS,
    Kind.NOTHING: Step(Message("Collect answers."), "", Message("No answers yet"), "info"),
    Kind.ANSWERS_MISSING: Step(Message("Find out why answers are missing."), "", UNDECIDED, "warn", "cases"),
    Kind.IN_DOUBT: Step(Message("Compare the two directly, in both orders."), "", UNDECIDED, "warn"),
    Kind.NEVER_MET: Step(Message("Compare systems across the groups."), "", UNDECIDED, "warn"),
    Kind.CYCLE: Step(
        Message("Go by the head-to-head results."), Message("More answers will not help."), UNRANKED, "info"
    ),
    Kind.ALIKE: Step(Message("Choose on cost or speed."), "", Message("No real difference"), "info"),
    Kind.ONE_SYSTEM: Step(Message("Compare this with your target."), "", Message("Measured"), "info"),
    Kind.UNRANKED: Step(Message("Read the answers, case by case."), "", UNRANKED, "info", "cases"),
    Kind.RATERS_AGREE: Step(Message("Use these labels."), "", Message("Raters agree"), "good"),
    Kind.RATERS_DISAGREE: Step(Message("Clarify the instructions."), "", Message("Low agreement"), "warn"),
}


def next_step(results: RatingResults, finding: Finding, *, one_rater: bool, trade_off: bool, current: bool) -> Step:
    """`trade_off` says that questions of equal standing have different winners."""
    if finding.kind is Kind.GUARDRAIL_FAILED:
        return _do_not_ship(finding.systems[0], "")
    if step := _ongoing(results) or _unfinished(results):
        return step
    primary = results.primary if isinstance(results, StudyResults) else None
    gate = results.gate if isinstance(results, LiveResults) else None
    if gate and gate.primary and gate.status != "undecided":
        return _by_the_gate(results, gate, gate.primary.systems[0], current=current)
    if gate and gate.thresholds and not gate.primary:
        return _by_the_threshold(gate, current=current)
    if one_rater and finding.kind in (Kind.WINNER, Kind.CONTENDERS, Kind.ALIKE):
        return ADD_RATERS
    if primary and (step := _on_the_candidate(results, primary, finding, gate)):
        return step
    if trade_off:
        return Step(Message("Decide which question matters most."), "", Message("Mixed result"), "warn")
    if finding.kind is Kind.WINNER:
        return Step(Message("Choose {system}.", system=finding.systems[0]), "", CLEAR, "good")
    if finding.kind is Kind.CONTENDERS:
        return Step(_narrow_down(finding.systems), "", Message("No clear winner"), "info", "plan")
    return STEPS[finding.kind]


def _narrow_down(contenders: tuple[str, ...]) -> Message:
    if len(contenders) > SHORTLIST:
        return Message("Retest a shortlist, on more cases.")
    if len(contenders) <= MOST_NAMED:
        return Message("Collect more answers on {systems}.", systems=listed(contenders))
    return Message("Collect more answers on these {count}.", count=len(contenders))


def _ongoing(results: RatingResults) -> Step | None:
    """Returns the step for a leaderboard or a review queue, which never end and ship nothing by themselves."""
    if not isinstance(results, LiveResults):
        return None
    if results.board:
        return _on_the_board(results.board)
    if not any(criterion.trend for criterion in results.compared.values()):
        return None
    read_them = Message("Read the cases that failed.")
    if any(row.status == "failed" for row in results.thresholds):
        return Step(read_them, Message("It misses the threshold."), Message("Misses its threshold"), "bad", "cases")
    if any(fall.is_recent for criterion in results.compared.values() for fall in criterion.falls):
        return Step(read_them, Message("Quality fell in the last week."), Message("Quality fell"), "bad", "cases")
    if results.primary or any(criterion.differences for criterion in results.compared.values()):
        return None
    return Step(Message("Keep reviewing."), Message("No recent fall is found."), Message("No fall found"), "info")


def _on_the_board(board: Board) -> Step:
    if placing := board.named("placing"):
        names = listed(placing) if len(placing) <= MOST_NAMED else counted(len(placing), "system")
        reason = Message("Still being placed: {systems}.", systems=names)
        return Step(Message("Keep rating."), reason, Message("Placing"), "info")
    reason = plural("{count} entrant has been tried.", "{count} entrants have been tried.", board.entrants)
    return Step(Message("Add the next system."), reason, Message("All placed"), "info")


def _by_the_threshold(gate: Gate, *, current: bool) -> Step:
    failing = [row.system for row in gate.thresholds if row.status == "failed"]
    names = failing or [row.system for row in gate.thresholds]
    systems = listed(names) if len(names) <= MOST_NAMED else counted(len(names), "system")
    if gate.status == "fail":
        return _do_not_ship(systems, Message("It misses the threshold."))
    if gate.status == "undecided":
        return _not_yet(systems, Message("It is not shown to meet the threshold."))
    if not current:
        return _not_yet(systems, Message("The newest answers are still being counted."))
    return Step(Message("Ship {system}.", system=systems), Message("It meets the threshold."), Message("Ship"), "good")


def _unfinished(results: RatingResults) -> Step | None:
    """Returns the step for a study that can decide nothing yet, whatever its numbers say."""
    if results.provisional:
        return Step(Message("Keep collecting."), Message("The study is not finished."), Message("Provisional"), "info")
    if any(caveat.code == "pilot" for caveat in results.caveats):
        return Step(Message("Run the full study."), Message("A pilot confirms nothing."), Message("Pilot"), "info")
    if not isinstance(results, LiveResults):
        return None
    if isinstance(results.study, ConductedStudy) and (waiting := results.study.units_to_adjudicate):
        action = plural("Resolve {count} dispute.", "Resolve {count} disputes.", waiting)
        return Step(action, Message("The protocol asks for that first."), Message("Disputes open"), "warn", "disputes")
    if results.sequence and not results.sequence.looks:
        reason = Message("It closed before its first interim check.")
        return Step(Message("Run the study again."), reason, UNDECIDED, "warn")
    return None


def _by_the_gate(results: RatingResults, gate: Gate, candidate: str, *, current: bool) -> Step:
    if gate.status == "fail":
        if gate.outcome == "no_difference":
            return _do_not_ship(candidate, Message("Any gain is below the bar set in advance."))
        return _do_not_ship(candidate, Message("It misses the bar set in advance."))
    if not current:
        return _not_yet(candidate, Message("The newest answers are still being counted."))
    if not _supports(results, candidate):
        return _not_yet(candidate, Message("It clears the bar set in advance, but not the amended analysis."))
    reason = Message("It clears the bar set in advance.")
    return Step(Message("Ship {system}.", system=candidate), reason, Message("Ship"), "good")


def _on_the_candidate(
    results: RatingResults, primary: PrimaryResult, finding: Finding, gate: Gate | None
) -> Step | None:
    """Returns the step where the gate is undecided or absent, or None if the finding alone gives it."""
    candidate, baseline = primary.systems
    if primary.status == "behind":
        return _do_not_ship(candidate, Message("Keep {system}.", system=baseline))
    if primary.status == "ahead" and not _supports(results, candidate):
        return _not_yet(candidate, Message("A guardrail needs more answers."))
    if primary.status == "ahead" and gate:
        return _not_yet(candidate, Message("It has not cleared the bar set in advance."))
    if finding.kind in (Kind.ALIKE, Kind.NO_GAIN):
        reason = Message("{system} is not shown to be better.", system=candidate)
        return Step(Message("Keep {system}.", system=baseline), reason, STEPS[Kind.ALIKE].status, "info")
    return None


def _supports(results: RatingResults, candidate: str) -> bool:
    """Tells whether the analysis as it now stands has the candidate ahead, and keeping every guardrail."""
    if not (isinstance(results, StudyResults) and results.primary):
        return False
    is_ahead = results.primary.status == "ahead" and results.primary.systems[0] == candidate
    return is_ahead and all(guardrail.status == "met" for guardrail in results.guardrails)


def _do_not_ship(candidate: Text, reason: Text) -> Step:
    return Step(Message("Do not ship {system}.", system=candidate), reason, DO_NOT_SHIP, "bad")


def _not_yet(candidate: Text, reason: Text) -> Step:
    return Step(Message("Do not ship {system} yet.", system=candidate), reason, UNDECIDED, "warn")
