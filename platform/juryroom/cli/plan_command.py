"""`juryroom plan`."""

import json
import math
import textwrap
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from analytics.planning.inputs import LIMITS, MOST_RATERS
from juryroom.core.errors import Refusal
from juryroom.core.typed_text import printable
from studies.formats.columns import parse_mapping

if TYPE_CHECKING:  # The command's help must not wait for numpy and scipy.
    from analytics.planning.types import NeededSize
    from analytics.results.types.criterion import CriterionResults
    from studies.protocol.schema import Protocol


class Number(click.ParamType):
    """A number as people type one: 0.55, 0,55 or 55%."""

    name = "number"

    def __init__(self, least: float, most: float) -> None:
        self.least, self.most = least, most

    def convert(self, value: object, param: click.Parameter | None, ctx: click.Context | None) -> float:
        text = str(value).strip().replace(",", ".")
        try:
            number = float(Decimal(text.removesuffix("%")) / (100 if text.endswith("%") else 1))
        except InvalidOperation:
            number = math.nan
        if not self.least <= number <= self.most:
            self.fail(f"Give a number from {self.least:g} to {self.most:g}, and not “{value}”.", param, ctx)
        return number


SHARE, COUNT = Number(0, 0.95), click.IntRange(1, 10**7)


@click.command()
@click.option("--win-rate", type=Number(*LIMITS["win_rate"]), help="To find, in a pairwise study. A tie counts half.")
@click.option(
    "--difference", type=Number(*LIMITS["difference"]), help="To find, in a scale's points or as a share that passes."
)
@click.option("--margin", type=Number(1e-6, 2000), help="Of a guardrail, to be shown to hold.")
@click.option("--power", type=Number(*LIMITS["power"]), default=0.8, show_default=True)
@click.option("--budget", type=click.FloatRange(0.01, 1e12), help="What you can spend.")
@click.option("--judgments", type=COUNT, help="The most that you can collect.")
@click.option("--cases", type=click.IntRange(2, 10**7), help="If you have no more.")
@click.option("--raters", type=click.IntRange(1, MOST_RATERS), help="If you have no more.")
@click.option(
    "--from", "source", type=click.Path(path_type=Path), help="A ratings file or a bundle of similar answers."
)
@click.option("--criterion", default="", help="Of that file.")
@click.option("--map", "mapped", multiple=True, metavar="FIELD=COLUMN", help="For that file.")
@click.option("--sd", type=Number(1e-6, 2000), help="Of scores. It makes this a study on a scale.")
@click.option("--pass-rate", type=Number(0, 1), help="The baseline's. It makes this a study of pass or fail.")
@click.option("--ties", type=SHARE)
@click.option("--case-share", type=SHARE, help="Of the variance: a case favouring one system.")
@click.option("--rater-share", type=SHARE, help="Of the variance: a rater favouring one system.")
@click.option("--shared-share", type=SHARE, help="Of the variance of scores: a case being hard for all.")
@click.option(
    "--cluster-size", type=Number(*LIMITS["cluster_size"]), help="Cases that go together, as a conversation's turns do."
)
@click.option(
    "--cluster-share",
    type=Number(*LIMITS["cluster_share"]),
    help="Of the variance: a whole cluster favouring one system.",
)
@click.option(
    "--load-skew", type=Number(*LIMITS["load_skew"]), help="0 if raters do even shares, 1 if the k-th busiest does 1/k."
)
@click.option("--max-per-rater", type=COUNT, help="A limit on each rater's tasks, which evens their loads.")
@click.option("--systems", type=click.IntRange(2, 1000), default=2, show_default=True)
@click.option("--per-unit", type=click.IntRange(1, 1000), default=3, show_default=True, help="Raters for each unit.")
@click.option("--looks", type=click.IntRange(1, 50), default=1, show_default=True)
@click.option("--adaptive", is_flag=True, help="With adaptive pairs, whose looks share the error evenly.")
@click.option("--confidence", type=Number(0.5, 0.999), default=0.95, show_default=True)
@click.option("--fixed-panel", is_flag=True, help="Only these raters matter, and not others like them.")
@click.option("--seconds", type=Number(*LIMITS["seconds"]), help="For one task.")
@click.option("--per-task", help="Pay.")
@click.option("--per-hour", help="Pay.")
@click.option("--hourly-floor")
@click.option("--currency", default="USD", show_default=True)
@click.option("--exam-items", type=click.IntRange(0, 500), default=20, show_default=True)
@click.option("--hidden-gold", type=Number(0, 0.5), default=0.1, show_default=True)
@click.option("--repeats", type=Number(0, 0.25), default=0.02, show_default=True)
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def plan(as_json: bool, **options: Any) -> None:
    """How many cases, raters and dollars a question needs, or what a budget can find.

    \b
    juryroom plan --win-rate 0.55 --seconds 40 --per-task 0.15
    juryroom plan --win-rate 0.6 --cluster-size 5 --load-skew 1
    juryroom plan --difference 0.2 --sd 1
    juryroom plan --margin 0.03 --pass-rate 0.9
    juryroom plan --budget 900 --per-task 0.15 --from pilot.csv
    """
    needed = _needed_size(options)
    click.echo(json.dumps(needed.as_json()) if as_json else printable(_describe_plan(needed)))


def _needed_size(options: dict[str, Any]) -> "NeededSize":
    from analytics.planning import assumptions
    from analytics.planning.plan import plan_for
    from analytics.planning.sizing import PowerModel
    from studies.design.gold_dealing import TRAINING_ITEMS
    from studies.design.plan import Plan

    results = _pilot_results(options) if options["source"] else None
    options_by_form = {
        assumptions.PAIRWISE: ("win_rate", "ties"),
        assumptions.SCALE: ("sd",),
        assumptions.PASS_RATE: ("pass_rate",),
    }
    forms = {form for form, names in options_by_form.items() if any(options[name] is not None for name in names)}
    if len(forms := forms | ({assumptions.form_of(results)} if results else set())) > 1:
        raise Refusal(
            "That mixes forms: --win-rate and --ties are for votes, --sd for scores, --pass-rate for pass or fail."
        )
    if options["difference"] is not None and forms <= {assumptions.PAIRWISE}:
        raise Refusal(
            "With --difference, give --sd for a scale or --pass-rate for pass or fail. For pairs, give --win-rate."
        )
    form = forms.pop() if forms else assumptions.PAIRWISE
    assumed = assumptions.assumptions_for(form, options, results, options["source"].name if results else "")
    difference = options["difference"] if options["win_rate"] is None else round(2 * options["win_rate"] - 1, 12)
    systems, exam = options["systems"], options["exam_items"]
    model = PowerModel(
        _protocol_from_options(options),
        form,
        {assumption.name: assumption.value for assumption in assumed},
        Plan(training_gold=TRAINING_ITEMS if exam else 0, exam_gold=exam, hidden_gold=10**7),
        systems,
        math.comb(systems, 2) if form == assumptions.PAIRWISE else systems,
        options["margin"],
        options["seconds"],
    )
    limits = {name: options[name] for name in ("cases", "raters", "judgments")}
    budget = Decimal(str(options["budget"])) if options["budget"] else None
    if difference is None and options["margin"]:
        difference = 0
    return plan_for(model, assumed, difference, options["power"], budget=budget, **limits)


def _pilot_results(options: dict[str, Any]) -> "CriterionResults":
    from juryroom.analysis import analyze

    criteria = analyze(options["source"], columns=parse_mapping(options["mapped"])).typed_results.compared
    if (results := criteria.get(options["criterion"].lower() or next(iter(criteria), ""))) is None:
        raise Refusal(f"The file's criteria are {', '.join(criteria) or 'all written answers'}.")
    if not results.likeness:
        raise Refusal("A plan needs votes, scores, or pass and fail. That file's labels have no order.")
    return results


def _protocol_from_options(options: dict[str, Any]) -> "Protocol":
    from studies.protocol.checks import validate_protocol

    rates = {
        name: options[name].replace(",", ".") for name in ("per_task", "per_hour", "hourly_floor") if options[name]
    }
    looks = {"looks": options["looks"]} if options["looks"] > 1 else {}
    generalize_to = ["cases"] if options["fixed_panel"] else ["cases", "raters"]
    return validate_protocol(
        {
            "title": "A plan",
            "criteria": [{"key": "overall"}],
            "design": {
                "judgments_per_unit": options["per_unit"],
                "pairs": "adaptive" if options["adaptive"] else "all",
                "max_per_rater": options["max_per_rater"],
            },
            "exam": {"items": options["exam_items"]},
            "checks": {"hidden_gold": options["hidden_gold"], "repeats": options["repeats"]},
            "pay": rates | {"currency": options["currency"]} if rates else None,
            "analysis": {"confidence": options["confidence"], "generalize_to": generalize_to, **looks},
        }
    )


def _describe_raters(needed: "NeededSize") -> str:
    limit = f" with at most {needed.max_per_rater:,} tasks each" if needed.max_per_rater else ""
    effective = round(needed.effective_raters)
    worth = f", whose uneven loads make them count as {effective:,}" if effective < needed.raters else ""
    return f"{needed.raters:,}{limit}{worth}"


def _describe_plan(needed: "NeededSize") -> str:
    unpriced = "Give --per-task, or --per-hour and --seconds, for this"
    rows = [
        ("Cases", f"{needed.cases:,}"),
        ("Raters", _describe_raters(needed)),
        ("Judgments", f"{needed.judgments:,}, at {needed.judgments_per_unit} for each unit"),
        ("Tasks", f"{needed.tasks:,}, with training, exams, hidden gold, repeats and review"),
        ("Hours", "Give --seconds for this" if needed.hours is None else f"{needed.hours:,}"),
        ("Cost", f"{Decimal(needed.cost):,} {needed.currency}" if needed.cost else unpriced),
        ("Power", f"{needed.power:.0%}"),
    ]
    blocks = [f"{needed.aim}:", "\n".join(f"  {name:<11}{text}" for name, text in rows)]
    advice = [textwrap.fill(str(text), 100) for text in needed.advice]
    blocks = [*blocks, *advice] if needed.reachable else ["What you have is not enough.", *advice, *blocks]
    blocks.append(
        "\n".join(["It takes for granted that:", *(f"  - {assumption.text}" for assumption in needed.assumptions)])
    )
    if all(str(assumption.source) == "assumed" for assumption in needed.assumptions):
        blocks.append("Your own answers may differ much. Give those of a pilot with --from FILE.")
    return "\n\n".join(blocks)
