"""Whether a judge may stand in for people, and if that is open, how many labels would settle it."""

import math
from collections.abc import Mapping
from typing import Any

from scipy import special

from analytics.results.criterion.low_agreement import as_figure
from analytics.results.criterion.sentences import as_sentence
from analytics.stats import confidence
from analytics.stats.means import FEW_CASES
from juryroom.core.wording import counted, say

CALIBRATED, NOT_CALIBRATED, UNDECIDED = "calibrated", "not_calibrated", "undecided"
POWER = 0.8
MOST = 0.9  # Of its units. A judge that labels fewer may have kept to the easy ones.
MOST_LABELS = 1_000_000


def verdict_on(kappa: Mapping[str, Any], bar: float, counts: Mapping[str, int], voided: str) -> dict[str, Any]:
    found: dict[str, Any] = {"verdict": UNDECIDED, "labels_to_settle": None}
    if voided:
        return found | {"why": say("No verdict holds. {voided}", voided=voided)}
    if not counts["labelled"]:
        return found | {"why": say("It has given no label yet.")}
    if not counts["shared_units"]:
        lack = say(
            "People have answered none of its units. If they should have, its cases or systems have other names."
        )
        return found | {"why": lack}
    if kappa["value"] is None:
        return found | {
            "why": say("Its kappa with people is undefined. {reason}", reason=as_sentence(kappa["undefined"]))
        }
    value = as_figure(kappa["value"], bar)
    figure = say("Its kappa with people is {value}", value=value)
    if counts["labelled"] < MOST * counts["units"]:
        figure = say(
            "It labelled only {share:.0%} of its units. On those, its kappa with people is {value}",
            share=counts["labelled"] / counts["units"],
            value=value,
        )
    judgments, cases = counts["human_judgments"], counts["independent_cases"]
    if cases < FEW_CASES or kappa["low"] is None:
        fewest = max(math.ceil(judgments * (FEW_CASES / max(cases, 1) - 1)), 1)
        why = say(
            "{figure}, on {cases}. A verdict takes at least {few_cases}.",
            figure=figure,
            cases=counted(cases, "independent case"),
            few_cases=FEW_CASES,
        )
        return found | {"labels_to_settle": fewest, "why": why}
    if kappa["low"] > bar:
        return found | {
            "verdict": CALIBRATED,
            "why": say("{figure}, clearly above the bar of {bar:g}.", figure=figure, bar=bar),
        }
    if kappa["high"] < bar:
        return found | {
            "verdict": NOT_CALIBRATED,
            "why": say("{figure}, clearly below the bar of {bar:g}.", figure=figure, bar=bar),
        }
    more = _labels_to_settle(kappa, bar, judgments)
    outlook = (
        say(
            "If it stays so, about {judgments}, on new cases, would settle it.",
            judgments=counted(more, "more human judgment"),
        )
        if more
        else say("It is so near the bar that no likely number of labels would settle it.")
    )
    return found | {
        "labels_to_settle": more,
        "why": say(
            "{figure}, and could lie either side of {bar:g}. {outlook}", figure=figure, bar=bar, outlook=outlook
        ),
    }


def _labels_to_settle(kappa: Mapping[str, Any], bar: float, judgments: int) -> int | None:
    """The interval narrows with the root of the labels, and must clear the bar four times in five."""

    def stretched(value: float) -> float:
        return math.atanh(max(-0.999, min(value, 0.999)))

    value = stretched(kappa["value"])
    reach, gap = abs(stretched(kappa["low" if kappa["value"] > bar else "high"]) - value), abs(stretched(bar) - value)
    more = judgments * ((reach / max(gap, 1e-9) * (1 + special.ndtri(POWER) / confidence.z())) ** 2 - 1)
    return max(1, int(float(f"{more:.2g}"))) if more <= MOST_LABELS else None
