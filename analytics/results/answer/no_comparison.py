"""The finding on a question that compares no systems."""

from analytics.results.answer.finding import Finding, Kind
from analytics.results.answer.two_systems import TOO_FEW_ANSWERS, UNSETTLED
from analytics.results.answer.units import SHARES, Units
from analytics.results.criterion.low_agreement import format_alpha
from analytics.results.types.agreement import Agreement
from analytics.results.types.base import Estimate
from analytics.results.types.criterion import CriterionResults, LabelResults, WrittenResults
from juryroom.core.messages import Message

NOTHING = Finding(Kind.NOTHING, Message("No answer has judged an output yet."))
ESTIMATE = Message("An estimate")


def finding_on_written(results: WrittenResults) -> Finding:
    return Finding(Kind.UNRANKED, results.verdict) if results.counts.answered else NOTHING


def finding_without_comparison(results: CriterionResults, units: Units, level: str) -> Finding:
    if not isinstance(results, LabelResults) or not results.counts.answered:
        return NOTHING
    if not results.systems:
        return _on_agreement(results.agreement, level)
    entry = results.systems[0]
    if entry.mean and entry.mean.value is not None:
        sentence = Message(
            "{system} has a {measure} of {amount}.",
            system=entry.system,
            measure=units.measure or Message("score"),
            amount=units.out_of(units.amounts(entry.mean.value)[0]),
        )
        return _estimated(Kind.ONE_SYSTEM, sentence, entry.mean, units, level)
    if not results.agreement.prevalence:
        return Finding(Kind.UNRANKED, results.verdict)
    commonest = max(results.agreement.prevalence, key=lambda share: share.count)
    sentence = Message(
        "The most common answer is “{label}”, at {share:.0%}.", label=commonest.label, share=commonest.value or 0
    )
    return _estimated(Kind.UNRANKED, sentence, commonest, SHARES, level)


def _estimated(kind: Kind, sentence: Message, estimate: Estimate, units: Units, level: str) -> Finding:
    if estimate.low is None or estimate.high is None:
        return Finding(kind, sentence, TOO_FEW_ANSWERS, Message("There are too few cases or raters for an interval."))
    low, high = units.amounts(estimate.low, estimate.high)
    interval = Message("With {level} confidence, it is between {low} and {high}.", level=level, low=low, high=high)
    return Finding(kind, sentence, ESTIMATE, interval)


def _on_agreement(agreement: Agreement, level: str) -> Finding:
    alpha, bar = agreement.alpha, agreement.bar
    if alpha.value is None or agreement.raw.value is None:
        sentence = Message("How well the raters agree cannot be measured.")
        return Finding(Kind.TOO_FEW_ANSWERS, sentence, UNSETTLED, alpha.undefined or "")
    sentence = Message("Raters gave the same answer {share:.0%} of the time.", share=agreement.raw.value)
    if alpha.low is None or alpha.high is None:
        interval = Message("There are too few cases or raters for an interval.")
        return Finding(Kind.TOO_FEW_ANSWERS, sentence, TOO_FEW_ANSWERS, interval)
    interval = Message(
        "With {level} confidence, agreement beyond chance is {low} to {high}. The bar is {bar:g}.",
        level=level,
        low=format_alpha(alpha.low, bar).replace("-", "−"),
        high=format_alpha(alpha.high, bar).replace("-", "−"),
        bar=bar,
    )
    if alpha.low >= bar:
        return Finding(Kind.RATERS_AGREE, sentence, Message("Clearly enough"), interval)
    if alpha.high < bar:
        return Finding(Kind.RATERS_DISAGREE, sentence, Message("Clearly too little"), interval)
    return Finding(Kind.TOO_FEW_ANSWERS, sentence, TOO_FEW_ANSWERS, interval)
