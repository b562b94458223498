"""Whether a judge may stand in for people, and if that is open, how many labels would settle it."""

import math

from scipy import special

from analytics.results.criterion.low_agreement import format_alpha
from analytics.results.types.base import Estimate, Text
from analytics.results.types.calibration import JudgeCounts, JudgeVerdict
from analytics.stats import confidence
from analytics.stats.means import FEW_CASES
from juryroom.core.messages import Message, plural

POWER = 0.8
MOST = 0.9  # Of its units. A judge that labels fewer may have kept to the easy ones.
MOST_LABELS = 1_000_000


def verdict_on(kappa: Estimate, bar: float, counts: JudgeCounts, voided: Text | None) -> JudgeVerdict:
    """Calls a judge calibrated if its kappa's whole interval is above the bar, and not if it is all below."""
    if voided:
        return _undecided(Message("No verdict holds. {voided}", voided=voided))
    if not counts.labelled:
        return _undecided(Message("It has given no label yet."))
    if not counts.shared_units:
        why = Message(
            "People have answered none of its items. If they should have, its cases or systems have other names."
        )
        return _undecided(why)
    if kappa.value is None:
        return _undecided(Message("Its kappa with people is undefined. {reason}", reason=kappa.undefined))
    figure = _kappa_in_words(format_alpha(kappa.value, bar), counts)
    judgments, cases = counts.human_judgments, counts.independent_cases
    if cases < FEW_CASES or kappa.low is None or kappa.high is None:
        why = Message(
            "{figure}, on {cases}. A verdict takes at least {few_cases}.",
            figure=figure,
            cases=plural("{count} independent case", "{count} independent cases", cases),
            few_cases=FEW_CASES,
        )
        return _undecided(why, max(math.ceil(judgments * (FEW_CASES / max(cases, 1) - 1)), 1))
    if kappa.low > bar:
        why = Message("{figure}, clearly above the bar of {bar:g}.", figure=figure, bar=bar)
        return JudgeVerdict(verdict="calibrated", labels_to_settle=None, why=why)
    if kappa.high < bar:
        why = Message("{figure}, clearly below the bar of {bar:g}.", figure=figure, bar=bar)
        return JudgeVerdict(verdict="not_calibrated", labels_to_settle=None, why=why)
    more = _labels_to_settle(kappa.value, kappa.low if kappa.value > bar else kappa.high, bar, judgments)
    if more:
        needed = plural("{count} more human judgment", "{count} more human judgments", more)
        outlook = Message("If it stays so, about {judgments}, on new cases, would settle it.", judgments=needed)
    else:
        outlook = Message("It is so near the bar that no likely number of labels would settle it.")
    why = Message("{figure}, and could lie either side of {bar:g}. {outlook}", figure=figure, bar=bar, outlook=outlook)
    return _undecided(why, more)


def _undecided(why: Message, labels_to_settle: int | None = None) -> JudgeVerdict:
    return JudgeVerdict(verdict="undecided", labels_to_settle=labels_to_settle, why=why)


def _kappa_in_words(kappa: str, counts: JudgeCounts) -> Message:
    if counts.labelled >= MOST * counts.units:
        return Message("Its kappa with people is {value}", value=kappa)
    return Message(
        "It labelled only {share:.0%} of its items. On those, its kappa with people is {value}",
        share=counts.labelled / counts.units,
        value=kappa,
    )


def _labels_to_settle(kappa: float, end_past_the_bar: float, bar: float, judgments: int) -> int | None:
    """Estimates how many more judgments would clear the bar four times in five. An interval narrows with their root."""

    def stretched(value: float) -> float:
        return math.atanh(max(-0.999, min(value, 0.999)))

    reach, gap = abs(stretched(end_past_the_bar) - stretched(kappa)), abs(stretched(bar) - stretched(kappa))
    more = judgments * ((reach / max(gap, 1e-9) * (1 + special.ndtri(POWER) / confidence.z())) ** 2 - 1)
    return max(1, int(float(f"{more:.2g}"))) if more <= MOST_LABELS else None
