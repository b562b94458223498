"""What a run will ask, in which order, and what that is likely to cost."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import islice, product
from statistics import fmean
from typing import Any

from django.db.models import Avg
from django.utils import translation

from analytics.judges import completion, prompt
from juryroom.core.errors import Conflict, TooLarge
from juryroom.core.fingerprint import fingerprint
from juryroom.core.messages import Message
from raters.terms.money import format_money
from studies.design.layout import Layout, PlannedUnit
from studies.judges.records import current_labels
from studies.judges.referrals import may_refer
from studies.models import Judge, JudgeLabel, Output, Round, Study
from studies.protocol.judge_settings import ModelJudge, dollars
from studies.work.cost import likely_cost
from studies.work.material import frozen_layout
from studies.work.showing import Shown, content_of, shown_as
from studies.work.slots import units_of_round

SCOPES = ("sample", "all")
MOST_CALLS = 2_000_000
MEASURED = 40
TOKENS_PER_ANSWER = 90
# Failures that say nothing of the judge, so that a later run asks again.
PASSING_FAILURES = ("rejected", "no_reply", "prompt_cut")


@dataclass(frozen=True)
class Estimate:
    scope: str
    units: int
    calls: int  # Those still to be made.
    input_tokens: int
    output_tokens: int
    likely_cost: Decimal
    measured: bool  # Whether the length of replies is from this judge's own.
    may_refer: int = 0  # By default.
    pay_per_referral: str | None = None  # To raters, in the study's currency. No cap covers it.


def layout_for_judges(study: Study) -> Layout:
    if study.is_draft:
        raise Conflict(
            Message("Open the study first, which freezes its rubric and cases. No rater need be invited for that.")
        )
    return frozen_layout(study)


def units_in(study: Study, layout: Layout, *, sampled: bool) -> list[PlannedUnit]:
    """Case by case in random order, so that a run that stops at its cap has still labelled a random part.

    Adaptive pairs are no fair sample of others, so there a judge gets only the rounds that people have been given.
    """
    units = layout.units(beyond_the_sample=not sampled)
    if study.protocol.is_adaptive:
        rounds = Round.objects.filter(study=study).order_by("number") if sampled else ()
        units = (
            unit for one in rounds for unit in units_of_round(layout, study.plan.looks, one.number, one.comparisons)
        )
    return sorted(units, key=lambda unit: fingerprint(["asked", unit.case.digest]))


def askings(judge: Judge, layout: Layout, scope: str) -> Iterator[JudgeLabel]:
    """People's sample comes first."""
    settings, own = judge.settings, {"organization_id": judge.organization_id, "rubric_hash": judge.rubric_hash}
    for sampled in (True, False) if scope == "all" else (True,):
        units = units_in(judge.study, layout, sampled=sampled)
        shown = [(unit.case, unit.outputs) for unit in units]
        if not isinstance(settings, ModelJudge):
            shown = list({one.id: (case, [one]) for case, outputs in shown for one in outputs}.values())
        for case, outputs in shown:
            digest = fingerprint([case.digest, str(case.id), [one.system for one in outputs]])[:32]
            order = random.Random(digest).sample([one.system for one in outputs], len(outputs))
            turns = product(range(1, getattr(settings, "votes", 1) + 1), [order, order[::-1]][: len(order)])
            for turn, (vote, systems) in enumerate(turns):
                where = {"case_id": case.id, "unit": digest, "turn": turn, "vote": vote, "systems": systems}
                yield JudgeLabel(judge=judge, sampled=sampled, **own, **where)


def outputs_of(label: JudgeLabel) -> list[Output]:
    found = Output.objects.filter(case=label.case_id, system__name__in=label.systems).select_related("system", "case")
    return sorted(found, key=lambda output: label.systems.index(output.system.name))


def request_of(judge: Judge, outputs: Sequence[Output]) -> tuple[Shown, dict[str, Any]]:
    """A judge reads just what a rater does, with any maker's name masked."""
    protocol, settings = judge.study.protocol, judge.settings
    assert isinstance(settings, ModelJudge)
    # What a model is sent must not depend on the language of whoever looks at it.
    with translation.override(None):
        shown = shown_as(outputs[0].case, [content_of(output, protocol) for output in outputs])
        return shown, prompt.request_for(settings, protocol, shown.prompt, shown.materials, shown.outputs)


def estimate_of(judge: Judge, scope: str, layout: Layout) -> Estimate:
    settings, labels = judge.settings, current_labels(judge)
    units = sum(len(units_in(judge.study, layout, sampled=own)) for own in (True, False)[: 1 + (scope == "all")])
    if not isinstance(settings, ModelJudge):
        return Estimate(scope, units, 0, 0, 0, dollars(0), measured=True)
    if (calls := units * settings.votes * min(2, judge.study.protocol.unit_size)) > MOST_CALLS:
        raise TooLarge(
            Message(
                "A judge may be asked at most {most:,} times in a study, and this comes to {calls:,}.",
                most=MOST_CALLS,
                calls=calls,
            )
        )
    done = labels.exclude(state=JudgeLabel.State.WAITING).exclude(failure__in=PASSING_FAILURES)
    calls -= (done if scope == "all" else done.filter(sampled=True)).count()
    used = done.aggregate(given=Avg("input_tokens"), written=Avg("output_tokens"))
    given, written = used["given"], used["written"]
    if given is None:
        step = (
            settings.votes
            * min(2, judge.study.protocol.unit_size)
            * max(1, min(units, judge.study.plan.units) // MEASURED)
        )
        some = [outputs_of(label) for label in islice(askings(judge, layout, "sample"), 0, MEASURED * step, step)]
        given = fmean(completion.tokens_in(request_of(judge, outputs)[1]) for outputs in some)
        questions = prompt.questions_of(settings.asked(judge.study.protocol), len(some[0]))
        written = min(settings.max_tokens, TOKENS_PER_ANSWER * len(questions))
    tokens = round(given * calls), round(written * calls)
    found = Estimate(scope, units, calls, *tokens, dollars(settings.cost(*tokens)), measured=used["given"] is not None)
    if scope != "all" or not may_refer(judge):
        return found
    plan = judge.study.plan
    pay = likely_cost(judge.study, plan, plan.raters_needed(judge.study.protocol))
    each = format_money(round(pay.amount / plan.units, 2), pay.currency) if pay else None
    return replace(found, may_refer=min(plan.units, units - plan.units), pay_per_referral=each)
