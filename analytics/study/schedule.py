"""Where a study stands among its looks: which judgments its results rest on, at which level, and what the gate says."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from analytics.document.caveats import Caveat, caveat
from analytics.stats.spending import curtailed, levels_at
from analytics.study.looks import GO_ON, GUARDRAIL, NO_DIFFERENCE, OUT_OF_CASES, WINNER
from studies.formats.dossier import Dossier
from tenancy.wording import counted, paragraph, say

NO_LOOK = say("The study was closed before its first look.")
REASONS = {
    WINNER: say("the result was clear"),
    NO_DIFFERENCE: say("no difference that matters was left"),
    GUARDRAIL: say("the candidate had failed a guardrail"),
}


@dataclass(frozen=True)
class Footing:
    spent: float = 1  # Of the chance of a false finding, the share that this analysis may use.
    last_unit: int | None = None  # If later ones do not count.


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

    def of_results(self) -> Footing:
        """Once it has ended, those of its last look. Until then, all there is, at the next look's level."""
        if not self.cases:
            return Footing()
        if self.taken and (self.is_closed or self.outcome != GO_ON):
            return self.at_look(len(self.taken))
        return Footing(self.levels[len(self.taken)] / self.alpha)

    def of_the_gate(self) -> Footing | str:
        """Or else why it cannot decide."""
        study, owed = self.study, self.study["judgments_owed"] - self.study["referred_owed"]
        if not study["opened_at"]:
            return say("The study has not been opened.")
        if not (self.is_closed or (self.outcome != GO_ON if self.cases else not owed)):
            standing = (
                say(
                    "It has taken {count} of up to {looks}.",
                    count=len(self.taken),
                    looks=counted(len(self.cases), "look"),
                )
                if self.cases
                else say("It is owed {judgments}.", judgments=counted(owed, "more judgment"))
            )
            return paragraph([say("The study is still running."), standing])
        if waiting := study["units_to_adjudicate"]:
            return say("The protocol's adjudication is still to come for {units}.", units=counted(waiting, "unit"))
        if self.cases:
            return self.of_results() if self.taken else NO_LOOK
        if not owed or (self.frozen.analysis.sealed and not study["unsealed"]):
            return Footing()
        return Footing(curtailed(max(0, 1 - owed / self.dossier.plan.slots), self.alpha) / self.alpha)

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
