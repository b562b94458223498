"""Where a study stands among its looks: which judgments its results rest on, at which level, and what the gate says."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from analytics.results.criterion.caveats import Caveat, caveat
from analytics.results.study.looks import GO_ON, GUARDRAIL, NO_DIFFERENCE, OUT_OF_CASES, WINNER
from analytics.stats.spending import curtailed, levels_at
from juryroom.core.wording import counted, paragraph, say
from studies.formats.dossier import Dossier

NO_LOOK = say("The study was closed before its first look.")
STILL_RUNNING = say(
    "The study is still running. Until it has ended, a verdict needs stronger evidence and comparisons have wider "
    "intervals, so that they hold however often you look."
)
# With a smaller share of its judgments in, curtailment would ask more of a study than the bound for a running one.
CURTAILED_FROM = 0.75
REASONS = {
    WINNER: say("the result was clear"),
    NO_DIFFERENCE: say("no difference that matters was left"),
    GUARDRAIL: say("the candidate had failed a guardrail"),
}


@dataclass(frozen=True)
class Footing:
    spent: float = 1  # Of the chance of a false finding, the share that this analysis may use.
    last_unit: int | None = None  # If later ones do not count.
    running: bool = False  # Whether it must hold however often the results are read.


class Schedule:
    def __init__(self, dossier: Dossier) -> None:
        self.dossier, self.study, self.frozen = dossier, dossier.study, dossier.protocols[0]
        self.cases, self.taken = dossier.plan.looks, dossier.study["looks"]
        self.alpha = 1 - self.frozen.analysis.confidence
        self.outcome = self.taken[-1]["outcome"] if self.taken else GO_ON
        self.is_closed = self.study["state"] == "closed"

    @property
    def levels(self) -> list[float]:
        return levels_at(self.cases, self.alpha, evenly=self.frozen.is_adaptive)

    def at_look(self, number: int) -> Footing:
        return Footing(self.levels[number - 1] / self.alpha, self.study["rounds"][number - 1]["last_unit"])

    @property
    def owed(self) -> int:
        return self.study["judgments_owed"] - self.study["referred_owed"]

    @property
    def is_provisional(self) -> bool:
        """Whether judgments that will count are still to come."""
        if self.is_closed or not self.study["opened_at"]:
            return False
        return self.outcome == GO_ON if self.cases else self.owed > 0

    @property
    def was_cut_short(self) -> bool:
        """Whether a study with no looks was closed early, with its results in sight."""
        in_sight = not self.frozen.analysis.sealed or bool(self.study["unsealed"])
        return self.is_closed and self.owed > 0 and in_sight and not self.cases

    def of_results(self) -> Footing:
        """While it runs, a bound that holds at every reading. Once it has ended, the test that its ending calls for."""
        if self.is_provisional:
            return Footing(running=True)
        if self.cases:
            return self.at_look(len(self.taken)) if self.taken else Footing(self.levels[0] / self.alpha)
        if not (self.was_cut_short and self.frozen.analysis.candidate):
            return Footing()
        share_in = max(0, 1 - self.owed / self.dossier.plan.slots)
        if share_in < CURTAILED_FROM:
            return Footing(running=True)
        return Footing(curtailed(share_in, self.alpha) / self.alpha)

    def of_the_gate(self) -> Footing | str:
        """Or else why it cannot decide."""
        study = self.study
        if not study["opened_at"]:
            return say("The study has not been opened.")
        if self.is_provisional:
            standing = (
                say(
                    "It has taken {count} of up to {looks}.",
                    count=len(self.taken),
                    looks=counted(len(self.cases), "look"),
                )
                if self.cases
                else say("It is owed {judgments}.", judgments=counted(self.owed, "more judgment"))
            )
            return paragraph([say("The study is still running."), standing])
        if waiting := study["units_to_adjudicate"]:
            return say("The protocol's adjudication is still to come for {units}.", units=counted(waiting, "unit"))
        return NO_LOOK if self.cases and not self.taken else self.of_results()

    def described(self) -> dict[str, Any] | None:
        if not self.cases:
            return None
        ended = {GO_ON: "closed" if self.is_closed else "running", OUT_OF_CASES: "complete"}
        rounds = [{name: one[name] for name in ("number", "slots", "comparisons")} for one in self.study["rounds"]]
        return {
            "state": ended.get(self.outcome, "stopped"),
            "provisional": self.outcome == GO_ON,
            "planned": [{"cases": cases, "alpha": level} for cases, level in zip(self.cases, self.levels, strict=True)],
            "looks": self.taken,
            "rounds": rounds,
        }

    def caveats(self) -> Iterator[Caveat]:
        look = say("look {number} of {looks}", number=len(self.taken), looks=len(self.cases))
        if not self.cases:
            if self.is_provisional:
                yield caveat("provisional", STILL_RUNNING)
            return
        if self.outcome in REASONS:
            early = say("The size of a lead tends to be overstated when it stops a study.")
            stopped = say(
                "The study stopped at {look}, as {reason}. The intervals allow for the looks.",
                look=look,
                reason=REASONS[self.outcome],
            )
            yield caveat("stopped", paragraph([stopped, early if len(self.taken) < len(self.cases) else ""]))
        elif self.outcome == OUT_OF_CASES:
            yield caveat(
                "stopped",
                say("The study used all its cases, and is undecided. The intervals allow for its looks."),
            )
        elif self.is_closed and self.taken:
            yield caveat(
                "provisional",
                say(
                    "The study was closed between looks. These are the results of {look}, which did not stop it.",
                    look=look,
                ),
            )
        elif self.is_closed:
            yield caveat(
                "provisional", say("The study was closed before its first look, so these numbers decide nothing.")
            )
        else:
            cases = counted(self.cases[len(self.taken)], "case")
            yield caveat(
                "provisional",
                say(
                    "These numbers are provisional. Only a declared look can decide, and the next comes after {cases}.",
                    cases=cases,
                ),
            )
