"""What a plan takes for granted about the answers, and where each figure came from. No Django."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from analytics.stats.power import Variances
from tenancy.refusals import Refusal
from tenancy.wording import counted, say

PAIRWISE, SCALE, PASS_RATE = "pairwise", "scale", "pass_rate"
# Those of the simulated studies in docs/statistics.md.
USUAL = {"ties": 0.15, "sd": 1.0, "pass_rate": 0.7, "case_share": 0.2, "rater_share": 0.02, "shared_share": 0.2}
NEEDED = {
    PAIRWISE: ("ties", "case_share", "rater_share"),
    SCALE: ("sd", "case_share", "rater_share", "shared_share"),
    PASS_RATE: ("pass_rate", "case_share", "rater_share", "shared_share"),
}
MEANINGS = {
    "ties": say("{value} of the votes are ties ({source})"),
    "sd": say("{value} is the standard deviation of one system's scores ({source})"),
    "pass_rate": say("{value} of the baseline's outputs pass ({source})"),
    "case_share": say("{value} of the variance is a case favouring one system ({source})"),
    "rater_share": say("{value} of the variance is a rater favouring one system ({source})"),
    "shared_share": say("{value} of the variance is a case being hard for all, which cancels ({source})"),
}
FEWEST_CASES, FEWEST_RATERS = 8, 10
LEAST_NOISE, MORE_THAN_ALL = 0.05, 1.2


@dataclass(frozen=True)
class Assumption:
    name: str
    value: float
    source: str

    @property
    def text(self) -> str:
        return say(
            MEANINGS[self.name], value=f"{self.value:{'.3g' if self.name == 'sd' else '.1%'}}", source=self.source
        )


def form_of(results: Mapping[str, Any]) -> str:
    if "ranking" in results:
        return PAIRWISE
    return SCALE if (results["likeness"] or {}).get("pass_rate") is None else PASS_RATE


def assumptions_for(
    form: str, given: Mapping[str, float | None], results: Mapping[str, Any] | None = None, origin: str = ""
) -> list[Assumption]:
    """What is given comes first, then what one criterion's `results` can show, and then what is usual."""
    seen = results["likeness"] if results and results["likeness"] and results["counts"]["cases"] >= FEWEST_CASES else {}
    if sum(seen.get(part) or 0 for part in ("case", "rater")) > MORE_THAN_ALL:
        # Answers that hardly vary cannot be split into shares.
        seen = {name: value for name, value in seen.items() if name not in ("case", "rater", "shared")}
    found = []
    for name in NEEDED[form]:
        value, usual = seen.get(name.removesuffix("_share")), USUAL[name]
        if (own := given.get(name)) is not None:
            found.append(Assumption(name, own, say("given")))
        elif value is None or (name in ("sd", "pass_rate") and not seen["sd"]):
            source = say("assumed, as {origin} cannot show it", origin=origin) if results else say("assumed")
            found.append(Assumption(name, usual, source))
        elif (
            name == "rater_share"
            and results
            and (raters := results["counts"]["raters"]) < FEWEST_RATERS
            and value < usual
        ):
            source = say("assumed, as {raters} cannot rule it out", raters=counted(raters, "rater"))
            found.append(Assumption(name, usual, source))
        else:
            found.append(Assumption(name, value, say("from {origin}", origin=origin)))
    if sum(one.value for one in found if one.name.endswith("_share") and one.source == "given") >= 1:
        raise Refusal(say("The shares of the variance must add up to less than 1."))
    return found


def variances_of(form: str, assumed: Mapping[str, float], difference: float) -> Variances:
    """In the terms of a guardrail's margin: for votes, the share of wins less that of losses."""
    if form == PAIRWISE:
        total = max(1 - assumed["ties"] - difference**2, 0.01)
    elif form == PASS_RATE:
        rates = (assumed["pass_rate"], min(assumed["pass_rate"] + difference, 1))
        total = max(sum(rate * (1 - rate) for rate in rates), 0.01)
    else:
        total = 2 * assumed["sd"] ** 2
    case, rater, shared = (assumed.get(name, 0) for name in ("case_share", "rater_share", "shared_share"))
    return Variances(total * case, total * rater, total * max(1 - case - rater - shared, LEAST_NOISE), total * shared)
