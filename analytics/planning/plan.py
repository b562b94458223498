"""A plan: the size that a question needs, or what a given size or budget can find. No Django."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from decimal import Decimal
from typing import Any

from analytics.planning.assumptions import PAIRWISE, PASS_RATE, Assumption
from analytics.planning.sizing import MOST_CASES, PowerModel, Size, least
from juryroom.core.errors import Refusal
from juryroom.core.messages import Message, Text, listed, paragraph, plural
from raters.terms.money import format_money
from studies.design.rounds import cases_by_look

MOST_PER_UNIT = 25
FEWEST_EACH = 20  # Judgments, for a further rater to be worth their exam.
# The share of the tasks that a limit on each rater's load must save to be worth a mention.
WORTH_A_LIMIT = 0.15


def plan_for(
    question: PowerModel,
    assumptions: Sequence[Assumption],
    difference: float | None,
    target: float,
    *,
    cases: int | None = None,
    raters: int | None = None,
    budget: Decimal | None = None,
    judgments: int | None = None,
) -> dict[str, Any]:
    """With no `difference` it works backwards, from the budget, the judgments or the cases."""
    per_unit, advice, reachable = question.protocol.design.judgments_per_unit, list[Text](), True
    on_loads: list[Text] = []
    if raters and raters < per_unit:
        raise Refusal(
            Message("Each unit gets {per_unit} different raters, so it takes at least that many.", per_unit=per_unit)
        )
    affordable = _best_within(question, target, cases, raters, budget, judgments) if budget or judgments else None
    if difference is None:
        size = affordable or _with_enough_raters(question, target, cases, raters)
        if (found := question.detectable(target, size)) is None:
            raise Refusal(
                Message(
                    "With {cases} and {raters}, nothing is sure to show.",
                    cases=plural("{count} case", "{count} cases", size.cases),
                    raters=plural("{count} rater", "{count} raters", size.raters),
                )
            )
        question, difference = (question, found) if question.margin is None else (replace(question, margin=found), 0)
    else:
        if abs(difference) > question.largest_difference or difference + (question.margin or 0) <= 0:
            raise Refusal(_impossible(question))
        if not (cases and raters):
            question = _allowing_for_loads(question, difference, target, on_loads)
        size, reachable = _size_for(question, difference, target, cases, raters, advice)
        if affordable and question.power(difference, affordable) < target:
            reachable = False
            advice.append(_what_it_buys(question, difference, target, affordable))
    return {
        "aim": aim_of(question, difference, target),
        "effect": in_words(question, difference),
        "form": question.form,
        "difference": difference,
        "win_rate": (1 + difference) / 2 if question.form == PAIRWISE else None,
        "margin": question.margin,
        **figures_of(question, difference, size),
        "reachable": reachable,
        "advice": [*advice, *on_loads, *_remarks(question, size)],
        "assumptions": [asdict(one) | {"text": one.text} for one in assumptions],
    }


def figures_of(question: PowerModel, difference: float, size: Size) -> dict[str, Any]:
    effort, pay = question.effort(size), question.protocol.pay
    is_priced = pay and (question.seconds or not (pay.per_hour or pay.hourly_floor))
    sample = question.sample(size)
    return {
        "cases": size.cases,
        "clusters": round(sample.clusters),
        "raters": size.raters,
        "effective_raters": round(sample.effective_raters, 1),
        "max_per_rater": question.protocol.design.max_per_rater,
        "judgments_per_unit": size.per_unit,
        "judgments": question.judgments(size),
        "tasks": effort.tasks,
        "hours": effort.hours if question.seconds else None,
        "cost": str(pay.major_units(effort.amount)) if pay and is_priced else None,
        "currency": pay.currency if pay else None,
        "power": round(question.power(difference, size), 3),
    }


def in_words(question: PowerModel, difference: float) -> Text:
    if question.form == PAIRWISE:
        return Message("a win rate of {rate:.1%}", rate=(1 + difference) / 2)
    return Message("a lead of {points}", points=_points(question, difference))


def aim_of(question: PowerModel, difference: float, target: float) -> Text:
    effect = in_words(question, difference)
    if question.margin is None:
        return Message("To find {effect} with {power:.0%} power", effect=effect, power=target)
    return Message(
        "To show with {power:.0%} power that the candidate trails by at most {margin}, if {truly}",
        power=target,
        margin=_points(question, question.margin),
        truly=Message("it has {effect}", effect=effect) if difference else Message("the two are equal"),
    )


def what_would_help(question: PowerModel, difference: float, target: float, size: Size) -> Text:
    """For a size that falls short."""
    more_cases = question.cases_for(difference, target, size.raters, size.per_unit)
    more_raters = next(
        (
            n
            for n in question.rater_counts(size.per_unit)
            if question.power(difference, replace(size, raters=n)) >= target
        ),
        None,
    )
    per_unit = range(size.per_unit + 1, min(size.raters, MOST_PER_UNIT) + 1)
    deeper = next((n for n in per_unit if question.power(difference, replace(size, per_unit=n)) >= target), None)
    ways = [plural("{count} case", "{count} cases", more_cases.cases)] if more_cases else []
    ways += [plural("{count} rater", "{count} raters", more_raters)] if more_raters else []
    ways += [Message("{count} judgments for each unit", count=deeper)] if deeper else []
    cannot = "" if deeper else Message("More judgments cannot help with {size}.", size=_cases_and_raters(size))
    if ways:
        return paragraph([cannot, Message("With the rest unchanged, it takes {ways}.", ways=listed(ways, "or"))])
    ceiling = question.power(difference, replace(size, cases=MOST_CASES))
    both = Message("Even endless cases give these raters {power:.0%} power. It takes more of both.", power=ceiling)
    return paragraph([cannot, both])


def _cases_and_raters(size: Size) -> Text:
    return listed(
        [plural("{count} case", "{count} cases", size.cases), plural("{count} rater", "{count} raters", size.raters)]
    )


def _points(question: PowerModel, amount: float) -> Text:
    if question.form in (PAIRWISE, PASS_RATE):
        return Message("{amount:.3g} percentage points", amount=100 * amount)
    return Message("{amount:.3g} points", amount=amount)


def _impossible(question: PowerModel) -> Text:
    fewest, most = -(question.margin or 0), question.largest_difference
    if question.form == PAIRWISE:
        return Message(
            "Give a win rate above {fewest:g} and, with so many ties, at most {most:g}. A tie counts half.",
            fewest=(1 + fewest) / 2,
            most=(1 + most) / 2,
        )
    return Message("Give a difference above {fewest:zg} and at most {most:g}.", fewest=fewest, most=most)


def _allowing_for_loads(question: PowerModel, difference: float, target: float, advice: list[Text]) -> PowerModel:
    """Returns the question to plan for: as it is or, if a few raters would do nearly all, with a limit on each."""
    design = question.protocol.design
    if design.max_per_rater or not question.assumed["load_skew"]:
        return question
    limited = question.with_even_loads(difference, target, design.judgments_per_unit)
    size = limited and limited.smallest(difference, target, design.judgments_per_unit)
    if not (limited and size):
        return question
    limit = limited.protocol.design.max_per_rater
    unlimited = question.smallest(difference, target, design.judgments_per_unit)
    if unlimited is None:
        advice.append(
            Message(
                "The busiest raters would do so much of the work that no number of others is enough. This plan holds "
                "only if you set max_per_rater to {limit}.",
                limit=limit,
            )
        )
        return limited
    if limited.burden(size) <= (1 - WORTH_A_LIMIT) * question.burden(unlimited):
        advice.append(
            Message(
                "Even loads cost less: {size} are enough if you set max_per_rater to {limit}.",
                limit=limit,
                size=_cases_and_raters(size),
            )
        )
    return question


def _size_for(
    question: PowerModel, difference: float, target: float, cases: int | None, raters: int | None, advice: list[Text]
) -> tuple[Size, bool]:
    """Where the given cases or raters cannot do it, it is the size that can."""
    per_unit = question.protocol.design.judgments_per_unit
    if cases and raters:
        size = Size(cases, raters, per_unit)
        if not (enough := question.power(difference, size) >= target):
            advice.append(what_would_help(question, difference, target, size))
        return size, enough
    found: Size | None = None
    if raters and not (found := question.cases_for(difference, target, raters, per_unit)):
        ceiling = question.power(difference, Size(MOST_CASES, raters, per_unit))
        advice.append(
            Message(
                "More judgments cannot help: {raters} give at most {power:.0%} power. It takes more raters.",
                raters=plural("{count} rater", "{count} raters", raters),
                power=ceiling,
            )
        )
    elif cases:
        sizes = (
            Size(cases, count, each)
            for each in range(per_unit, MOST_PER_UNIT + 1)
            for count in question.rater_counts(each)
        )
        if not (found := question.cheapest(one for one in sizes if question.power(difference, one) >= target)):
            advice.append(
                Message(
                    "More judgments cannot help with {cases}. It takes more cases.",
                    cases=plural("{count} case", "{count} cases", cases),
                )
            )
    if not (least_one := found or question.smallest(difference, target, per_unit)):
        raise Refusal(
            Message("No study of a likely size finds so small a difference. Give the smallest one that would matter.")
        )
    return least_one, bool(found) or not (cases or raters)


def _with_enough_raters(question: PowerModel, target: float, cases: int | None, raters: int | None) -> Size:
    """Those beyond which further ones gain little."""
    per_unit = question.protocol.design.judgments_per_unit
    if not cases:
        raise Refusal(
            Message(
                "Say what to find (--win-rate, --difference or --margin), or what you have (--budget, "
                "--judgments or --cases)."
            )
        )
    if raters:
        return Size(cases, raters, per_unit)
    sizes = [Size(cases, count, per_unit) for count in question.rater_counts(per_unit)]
    best = question.detectable(target, sizes[-1]) or 0
    return next((one for one in sizes if (question.detectable(target, one) or 2 * best) <= 1.1 * best), sizes[0])


def _best_within(
    question: PowerModel,
    target: float,
    cases: int | None,
    raters: int | None,
    budget: Decimal | None,
    judgments: int | None,
) -> Size:
    pay, per_unit = question.protocol.pay, question.protocol.design.judgments_per_unit
    if budget and not (pay and (question.seconds or not (pay.per_hour or pay.hourly_floor))):
        raise Refusal(
            Message("A budget needs the pay: --per-task, or --per-hour with --seconds. A floor needs --seconds too.")
        )

    if budget and pay and not (pay.per_task or pay.per_hour or pay.hourly_floor):
        raise Refusal(Message("Unpaid work uses no budget. Give the pay, or limit --judgments instead."))

    def is_over(size: Size) -> bool:
        spent = pay.major_units(question.effort(size).amount) if pay else 0
        return bool((budget and spent > budget) or (judgments and question.judgments(size) > judgments))

    def sizes() -> Iterator[Size]:
        for count in [raters] if raters else question.rater_counts(per_unit):
            most = (least(lambda n, count=count: is_over(Size(n, count, per_unit)), 1, MOST_CASES) or MOST_CASES) - 1  # type: ignore[misc]
            size = Size(min(most, cases or most), count, per_unit)
            if size.cases < question.fewest_cases or (
                not raters and question.judgments(size) < FEWEST_EACH * count and count > fewest
            ):
                return
            yield size

    fewest = next(question.rater_counts(per_unit))
    found = min(sizes(), key=lambda size: question.detectable(target, size) or float("inf"), default=None)
    if found is None:
        amount = (
            format_money(budget, pay.currency)
            if budget and pay
            else plural("{count} judgment", "{count} judgments", judgments or 0)
        )
        raise Refusal(
            Message(
                "{amount} would not cover {count} cases, with the raters' training and exams.",
                amount=amount,
                count=question.fewest_cases,
            )
        )
    return found


def _what_it_buys(question: PowerModel, difference: float, target: float, size: Size) -> Text:
    has = Message(
        "That is more than you have. You have enough for {size}, which give {power:.0%} power.",
        size=_cases_and_raters(size),
        power=question.power(difference, size),
    )
    found = question.margin is None and question.detectable(target, size)
    return paragraph([has, Message("They can find {effect}.", effect=in_words(question, found))]) if found else has


def _remarks(question: PowerModel, size: Size) -> Iterator[Text]:
    if question.cluster_size > 1:
        yield Message(
            "The cases count as {clusters:,} independent ones. Further cases must come from new clusters.",
            clusters=round(question.sample(size).clusters),
        )
    if question.systems > 2 and question.margin is None:
        yield Message(
            "This is for one pair among {systems} systems, allowing for the comparison of every pair.",
            systems=question.systems,
        )
    if question.criteria > 1:
        yield Message(
            "This allows for the {count} criteria that are neither primary nor a guardrail, which are tested together.",
            count=question.criteria,
        )
    if (looks := len(cases_by_look(size.cases, question.protocol.looks, adaptive=False))) > 1:
        yield Message("This is the most that it takes. With {looks} looks it can stop sooner.", looks=looks)
