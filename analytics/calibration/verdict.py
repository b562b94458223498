"""Whether a judge may stand in for people, and if that is open, how many labels would settle it."""

import math
from collections.abc import Mapping
from typing import Any

from scipy import special

from analytics.document.low_agreement import as_figure
from analytics.stats import confidence
from analytics.stats.means import FEW_CASES
from tenancy.wording import counted

CALIBRATED, NOT_CALIBRATED, UNDECIDED = "calibrated", "not_calibrated", "undecided"
POWER = 0.8
MOST = 0.9  # Of its units. A judge that labels fewer may have kept to the easy ones.
MOST_LABELS = 1_000_000


def verdict_on(kappa: Mapping[str, Any], bar: float, counts: Mapping[str, int], voided: str) -> dict[str, Any]:
    found: dict[str, Any] = {"verdict": UNDECIDED, "labels_to_settle": None}
    if voided:
        return found | {"why": f"No verdict holds. {voided}"}
    if not counts["labelled"]:
        return found | {"why": "It has given no label yet."}
    if not counts["shared_units"]:
        lack = "People have answered none of its units. If they should have, its cases or systems have other names."
        return found | {"why": lack}
    if kappa["value"] is None:
        return found | {"why": f"Its kappa with people is undefined. {kappa['undefined']}"}
    figure = f"Its kappa with people is {as_figure(kappa['value'], bar)}"
    if counts["labelled"] < MOST * counts["units"]:
        figure = f"It labelled only {counts['labelled'] / counts['units']:.0%} of its units. On those, i{figure[1:]}"
    judgments, cases = counts["human_judgments"], counts["independent_cases"]
    if cases < FEW_CASES or kappa["low"] is None:
        fewest = max(math.ceil(judgments * (FEW_CASES / max(cases, 1) - 1)), 1)
        why = f"{figure}, on {counted(cases, 'independent case')}. A verdict takes at least {FEW_CASES}."
        return found | {"labels_to_settle": fewest, "why": why}
    if kappa["low"] > bar:
        return found | {"verdict": CALIBRATED, "why": f"{figure}, clearly above the bar of {bar:g}."}
    if kappa["high"] < bar:
        return found | {"verdict": NOT_CALIBRATED, "why": f"{figure}, clearly below the bar of {bar:g}."}
    more = _labels_to_settle(kappa, bar, judgments)
    outlook = (
        f"If it stays so, about {counted(more, 'more human judgment')}, on new cases, would settle it."
        if more
        else "It is so near the bar that no likely number of labels would settle it."
    )
    return found | {"labels_to_settle": more, "why": f"{figure}, and could lie either side of {bar:g}. {outlook}"}


def _labels_to_settle(kappa: Mapping[str, Any], bar: float, judgments: int) -> int | None:
    """The interval narrows with the root of the labels, and must clear the bar four times in five."""

    def stretched(value: float) -> float:
        return math.atanh(max(-0.999, min(value, 0.999)))

    value = stretched(kappa["value"])
    reach, gap = abs(stretched(kappa["low" if kappa["value"] > bar else "high"]) - value), abs(stretched(bar) - value)
    more = judgments * ((reach / max(gap, 1e-9) * (1 + special.ndtri(POWER) / confidence.z())) ** 2 - 1)
    return max(1, int(float(f"{more:.2g}"))) if more <= MOST_LABELS else None
