"""The finding on a question that compares no systems."""

from collections import defaultdict

from analytics.results.answer.finding import Finding, Kind
from analytics.results.answer.two_systems import TOO_FEW_ANSWERS, UNSETTLED
from analytics.results.answer.units import SHARES, Units
from analytics.results.criterion.low_agreement import format_alpha
from analytics.results.types.agreement import Agreement
from analytics.results.types.base import Estimate
from analytics.results.types.comparison import LabelShare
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
    if finding := _on_the_widest_gap(results, level):
        return finding
    commonest = max(results.agreement.prevalence, key=lambda share: share.count)
    sentence = Message(
        "The most common answer is “{label}”, at {share:.0%}.", label=commonest.label, share=commonest.value or 0
    )
    return _estimated(Kind.UNRANKED, sentence, commonest, SHARES, level)


def _on_the_widest_gap(results: LabelResults, level: str) -> Finding | None:
    """Gives the label whose share differs most between two systems, unless every such gap is small."""
    by_label: dict[str, list[tuple[str, LabelShare]]] = defaultdict(list)
    for entry in results.systems:
        for share in entry.distribution or ():
            if share.value is not None:
                by_label[share.label].append((entry.system, share))
    widest, ends = SHARES.small, None
    for shares in by_label.values():
        shares.sort(key=lambda row: row[1].value or 0)
        if (gap := (shares[-1][1].value or 0) - (shares[0][1].value or 0)) > widest + 1e-9:
            widest, ends = gap, (shares[-1], shares[0])
    if ends is None:
        return None
    (first, most), (second, least) = ends
    high, low = SHARES.amounts(most.value or 0, least.value or 0)
    sentence = Message(
        "The widest gap is on “{label}”: {high} for {first}, and {low} for {second}.",
        label=most.label,
        high=high,
        first=first,
        low=low,
        second=second,
    )
    if most.low is None or most.high is None or least.low is None or least.high is None:
        interval = Message("There are too few cases or raters for an interval.")
        return Finding(Kind.UNRANKED, sentence, TOO_FEW_ANSWERS, interval)
    first_low, first_high = SHARES.amounts(most.low, most.high)
    second_low, second_high = SHARES.amounts(least.low, least.high)
    interval = Message(
        "With {level} confidence, these are {first_low} to {first_high}, and {second_low} to {second_high}.",
        level=level,
        first_low=first_low,
        first_high=first_high,
        second_low=second_low,
        second_high=second_high,
    )
    return Finding(Kind.UNRANKED, sentence, ESTIMATE, interval)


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
