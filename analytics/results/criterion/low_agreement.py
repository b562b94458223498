"""Explains why raters disagree, as far as the numbers can say."""

from collections.abc import Iterator, Sequence

import numpy as np

from analytics.results.criterion.agreement import Answers
from analytics.results.types.agreement import Agreement, AgreementMeasures, GroupAgreement, RaterEstimate
from analytics.results.types.base import Caveat
from analytics.results.types.votes import Position
from analytics.stats import confidence
from analytics.stats.agreement import confusion
from analytics.stats.estimate import t_quantile
from analytics.stats.labels import MOST_CATEGORIES
from juryroom.core.messages import Message, Text, listed, paragraph


def format_alpha(alpha: float, bar: float) -> str:
    """Formats alpha, and never rounds it up to a bar that it misses."""
    return f"{min(alpha, bar - 0.01) if alpha < bar else alpha:z.2f}"


def find_lone_raters(raters: Sequence[RaterEstimate]) -> tuple[float, list[RaterEstimate]]:
    """Returns the typical rater's agreement with the others, and those who clearly fall below it, the lowest first."""
    if len(raters) < 3:
        return 0, []
    typical = float(np.median([rater.value for rater in raters]))
    apart = [rater for rater in raters if rater.value + _margin(rater, rater.high, len(raters)) < typical - 0.05]
    return typical, sorted(apart, key=lambda rater: rater.value)


def agreement_caveats(agreement: Agreement, *, compares_systems: bool) -> Iterator[Caveat]:
    """Points out that agreement is below the bar, or that it cannot be measured."""
    alpha, bar = agreement.alpha, agreement.bar
    if alpha.value is not None and agreement.is_low:
        shortfall = Message(
            "Agreement beyond chance falls short: alpha is {figure}, and the bar is {bar:g}.",
            figure=format_alpha(alpha.value, bar),
            bar=bar,
        )
        if compares_systems:
            advice = Message("The intervals allow for that noise, but no single answer should be taken as the truth.")
        else:
            advice = Message("No single answer should be taken as the truth.")
        yield Caveat(code="low_agreement", message=paragraph([shortfall, advice, agreement.explanation[0]]))
    elif not alpha.n and alpha.counts.units:
        message = Message("No item has answers from two named raters, so their agreement is unknown.")
        yield Caveat(code="no_overlap", message=message)


def explain_disagreement(
    answers: Answers, agreement: AgreementMeasures, position: Position | None, severity: list[RaterEstimate]
) -> list[Text]:
    """Returns the causes of low agreement, the likeliest first. It is empty if agreement is not low."""
    if not agreement.is_low:
        return []
    causes = [
        _one_label_dominates(agreement),
        _position_sways(position) if position else None,
        _some_raters_differ(agreement.by_rater),
        _groups_differ(agreement.by_group),
        _severity_differs(severity),
        _kind_of_disagreement(answers),
        Message(
            "Raters split on {any_disagreement:,} of the {of:,} items that they share. Reading the most disputed "
            "shows whether the instructions are unclear, or the question has more than one right answer.",
            any_disagreement=agreement.disputed.any_disagreement,
            of=agreement.disputed.of,
        ),
    ]
    return [cause for cause in causes if cause]


def _one_label_dominates(agreement: AgreementMeasures) -> Message | None:
    top, raw = agreement.dominant_label, agreement.raw.value
    if top is None or raw is None or raw < agreement.bar:
        return None
    return Message(
        "One label, “{label}”, makes up {value:.0%} of the answers. Raters agree {raw:.0%} of the time, but would by "
        "chance too, so alpha turns on the few other answers. Add cases where those apply.",
        label=top.label,
        value=top.value,
        raw=raw,
    )


def _position_sways(position: Position) -> Message | None:
    rate = position.first_position_rate
    if rate.low is None or rate.high is None or (rate.low <= 0.55 and rate.high >= 0.45):
        return None
    return Message(
        "The first output won {value:.0%} of the votes that picked a side, so position may sway raters.",
        value=rate.value,
    )


def _some_raters_differ(raters: list[RaterEstimate]) -> Message | None:
    typical, apart = find_lone_raters(raters)
    if not apart:
        return None
    names: list[Text] = [f"“{rater.rater}” ({rater.value:.0%})" for rater in apart[:3]]
    if len(apart) > 3:
        names.append(Message("{count:,} more", count=len(apart) - 3))
    return Message(
        "The typical rater agrees with the others {typical:.0%} of the time, and some much less: {names}. Check how "
        "they read the instructions. Differing is not in itself a mistake.",
        typical=typical,
        names=listed(names),
    )


def _groups_differ(entries: list[GroupAgreement]) -> Message | None:
    raw = {tuple(entry.groups): entry.raw for entry in entries if entry.raw.high is not None}
    for (a, b), between in raw.items():
        within = [raw[group, group].value or 0 for group in (a, b) if (group, group) in raw]
        if a != b and within and between.high is not None and between.high < min(within):
            return Message(
                "The groups {a} and {b} agree with each other {value:.0%} of the time, less than within a group "
                "({within:.0%} or more). They may apply different standards.",
                a=a,
                b=b,
                value=between.value,
                within=min(within),
            )
    return None


def _severity_differs(raters: list[RaterEstimate]) -> Message | None:
    strict = [rater for rater in raters if rater.value > _margin(rater, rater.low, len(raters))]
    lenient = [rater for rater in raters if -rater.value > _margin(rater, rater.high, len(raters))]
    if not (strict and lenient):
        return None
    strictest, mildest = max(strict, key=lambda rater: rater.value), min(lenient, key=lambda rater: rater.value)
    return Message(
        "Raters use the scale differently: on average “{rater}” scores {value:,.2f} below the others, and "
        "“{other_rater}” {other_value:,.2f} above them. An example for each level would help.",
        rater=strictest.rater,
        value=strictest.value,
        other_rater=mildest.rater,
        other_value=-mildest.value,
    )


def _margin(rater: RaterEstimate, end: float | None, raters: int) -> float:
    """Returns the distance to one end of an interval, widened so that chance names none of the many `raters`."""
    if end is None:
        return np.inf
    return abs(end - rater.value) * t_quantile(confidence.alpha() / raters, rater.n - 1) / confidence.z()


def _kind_of_disagreement(answers: Answers) -> Message | None:
    """Says which labels the raters mostly split between."""
    labels, scale = answers.labels, answers.scale
    if not 2 < labels.categories <= MOST_CATEGORIES:
        return None
    clashes = np.triu(confusion(labels), k=1)
    if labels.mirror is not None:
        opposed = clashes[0, 1] / clashes.sum()
        if opposed >= 0.5:
            return Message(
                "Where raters disagree, they mostly pick opposite outputs. That happens when outputs are close in "
                "quality, or when raters value different things."
            )
        return Message(
            "Only {opposed:.0%} of disagreements are opposite picks. In the rest, a rater called a tie or both bad, so "
            "raters differ on how large a difference must be to count.",
            opposed=opposed,
        )
    if scale.level == "nominal":
        a, b = np.unravel_index(clashes.argmax(), clashes.shape)
        return Message(
            "“{label}” and “{other_label}” are mixed up most: {share:.0%} of all disagreements.",
            label=scale.labels[a],
            other_label=scale.labels[b],
            share=clashes[a, b] / clashes.sum(),
        )
    near = np.trace(clashes, offset=1) / clashes.sum()
    if near >= 0.5:
        return Message(
            "{near:.0%} of disagreements are by one level only, so the lines between the levels may be unclear.",
            near=near,
        )
    return None
