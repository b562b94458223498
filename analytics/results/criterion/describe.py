"""Builds one criterion's results: the comparison, the agreement behind it, and how it holds up when cut another way."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from analytics.results.criterion import labelled, low_agreement, pairwise, units
from analytics.results.criterion.agreement import Answers, measure_agreement
from analytics.results.criterion.choices import Choices, has_turns
from analytics.results.criterion.comparison import compare, compare_in_full, focus_of
from analytics.results.criterion.cuts import Cutter, cut_caveats
from analytics.results.criterion.likeness import describe_effects, describe_likeness
from analytics.results.table import RatingTable
from analytics.results.types.agreement import Agreement
from analytics.results.types.base import Caveat
from analytics.results.types.comparison import Comparison
from analytics.results.types.criterion import (
    BaseCriterionResults,
    CriterionResults,
    LabelCounts,
    LabelResults,
    ScaleUsed,
    Totals,
    VoteCounts,
    VoteResults,
)
from analytics.stats.arrays import distinct
from juryroom.core.messages import Message

MANY = 0.2  # As a share of the judgments.
TURNS = Message("The turns of one conversation are not independent, so they count as one case in every interval.")

Described = tuple[CriterionResults, list[Caveat]]


@dataclass(frozen=True)
class Evidence:
    """One criterion's rows, in each form that differs. The headline rests on `raw`, the raters' own answers."""

    raw: RatingTable
    adjudicated: RatingTable | None = None
    with_excluded: RatingTable | None = None
    with_overrun: RatingTable | None = None


def answers_of(table: RatingTable, choices: Choices) -> tuple[Answers, list[Caveat]]:
    """Reads the rows as votes or as labels, with the clusters and weights of their cases."""
    table = choices.cases.applied_to(table)
    return (pairwise.vote_answers(table), []) if table.are_votes else labelled.label_answers(table, choices)


def describe_criterion(evidence: Evidence, choices: Choices) -> Described:
    """Returns what people found. The results have no judges in them."""
    answers, on_reading = answers_of(evidence.raw, choices)
    table, scale = answers.table, answers.scale

    choices.progress("Comparing the systems", None)
    comparison, details, on_comparison = compare_in_full(table, scale, choices)

    choices.progress("Measuring agreement", None)
    label, values = (pairwise.picks_of(table), pairwise.SCORES) if details else (table.label_codes, scale.values)
    measures, on_agreement = measure_agreement(answers, label, units.disputed(answers, values), choices.min_agreement)
    severity = labelled.describe_severity(answers)
    explanation = low_agreement.explanation(answers, measures, details.position if details else None, severity)
    agreement = Agreement(**vars(measures), explanation=explanation)
    counts = _counts(table, agreement)

    choices.progress("Checking what the result rests on", None)
    variants = {"as_reported": comparison, **dict(_variants(evidence, answers, counts, choices))}
    # There is no focus if nothing is left without the excluded judgments.
    focus = focus_of(comparison, choices) or focus_of(variants.get("with_excluded", comparison), choices)
    cutter = Cutter(table, scale, choices, focus)
    label_form = "category" if scale.level == "nominal" else "scale"
    common = BaseCriterionResults(
        form="pairwise" if details else label_form,
        agreement=agreement,
        sensitivity=cutter.by_variant(variants),
        slices=cutter.by_slice(),
        groups=cutter.by_group(),
        effects=describe_effects(table, scale),
        likeness=describe_likeness(table, scale, comparison),
        derived_labels=units.derived_labels(answers),
        judges=[],
        between_judges=[],
        mix=None,
    )

    results: CriterionResults
    if details:
        assert isinstance(counts, VoteCounts)
        results = VoteResults(**vars(common), **vars(comparison), **vars(details), counts=counts)
        caveats = [*on_comparison, *pairwise.repeat_caveats(answers)]
    else:
        assert isinstance(counts, LabelCounts)
        verdict = comparison.verdict or labelled.verdict_on_agreement(agreement)
        results = LabelResults(
            **vars(common),
            **vars(comparison.replace(verdict=verdict)),
            scale=ScaleUsed(level=scale.level, labels=scale.labels[:1000], declared=scale.declared),
            counts=counts,
            severity=severity,
        )
        caveats = [*on_reading, *on_comparison]
    caveats += [*on_agreement, *_answer_caveats(counts), *cut_caveats(common)]
    if has_turns(table):
        caveats.append(Caveat(code="turns", message=TURNS))
    caveats += low_agreement.agreement_caveats(agreement, compares_systems=bool(comparison.differences))
    return results, caveats


def _counts(table: RatingTable, agreement: Agreement) -> VoteCounts | LabelCounts:
    basis = agreement.alpha.counts
    totals = Totals(judgments=len(table.case), units=basis.units, cases=distinct(table.case), raters=basis.raters)
    if table.are_votes:
        return VoteCounts(**vars(totals), **pairwise.count_votes(pairwise.winners_of(table)))
    return LabelCounts(**vars(totals), **labelled.count_labels(table.label_codes))


def _variants(
    evidence: Evidence, answers: Answers, counts: VoteCounts | LabelCounts, choices: Choices
) -> Iterator[tuple[str, Comparison]]:
    """Compares the systems again with each other set of answers, and with the other rule for ties."""
    # One adjudicator's rulings say nothing about other raters, so the panel is then taken as fixed.
    for name, table, own_choices in (
        ("with_excluded", evidence.with_excluded, choices),
        ("with_overrun", evidence.with_overrun, choices),
        ("with_adjudication", evidence.adjudicated, replace(choices, fixed_panel=True)),
    ):
        if table:
            yield name, compare(answers_of(table, choices)[0].table, answers.scale, own_choices)
    if isinstance(counts, VoteCounts) and counts.tie + counts.both_bad:
        name = "ties_as_half" if choices.drop_ties else "ties_dropped"
        yield name, compare(answers.table, answers.scale, replace(choices, drop_ties=not choices.drop_ties))


def _answer_caveats(counts: VoteCounts | LabelCounts) -> Iterator[Caveat]:
    if counts.non_answers > MANY * counts.judgments:
        message = Message(
            "In {share:.0%} of judgments the rater could not tell, abstained, or found no question to answer. The "
            "results rest on the other {count:,}.",
            share=counts.non_answers / counts.judgments,
            count=counts.judgments - counts.non_answers,
        )
        yield Caveat(code="many_non_answers", message=message)
    if isinstance(counts, VoteCounts) and counts.both_bad > MANY * counts.judgments:
        message = Message(
            "In {share:.0%} of judgments both outputs were bad. A ranking counts those as ties, and does not say that "
            "any system is good.",
            share=counts.both_bad / counts.judgments,
        )
        yield Caveat(code="many_both_bad", message=message)
