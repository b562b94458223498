"""Builds one criterion's results: the comparison, the agreement behind it, and how it holds up when cut another way."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from analytics.results.criterion import labelled, low_agreement, pairwise, units
from analytics.results.criterion.agreement import Answers, measure_agreement
from analytics.results.criterion.comparison import compare, compare_in_full, focus_pair
from analytics.results.criterion.cuts import Cutter, cut_caveats
from analytics.results.criterion.highlights import telling_items, weakest_slice
from analytics.results.criterion.likeness import describe_effects, describe_likeness
from analytics.results.criterion.options import Options, has_turns
from analytics.results.criterion.robustness import describe_robustness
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
from analytics.stats.arrays import count_distinct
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
    with_withdrawn: RatingTable | None = None
    without_unverified: RatingTable | None = None


def read_answers(table: RatingTable, options: Options) -> tuple[Answers, list[Caveat]]:
    """Reads the rows as votes or as labels, with the clusters and weights of their cases."""
    table = options.cases.applied_to(table)
    return (pairwise.vote_answers(table), []) if table.are_votes else labelled.label_answers(table, options)


def describe_criterion(evidence: Evidence, options: Options) -> Described:
    """Returns what people found. The results have no judges in them."""
    answers, on_reading = read_answers(evidence.raw, options)
    table, scale = answers.table, answers.scale

    options.progress("Comparing the systems", None)
    comparison, details, on_comparison = compare_in_full(table, scale, options)

    options.progress("Measuring agreement", None)
    label, values = (pairwise.pick_codes(table), pairwise.SCORES) if details else (table.label_codes, scale.values)
    measures, on_agreement = measure_agreement(
        answers, label, units.disputed_units(answers, values), options.min_agreement
    )
    severity = labelled.describe_severity(answers)
    explanation = low_agreement.explain_disagreement(answers, measures, details.position if details else None, severity)
    agreement = Agreement(**vars(measures), explanation=explanation)
    counts = _count_answers(table, agreement)

    options.progress("Checking what the result rests on", None)
    variants = {"as_reported": comparison, **dict(_compare_variants(evidence, answers, counts, options))}
    # There is no focus if nothing is left without the excluded judgments.
    focus = focus_pair(comparison, options) or focus_pair(variants.get("with_excluded", comparison), options)
    cutter = Cutter(table, scale, options, focus)
    sensitivity, slices = cutter.by_variant(variants), cutter.by_slice()
    label_form = "category" if scale.level == "nominal" else "scale"
    common = BaseCriterionResults(
        form="pairwise" if details else label_form,
        agreement=agreement,
        sensitivity=sensitivity,
        robustness=describe_robustness(table, scale, options, comparison) if options.with_robustness else None,
        slices=slices,
        weakest_slice=weakest_slice(slices, sensitivity[0], are_votes=table.are_votes, direction=options.direction),
        telling_items=telling_items(table, scale, options, comparison),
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
            lower_is_better=options.direction < 0,
        )
        caveats = [*on_reading, *on_comparison]
    caveats += [*on_agreement, *_answer_caveats(counts), *cut_caveats(common)]
    if has_turns(table):
        caveats.append(Caveat(code="turns", message=TURNS))
    caveats += low_agreement.agreement_caveats(agreement, compares_systems=bool(comparison.differences))
    return results, caveats


def _count_answers(table: RatingTable, agreement: Agreement) -> VoteCounts | LabelCounts:
    basis = agreement.alpha.counts
    totals = Totals(judgments=len(table.case), units=basis.units, cases=count_distinct(table.case), raters=basis.raters)
    if table.are_votes:
        return VoteCounts(**vars(totals), **pairwise.count_votes(pairwise.winner_codes(table)))
    return LabelCounts(**vars(totals), **labelled.count_labels(table.label_codes))


def _compare_variants(
    evidence: Evidence, answers: Answers, counts: VoteCounts | LabelCounts, options: Options
) -> Iterator[tuple[str, Comparison]]:
    """Compares the systems again with each other set of answers, and with the other rule for ties."""
    # One adjudicator's rulings say nothing about other raters, so the panel is then taken as fixed.
    for name, table, variant_options in (
        ("with_excluded", evidence.with_excluded, options),
        ("with_withdrawn", evidence.with_withdrawn, options),
        ("without_unverified", evidence.without_unverified, options),
        ("with_overrun", evidence.with_overrun, options),
        ("with_adjudication", evidence.adjudicated, replace(options, fixed_panel=True)),
    ):
        if table:
            yield name, compare(read_answers(table, options)[0].table, answers.scale, variant_options)
    if isinstance(counts, VoteCounts) and counts.tie + counts.both_bad:
        name = "ties_as_half" if options.drop_ties else "ties_dropped"
        yield name, compare(answers.table, answers.scale, replace(options, drop_ties=not options.drop_ties))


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
