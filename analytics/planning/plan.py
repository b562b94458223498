"""A plan: the size that a question needs, or what a given size or budget can find. No Django."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import partial

from analytics.planning.assumptions import PAIRWISE, PASS_RATE
from analytics.planning.sizing import MOST_CASES, PowerModel, Size, least
from analytics.planning.types import Assumption, NeededSize, SizeFigures
from juryroom.core.counts import counted
from juryroom.core.errors import Refusal
from juryroom.core.messages import Message, Text, listed, paragraph
from raters.terms.money import format_money
from studies.design.rounds import cases_by_look

MOST_PER_UNIT = 25
FEWEST_EACH = 20  # Judgments, for a further rater to be worth their exam.
# The share of the tasks that a limit on each rater's load must save to be worth a mention.
WORTH_A_LIMIT = 0.15


def plan_for(
    model: PowerModel,
    assumptions: Sequence[Assumption],
    difference: float | None,
    target: float,
    *,
    cases: int | None = None,
    raters: int | None = None,
    budget: Decimal | None = None,
    judgments: int | None = None,
) -> NeededSize:
    """Returns the size that finds a `difference`. With none, it works back from the budget, judgments or cases."""
    per_unit, advice, reachable = model.protocol.design.judgments_per_unit, list[Text](), True
    on_loads: list[Text] = []
    if raters and raters < per_unit:
        raise Refusal(
            Message("Each item gets {per_unit} different raters, so it takes at least that many.", per_unit=per_unit)
        )
    affordable = _best_affordable_size(model, target, cases, raters, budget, judgments) if budget or judgments else None
    if difference is None:
        size = affordable or _size_with_enough_raters(model, target, cases, raters)
        smallest = model.detectable(target, size)
        if smallest is None:
            counts = {"cases": counted(size.cases, "case"), "raters": counted(size.raters, "rater")}
            raise Refusal(Message("With {cases} and {raters}, nothing is sure to show.", **counts))
        model, difference = (model, smallest) if model.margin is None else (replace(model, margin=smallest), 0)
    else:
        if abs(difference) > model.largest_difference or difference + (model.margin or 0) <= 0:
            raise Refusal(_describe_allowed_range(model))
        if not (cases and raters):
            model = _allowing_for_loads(model, difference, target, on_loads)
        size, reachable = _needed_size(model, difference, target, cases, raters, advice)
        if affordable and model.power(difference, affordable) < target:
            reachable = False
            advice.append(_describe_affordable_size(model, difference, target, affordable))
    return NeededSize(
        aim=_describe_aim(model, difference, target),
        effect=describe_effect(model, difference),
        form=model.form,
        difference=difference,
        win_rate=(1 + difference) / 2 if model.form == PAIRWISE else None,
        margin=model.margin,
        **dict(size_figures(model, difference, size)),
        reachable=reachable,
        advice=[*advice, *on_loads, *_remarks_on_design(model, size)],
        assumptions=list(assumptions),
    )


def size_figures(model: PowerModel, difference: float, size: Size) -> SizeFigures:
    """Works out what a study of this size takes in work and money, and its power to find the difference."""
    effort, pay, sample = model.effort(size), model.protocol.pay, model.sample(size)
    return SizeFigures(
        cases=size.cases,
        clusters=round(sample.clusters),
        raters=size.raters,
        effective_raters=round(sample.effective_raters, 1),
        max_per_rater=model.protocol.design.max_per_rater,
        judgments_per_unit=size.per_unit,
        judgments=model.judgments(size),
        tasks=effort.tasks,
        hours=effort.hours if model.seconds else None,
        cost=str(pay.major_units(effort.amount)) if pay and model.can_be_priced else None,
        currency=pay.currency if pay else None,
        power=round(model.power(difference, size), 3),
    )


def describe_effect(model: PowerModel, difference: float) -> Text:
    if model.form == PAIRWISE:
        return Message("a win rate of {rate:.1%}", rate=(1 + difference) / 2)
    return Message("a lead of {points}", points=_describe_points(model, difference))


def _describe_aim(model: PowerModel, difference: float, target: float) -> Text:
    effect = describe_effect(model, difference)
    if model.margin is None:
        return Message("To find {effect} with {power:.0%} power", effect=effect, power=target)
    return Message(
        "To show with {power:.0%} power that the candidate trails by at most {margin}, if {truly}",
        power=target,
        margin=_describe_points(model, model.margin),
        truly=Message("it has {effect}", effect=effect) if difference else Message("the two are equal"),
    )


def what_would_help(model: PowerModel, difference: float, target: float, size: Size) -> Text:
    """Says how many more cases, raters or judgments would give the target power to a size that falls short."""

    def is_enough(**change: int) -> bool:
        return model.power(difference, replace(size, **change)) >= target

    ways = []
    if more_cases := model.cases_for(difference, target, size.raters, size.per_unit):
        ways.append(counted(more_cases.cases, "case"))
    if more_raters := next((count for count in model.rater_counts(size.per_unit) if is_enough(raters=count)), None):
        ways.append(counted(more_raters, "rater"))
    depths = range(size.per_unit + 1, min(size.raters, MOST_PER_UNIT) + 1)
    if deeper := next((count for count in depths if is_enough(per_unit=count)), None):
        ways.append(Message("{count} judgments for each item", count=deeper))
    cannot = "" if deeper else Message("More judgments cannot help with {size}.", size=_cases_and_raters(size))
    if ways:
        return paragraph([cannot, Message("With the rest unchanged, it takes {ways}.", ways=listed(ways, "or"))])
    ceiling = model.power(difference, replace(size, cases=MOST_CASES))
    both = Message("Even endless cases give these raters {power:.0%} power. It takes more of both.", power=ceiling)
    return paragraph([cannot, both])


def _cases_and_raters(size: Size) -> Text:
    return listed([counted(size.cases, "case"), counted(size.raters, "rater")])


def _describe_points(model: PowerModel, amount: float) -> Text:
    if model.form in (PAIRWISE, PASS_RATE) or model.scores_are_shares:
        return Message("{amount:.3g} percentage points", amount=100 * amount)
    return Message("{amount:.3g} points", amount=amount)


def _describe_allowed_range(model: PowerModel) -> Text:
    fewest, most = -(model.margin or 0), model.largest_difference
    if model.form == PAIRWISE:
        return Message(
            "The win rate must be above {fewest:.1%} and, with so many ties, at most {most:.1%}. A tie counts half.",
            fewest=(1 + fewest) / 2,
            most=(1 + most) / 2,
        )
    return Message(
        "The lead must be above {fewest} and at most {most}.",
        fewest=_describe_points(model, fewest or 0),
        most=_describe_points(model, most),
    )


def _allowing_for_loads(model: PowerModel, difference: float, target: float, advice: list[Text]) -> PowerModel:
    """Returns the model to plan for: as it is or, if a few raters would do nearly all, with a limit on each."""
    design = model.protocol.design
    if design.max_per_rater or not model.assumed["load_skew"]:
        return model
    limited = model.with_even_loads(difference, target, design.judgments_per_unit)
    size = limited and limited.smallest(difference, target, design.judgments_per_unit)
    if not (limited and size):
        return model
    limit = limited.protocol.design.max_per_rater
    unlimited = model.smallest(difference, target, design.judgments_per_unit)
    if unlimited is None:
        only_with_a_limit = Message(
            "The busiest raters would do so much of the work that no number of others is enough. This plan holds "
            "only if each rater gives at most {limit} judgments (`max_per_rater`)."
        )
        advice.append(only_with_a_limit.format(limit=limit))
        return limited
    if limited.burden(size) <= (1 - WORTH_A_LIMIT) * model.burden(unlimited):
        cheaper = Message(
            "Even loads cost less: {size} are enough if each gives at most {limit} judgments (`max_per_rater`)."
        )
        advice.append(cheaper.format(limit=limit, size=_cases_and_raters(size)))
    return model


def _needed_size(
    model: PowerModel, difference: float, target: float, cases: int | None, raters: int | None, advice: list[Text]
) -> tuple[Size, bool]:
    """Returns a size, and whether the given cases or raters are enough. If they are not, it adds to `advice`."""
    per_unit = model.protocol.design.judgments_per_unit
    if cases and raters:
        size = Size(cases, raters, per_unit)
        if not (enough := model.power(difference, size) >= target):
            advice.append(what_would_help(model, difference, target, size))
        return size, enough
    within_limits = None
    if raters:
        within_limits = model.cases_for(difference, target, raters, per_unit)
        if not within_limits:
            ceiling = model.power(difference, Size(MOST_CASES, raters, per_unit))
            too_few = Message(
                "More judgments cannot help: {raters} give at most {power:.0%} power. It takes more raters."
            )
            advice.append(too_few.format(raters=counted(raters, "rater"), power=ceiling))
    elif cases:
        depths = range(per_unit, MOST_PER_UNIT + 1)
        sizes = (Size(cases, count, depth) for depth in depths for count in model.rater_counts(depth))
        within_limits = model.cheapest(size for size in sizes if model.power(difference, size) >= target)
        if not within_limits:
            advice.append(
                Message("More judgments cannot help with {cases}. It takes more cases.", cases=counted(cases, "case"))
            )
    needed = within_limits or model.smallest(difference, target, per_unit)
    if not needed:
        raise Refusal(
            Message("No study of a likely size finds so small a difference. Give the smallest one that would matter.")
        )
    return needed, bool(within_limits) or not (cases or raters)


def _size_with_enough_raters(model: PowerModel, target: float, cases: int | None, raters: int | None) -> Size:
    """Returns the size with these cases, and with as many raters as still make a difference."""
    per_unit = model.protocol.design.judgments_per_unit
    if not cases:
        raise Refusal(
            Message(
                "Say what to find (--win-rate, --difference or --margin), or what you have (--budget, "
                "--judgments or --cases)."
            )
        )
    if raters:
        return Size(cases, raters, per_unit)
    sizes = [Size(cases, count, per_unit) for count in model.rater_counts(per_unit)]
    best = model.detectable(target, sizes[-1]) or 0
    return next((size for size in sizes if (model.detectable(target, size) or 2 * best) <= 1.1 * best), sizes[0])


def _best_affordable_size(
    model: PowerModel,
    target: float,
    cases: int | None,
    raters: int | None,
    budget: Decimal | None,
    judgments: int | None,
) -> Size:
    """Returns the size that finds the smallest difference within these limits."""
    pay, per_unit = model.protocol.pay, model.protocol.design.judgments_per_unit
    if budget and not model.can_be_priced:
        raise Refusal(
            Message("A budget needs the pay: --per-task, or --per-hour with --seconds. A floor needs --seconds too.")
        )
    if budget and pay and not (pay.per_task or pay.per_hour or pay.hourly_floor):
        raise Refusal(Message("Unpaid work uses no budget. Give the pay, or limit --judgments instead."))

    def is_over(rater_count: int, case_count: int) -> bool:
        size = Size(case_count, rater_count, per_unit)
        spent = pay.major_units(model.effort(size).amount) if pay else 0
        return bool((budget and spent > budget) or (judgments and model.judgments(size) > judgments))

    sizes: list[Size] = []
    for count in [raters] if raters else model.rater_counts(per_unit):
        most = (least(partial(is_over, count), 1, MOST_CASES) or MOST_CASES) - 1
        size = Size(min(most, cases or most), count, per_unit)
        if size.cases < model.fewest_cases or (sizes and model.judgments(size) < FEWEST_EACH * count):
            break
        sizes.append(size)
    if not sizes:
        amount: Text = counted(judgments or 0, "judgment")
        if budget and pay:
            amount = format_money(budget, pay.currency)
        too_little = Message("{amount} would not cover {count} cases, with the raters' training and exams.")
        raise Refusal(too_little.format(amount=amount, count=model.fewest_cases))
    return min(sizes, key=lambda size: model.detectable(target, size) or float("inf"))


def _describe_affordable_size(model: PowerModel, difference: float, target: float, size: Size) -> Text:
    has = Message(
        "That is more than you have. You have enough for {size}, which give {power:.0%} power.",
        size=_cases_and_raters(size),
        power=model.power(difference, size),
    )
    if model.margin is None and (smallest := model.detectable(target, size)):
        return paragraph([has, Message("They can find {effect}.", effect=describe_effect(model, smallest))])
    return has


def _remarks_on_design(model: PowerModel, size: Size) -> Iterator[Text]:
    if model.cluster_size > 1:
        yield Message(
            "The cases count as {clusters:,} independent ones. Further cases must come from new clusters.",
            clusters=round(model.sample(size).clusters),
        )
    if model.systems > 2 and model.margin is None:
        yield Message(
            "This is for one pair among {systems} systems, allowing for the comparison of every pair.",
            systems=model.systems,
        )
    if model.criteria > 1:
        yield Message(
            "This allows for the {count} questions that are neither the main one nor a guardrail, which are tested "
            "together.",
            count=model.criteria,
        )
    if (looks := len(cases_by_look(size.cases, model.protocol.looks, adaptive=False))) > 1:
        yield Message("This is the most that it takes. With {looks} interim checks it can stop sooner.", looks=looks)
