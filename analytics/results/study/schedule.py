"""Where a study stands among its looks: which judgments its results rest on, and at which level they are tested."""

from dataclasses import dataclass

from analytics.results.types.base import Caveat
from analytics.results.types.gate import LookRound, LookSequence, PlannedLook, SequenceState, TakenLook
from analytics.stats.spending import curtailed_level, look_levels
from juryroom.core.counts import counted
from juryroom.core.messages import Message, Text, paragraph, plural
from studies.formats.dossier import Dossier, Row

NO_LOOK = Message("The study was closed before its first interim check.")
NOT_FINISHED = Message(
    "The study is not finished. Until it has ended, a verdict needs stronger evidence and comparisons have wider "
    "intervals, so that they hold however often you check."
)
MORE_TO_COME = Message("More judgments are still to come.")
ONGOING = Message(
    "The study has no planned end, so its verdicts use a bound that holds however often you check. They need stronger "
    "evidence, and comparisons have wider intervals."
)
EXTENDED = Message(
    "The study was extended after its results could be seen, so its verdicts use a bound that holds however often you "
    "check. They need stronger evidence, and comparisons have wider intervals."
)
CLOSED_EARLY = Message("The study was closed early with its results in sight, so the intervals are wider.")
CANCELLED = Message(
    "A withdrawal cancelled judgments after the results could be seen. That is much like stopping early, so verdicts "
    "need stronger evidence and comparisons have wider intervals."
)
# With a smaller share of its judgments in, curtailment would ask more of a study than the bound for a running one.
CURTAILED_FROM = 0.75
REASONS = {
    "winner": Message("the result was clear"),
    "no_difference": Message("no difference that matters was left"),
    "guardrail": Message("the candidate had failed a guardrail"),
}


@dataclass(frozen=True)
class Footing:
    """Which judgments an analysis rests on, and how strict its tests are."""

    spent: float = 1  # Of the chance of a false finding, the share that this analysis may use.
    last_unit: int | None = None  # If later ones do not count.
    running: bool = False  # Whether it must hold however often the results are read.


def was_in_sight(change: Row) -> bool:
    """Whether the team could see results when it made this change."""
    return bool(change["judgments"]) and not change["sealed"]


class Schedule:
    def __init__(self, dossier: Dossier) -> None:
        self.dossier, self.study, self.frozen = dossier, dossier.study, dossier.protocols[0]
        self.cases, self.taken = dossier.plan.looks, dossier.study["looks"]
        self.alpha = 1 - self.frozen.analysis.confidence
        self.outcome = self.taken[-1]["outcome"] if self.taken else "go_on"
        self.is_closed = self.study["state"] == "closed"

    @property
    def levels(self) -> list[float]:
        return look_levels(self.cases, self.alpha, evenly=self.frozen.is_adaptive)

    def at_look(self, number: int) -> Footing:
        rounds = self.study["rounds"][:number]
        footing = Footing(self.levels[number - 1] / self.alpha, rounds[-1]["last_unit"])
        return self._curtailed(footing, self.cancelled_in_sight, sum(row["slots"] for row in rounds))

    @property
    def owed(self) -> int:
        return self.study["judgments_owed"] - self.study["referred_owed"]

    @property
    def is_provisional(self) -> bool:
        """Whether judgments that will count are still to come."""
        if self.is_closed or not self.study["opened_at"]:
            return False
        return self.outcome == "go_on" if self.cases else self.owed > 0

    @property
    def is_open_ended(self) -> bool:
        """Whether the study's size could depend on what it showed: it is ongoing, or was extended in sight of that."""
        was_extended = any(change["slots"] and was_in_sight(change) for change in self.dossier.changes)
        return self.frozen.design.ongoing or was_extended

    @property
    def cancelled_in_sight(self) -> int:
        """The judgments that withdrawals cancelled after results could be seen."""
        withdrawals = (change for change in self.dossier.changes if change["kind"] == "withdrawal")
        return sum(change["details"]["cancelled"] for change in withdrawals if was_in_sight(change))

    @property
    def was_cut_short(self) -> bool:
        """Whether a study with no looks was closed early, with its results in sight."""
        in_sight = not self.frozen.analysis.sealed or bool(self.study["unsealed"])
        return self.is_closed and self.owed > 0 and in_sight and not (self.cases or self.is_open_ended)

    def of_results(self) -> Footing:
        """Returns the results' footing: a bound that holds at every reading, or the test that the ending calls for."""
        if self.is_provisional or self.is_open_ended:
            return Footing(running=True)
        if self.cases:
            return self.at_look(len(self.taken)) if self.taken else Footing(self.levels[0] / self.alpha)
        missing = self.cancelled_in_sight
        if self.was_cut_short and (missing or self.frozen.analysis.has_gate):
            missing += self.owed
        return self._curtailed(Footing(), missing, self.dossier.plan.slots)

    def _curtailed(self, footing: Footing, missing: int, planned: int) -> Footing:
        """Makes a test stricter for the judgments that the team chose to do without, with the results in sight."""
        if not missing:
            return footing
        share_in = max(0, 1 - missing / max(planned, 1))
        if share_in < CURTAILED_FROM:
            return Footing(last_unit=footing.last_unit, running=True)
        return Footing(curtailed_level(share_in, footing.spent * self.alpha) / self.alpha, footing.last_unit)

    def why_stricter(self) -> Message | None:
        """Says why a study that owes nothing more is not held to the test that it planned, if it is not."""
        if self.is_open_ended:
            return ONGOING if self.frozen.design.ongoing else EXTENDED
        if self.cancelled_in_sight:
            return CANCELLED
        return CLOSED_EARLY if self.was_cut_short and self.frozen.analysis.has_gate else None

    def why_the_gate_waits(self) -> Text | None:
        """Returns why the gate cannot go by the evidence, or None if it can."""
        if not self.study["opened_at"]:
            return Message("The study has not been opened.")
        if self.is_provisional and not self.frozen.design.ongoing:  # An ongoing one may always have work left.
            if self.cases:
                looks = plural("{count} interim check", "{count} interim checks", len(self.cases))
                standing = Message("It has taken {count} of up to {looks}.", count=len(self.taken), looks=looks)
            else:
                owed = plural("{count} more judgment", "{count} more judgments", self.owed)
                standing = Message("It needs {judgments}.", judgments=owed)
            return paragraph([Message("The study is still running."), standing])
        if waiting := self.study["units_to_adjudicate"]:
            return adjudication_to_come(waiting)
        return NO_LOOK if self.cases and not self.taken else None

    def sequence(self) -> LookSequence | None:
        if not self.cases:
            return None
        state: SequenceState = "complete" if self.outcome == "out_of_cases" else "stopped"
        if self.outcome == "go_on":
            state = "closed" if self.is_closed else "running"
        return LookSequence(
            state=state,
            provisional=self.outcome == "go_on",
            planned=[
                PlannedLook(cases=cases, alpha=level) for cases, level in zip(self.cases, self.levels, strict=True)
            ],
            looks=[TakenLook(**look) for look in self.taken],
            rounds=[LookRound.model_validate(row, extra="ignore") for row in self.study["rounds"]],
        )

    def caveats(self) -> list[Caveat]:
        caveats = []
        if self.cases:
            code = "provisional" if self.outcome == "go_on" else "stopped"
            caveats.append(Caveat(code=code, message=self._describe_standing()))
        elif self.is_provisional:
            caveats.append(Caveat(code="provisional", message=MORE_TO_COME if self.is_open_ended else NOT_FINISHED))
        if (why := self.why_stricter()) and why is not CLOSED_EARLY:
            caveats.append(Caveat(code="always_valid" if self.is_open_ended else "curtailed", message=why))
        return caveats

    def _describe_standing(self) -> Text:
        """Says where a study with looks stands."""
        look = Message("interim check {number} of {looks}", number=len(self.taken), looks=len(self.cases))
        if self.outcome in REASONS:
            early = Message("The size of a lead tends to be overstated when it stops a study.")
            stopped = Message(
                "The study stopped at {look}, as {reason}. The intervals allow for the checks.",
                look=look,
                reason=REASONS[self.outcome],
            )
            return paragraph([stopped, early]) if len(self.taken) < len(self.cases) else stopped
        if self.outcome == "out_of_cases":
            return Message(
                "The study used all its cases, and is undecided. The intervals allow for its interim checks."
            )
        if self.is_closed and self.taken:
            return Message(
                "The study was closed between interim checks. These are the results of {look}, which did not stop it.",
                look=look,
            )
        if self.is_closed:
            return Message("The study was closed before its first interim check, so these numbers decide nothing.")
        return Message(
            "These numbers are provisional. Only a planned interim check can decide, and the next comes after {cases}.",
            cases=counted(self.cases[len(self.taken)], "case"),
        )


def adjudication_to_come(units: int) -> Message:
    return Message("A reviewer must still resolve the disputes on {units}.", units=counted(units, "item"))
