"""Why raters disagree, as far as the numbers can say."""

from collections.abc import Iterator
from operator import itemgetter
from typing import Any

import numpy as np

from analytics.results.criterion.agreement import Answers
from analytics.results.criterion.caveats import Caveat, caveat
from analytics.stats import confidence
from analytics.stats.agreement import confusion
from analytics.stats.estimate import t_quantile
from analytics.stats.labels import MOST_CATEGORIES
from juryroom.core.wording import listed, paragraph, say


def as_figure(alpha: float, bar: float) -> str:
    """Never rounded up to the bar that it misses."""
    return f"{min(alpha, bar - 0.01) if alpha < bar else alpha:z.2f}"


def is_low(agreement: dict[str, Any]) -> bool:
    return agreement["alpha"]["value"] is not None and agreement["alpha"]["value"] < agreement["bar"]


def lone_raters(agreement: dict[str, Any]) -> tuple[float, list[dict[str, Any]]]:
    """The typical rater's agreement with the others, and those who clearly fall below it, the lowest first."""
    if len(raters := agreement["by_rater"]) < 3:
        return 0, []
    typical = float(np.median([rater["value"] for rater in raters]))
    apart = [rater for rater in raters if rater["value"] + _margin(rater, "high", len(raters)) < typical - 0.05]
    return typical, sorted(apart, key=itemgetter("value"))


def agreement_caveats(agreement: dict[str, Any], *, compares_systems: bool) -> Iterator[Caveat]:
    alpha, bar = agreement["alpha"], agreement["bar"]
    if is_low(agreement):
        short = say(
            "Agreement beyond chance falls short: alpha is {figure}, and the bar is {bar:g}.",
            figure=as_figure(alpha["value"], bar),
            bar=bar,
        )
        consequence = (
            say("The intervals allow for that noise, but no single answer should be taken as the truth.")
            if compares_systems
            else say("No single answer should be taken as the truth.")
        )
        yield caveat("low_agreement", paragraph([short, consequence, agreement["explanation"][0]]))
    elif not alpha["n"] and alpha["counts"]["units"]:
        yield caveat("no_overlap", say("No unit has answers from two named raters, so their agreement is unknown."))


def explanation(answers: Answers, results: dict[str, Any]) -> list[str]:
    """The likeliest causes first. Empty unless agreement is low."""
    agreement = results["agreement"]
    if not is_low(agreement):
        return []
    found = [
        *_one_label_dominates(agreement),
        *_sides(results),
        *_lone_raters(agreement),
        *_groups(agreement),
        *_severity(results),
        *_kind_of_disagreement(answers),
    ]
    disputed = agreement["disputed"]
    return [
        *found,
        say(
            "Raters split on {any_disagreement:,} of the {of:,} units that they share. Reading the most disputed "
            "shows whether the instructions are unclear, or the question has more than one right answer.",
            any_disagreement=disputed["any_disagreement"],
            of=disputed["of"],
        ),
    ]


def _one_label_dominates(agreement: dict[str, Any]) -> Iterator[str]:
    top, raw = max(agreement["prevalence"], key=lambda label: label["count"]), agreement["raw"]["value"]
    if top["value"] >= 0.8 and raw >= agreement["bar"]:
        yield (
            say(
                "One label, “{label}”, makes up {value:.0%} of the answers. Raters agree {raw:.0%} of the time, but "
                "would by chance too, so alpha turns on the few other answers. Add cases where those apply.",
                label=top["label"],
                value=top["value"],
                raw=raw,
            )
        )


def _sides(results: dict[str, Any]) -> Iterator[str]:
    first = results.get("position", {}).get("first_position_rate")
    if first and first["low"] is not None and (first["low"] > 0.55 or first["high"] < 0.45):
        yield say(
            "The first output won {value:.0%} of the votes that picked a side, so position may sway raters.",
            value=first["value"],
        )


def _lone_raters(agreement: dict[str, Any]) -> Iterator[str]:
    typical, apart = lone_raters(agreement)
    if apart:
        names = [f"“{rater['rater']}” ({rater['value']:.0%})" for rater in apart[:3]]
        names += [say("{count:,} more", count=len(apart) - 3)] * (len(apart) > 3)
        yield (
            say(
                "The typical rater agrees with the others {typical:.0%} of the time, and some much less: {names}. "
                "Check how they read the instructions. Differing is not in itself a mistake.",
                typical=typical,
                names=listed(names),
            )
        )


def _groups(agreement: dict[str, Any]) -> Iterator[str]:
    raw = {tuple(entry["groups"]): entry["raw"] for entry in agreement["by_group"] if entry["raw"]["high"] is not None}
    for (a, b), between in raw.items():
        within = [raw[group, group]["value"] for group in (a, b) if (group, group) in raw]
        if a != b and within and between["high"] < min(within):
            yield (
                say(
                    "The groups {a} and {b} agree with each other {value:.0%} of the time, less than within a group "
                    "({within:.0%} or more). They may apply different standards.",
                    a=a,
                    b=b,
                    value=between["value"],
                    within=min(within),
                )
            )
            return


def _severity(results: dict[str, Any]) -> Iterator[str]:
    raters = results.get("severity", [])
    strict = [rater for rater in raters if rater["value"] > _margin(rater, "low", len(raters))]
    lenient = [rater for rater in raters if -rater["value"] > _margin(rater, "high", len(raters))]
    if strict and lenient:
        low, high = max(strict, key=itemgetter("value")), min(lenient, key=itemgetter("value"))
        yield (
            say(
                "Raters use the scale differently: on average “{rater}” scores {value:,.2f} below the others, and "
                "“{other_rater}” {other_value:,.2f} above them. An example for each level would help.",
                rater=low["rater"],
                value=low["value"],
                other_rater=high["rater"],
                other_value=-high["value"],
            )
        )


def _margin(estimate: dict[str, Any], end: str, raters: int) -> float:
    """Widened by Bonferroni's correction, or among many raters some would be named by chance."""
    if estimate[end] is None:
        return np.inf
    return (
        abs(estimate[end] - estimate["value"])
        * t_quantile(confidence.alpha() / raters, estimate["n"] - 1)
        / confidence.z()
    )


def _kind_of_disagreement(answers: Answers) -> Iterator[str]:
    labels, scale = answers.labels, answers.scale
    if not 2 < labels.categories <= MOST_CATEGORIES:
        return
    clashes = np.triu(confusion(labels), k=1)
    if labels.mirror is not None:
        opposed = clashes[0, 1] / clashes.sum()
        yield (
            say(
                "Where raters disagree, they mostly pick opposite outputs. That happens when outputs are close in "
                "quality, or when raters value different things."
            )
            if opposed >= 0.5
            else say(
                "Only {opposed:.0%} of disagreements are opposite picks. In the rest, a rater called a tie or both "
                "bad, so raters differ on how large a difference must be to count.",
                opposed=opposed,
            )
        )
    elif scale.level != "nominal":
        if (near := np.trace(clashes, offset=1) / clashes.sum()) >= 0.5:
            yield say(
                "{near:.0%} of disagreements are by one level only, so the lines between the levels may be unclear.",
                near=near,
            )
    else:
        a, b = np.unravel_index(clashes.argmax(), clashes.shape)
        share = clashes[a, b] / clashes.sum()
        yield say(
            "“{label}” and “{other_label}” are mixed up most: {share:.0%} of all disagreements.",
            label=scale.labels[a],
            other_label=scale.labels[b],
            share=share,
        )
