"""One criterion's results: the comparison, the agreement behind it, and how it holds up when cut another way."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from analytics.results.criterion import low_agreement, units
from analytics.results.criterion.agreement import MOST_GROUPS, Answers
from analytics.results.criterion.caveats import Caveat, caveat
from analytics.results.criterion.choices import Choices, Scale, has_turns
from analytics.results.criterion.comparison import compare, focus_of, in_brief
from analytics.results.criterion.labelled import describe_labels, label_answers
from analytics.results.criterion.likeness import describe_likeness
from analytics.results.criterion.pairwise import describe_votes, vote_answers, votes_of
from analytics.results.criterion.systems import labels_of
from analytics.results.table import RatingTable
from analytics.stats import confidence
from analytics.stats.codes import distinct, renumbered
from analytics.stats.effects import share_of_variance
from analytics.stats.estimate import Mask
from juryroom.core.wording import say
from studies.design.sampling import NO_VALUE
from studies.protocol.forms.base import STATES

MANY = 0.2
TURNS = say("The turns of one conversation are not independent, so they count as one case in every interval.")
VARIANTS = {
    "with_excluded": say("with the excluded judgments"),
    "with_overrun": say("with the answers that came after the last look"),
    "with_adjudication": say("with the adjudicator's answers"),
    "ties_dropped": say("with ties left out"),
    "ties_as_half": say("with ties as half a win each"),
}


@dataclass(frozen=True)
class Evidence:
    """One criterion's rows, in each form that differs. The headline rests on `raw`, the raters' own answers."""

    raw: RatingTable
    adjudicated: RatingTable | None = None
    with_excluded: RatingTable | None = None
    with_overrun: RatingTable | None = None


def answers_of(table: RatingTable, choices: Choices) -> tuple[Answers, list[Caveat]]:
    table = choices.cases.applied_to(table)
    return (vote_answers(table), []) if table.are_votes else label_answers(table, choices)


def describe_criterion(evidence: Evidence, choices: Choices) -> tuple[dict[str, Any], list[Caveat]]:
    answers, on_reading = answers_of(evidence.raw, choices)
    raw, scale = answers.table, answers.scale

    choices.progress("Comparing the systems", None)
    compared, caveats = compare(raw, scale, choices)
    choices.progress("Measuring agreement", None)
    results, on_agreement = (
        describe_votes(answers) if raw.are_votes else describe_labels(answers, choices.min_agreement)
    )
    results |= compared
    agreement = results["agreement"]
    agreement["bar"] = choices.min_agreement
    results["counts"] = {
        "judgments": len(raw.case),
        "units": agreement["alpha"]["counts"]["units"],
        "cases": distinct(raw.case),
        "raters": agreement["alpha"]["counts"]["raters"],
        **results["counts"],
    }

    choices.progress("Checking what the result rests on", None)
    cuts = _Cuts(scale, choices, focus_of(results, choices))
    variants = {"as_reported": compared, **dict(_variants(evidence, raw, results["counts"], cuts))}
    if cuts.focus is None and "with_excluded" in variants:  # Nothing is left without them.
        cuts = replace(cuts, focus=focus_of(variants["with_excluded"], choices))
    results |= {
        "sensitivity": [{"variant": name, **cuts.brief(found)} for name, found in variants.items()],
        "slices": [row for field, of in choices.cases.slices.items() for row in cuts.by_slice(raw, field, of)],
        "groups": cuts.by_group(raw),
        "effects": _effects(raw, scale),
        "likeness": describe_likeness(raw, scale, results),
        "derived_labels": units.derived_labels(answers),
    }
    agreement["explanation"] = low_agreement.explanation(answers, results)
    caveats = [*on_reading, *caveats, *on_agreement, *_answer_caveats(results["counts"]), *_cut_caveats(results)]
    return results, [
        *caveats,
        *([caveat("turns", TURNS)] if has_turns(raw) else []),
        *low_agreement.agreement_caveats(agreement, compares_systems=bool(results["differences"])),
    ]


@dataclass(frozen=True)
class _Cuts:
    scale: Scale
    choices: Choices
    focus: tuple[str, str] | None

    def compared(self, table: RatingTable, **changes: Any) -> dict[str, Any]:
        return compare(table, self.scale, replace(self.choices, **changes), brief=True)[0]

    def brief(self, results: dict[str, Any]) -> dict[str, Any]:
        return in_brief(results, self.focus, self.scale, self.choices)

    def by_slice(self, table: RatingTable, field: str, value_of: Mapping[str, str]) -> list[dict[str, Any]]:
        values = np.array([value_of.get(case, NO_VALUE) for case in table.cases], dtype=object)
        parts = {value: (values == value)[table.case] for value in sorted(set(values[np.unique(table.case)]))}
        return [{"field": field, "value": value, **row} for value, row in self._each(table, parts)]

    def by_group(self, table: RatingTable) -> list[dict[str, Any]]:
        sizes = np.bincount(table.group[table.is_named("group")])
        largest = np.sort(np.argsort(-sizes, kind="stable")[: min(MOST_GROUPS, np.count_nonzero(sizes))])
        parts = {table.groups[code]: table.group == code for code in largest} if len(largest) > 1 else {}
        return [{"group": name, **row} for name, row in self._each(table, parts)]

    def _each(self, table: RatingTable, parts: dict[str, Mask]) -> list[tuple[str, dict[str, Any]]]:
        """By Bonferroni's correction, or among many parts one would stand out by chance."""
        found = []
        with confidence.at_level(1 - confidence.alpha() / max(len(parts), 1)):
            for name, keep in parts.items():
                rows = table.where(keep)
                counts = {"answers": len(rows.case), "cases": distinct(rows.case), "raters": distinct(rows.rater)}
                found.append((name, {"counts": counts, **self.brief(self.compared(rows))}))
        return found


def _variants(
    evidence: Evidence, raw: RatingTable, counts: dict[str, int], cuts: _Cuts
) -> Iterator[tuple[str, dict[str, Any]]]:
    if evidence.with_excluded:
        yield "with_excluded", cuts.compared(answers_of(evidence.with_excluded, cuts.choices)[0].table)
    if evidence.with_overrun:
        yield "with_overrun", cuts.compared(answers_of(evidence.with_overrun, cuts.choices)[0].table)
    if evidence.adjudicated:  # One person's rulings say nothing about other raters, so the panel is taken as fixed.
        yield (
            "with_adjudication",
            cuts.compared(answers_of(evidence.adjudicated, cuts.choices)[0].table, fixed_panel=True),
        )
    if raw.are_votes and counts["tie"] + counts["both_bad"]:
        dropped = cuts.choices.drop_ties
        yield "ties_as_half" if dropped else "ties_dropped", cuts.compared(raw, drop_ties=not dropped)


def _effects(table: RatingTable, scale: Scale) -> dict[str, Any] | None:
    if table.are_votes:
        table, votes = votes_of(table)
        subject = renumbered(np.minimum(votes.left, votes.right), np.maximum(votes.left, votes.right))
        values = np.where(votes.left < votes.right, votes.score, 1 - votes.score)
    elif scale.values is None:
        return None
    else:
        table = table.where(labels_of(table) >= 0)
        subject, values = renumbered(table.left), scale.values[labels_of(table)]
    return {
        "case": share_of_variance(subject, table.case, table.cluster, values, "case").as_json(),
        "rater": share_of_variance(subject, table.rater, table.rater, values, "rater").as_json(),
    }


def _answer_caveats(counts: dict[str, int]) -> Iterator[Caveat]:
    total, withheld = counts["judgments"], sum(counts[state] for state in STATES)
    if withheld > MANY * total:
        yield caveat(
            "many_non_answers",
            say(
                "In {share:.0%} of judgments the rater could not tell, abstained, or found no question to answer. The "
                "results rest on the other {count:,}.",
                share=withheld / total,
                count=total - withheld,
            ),
        )
    if counts.get("both_bad", 0) > MANY * total:
        yield caveat(
            "many_both_bad",
            say(
                "In {share:.0%} of judgments both outputs were bad. A ranking counts those as ties, and does not say "
                "that any system is good.",
                share=counts["both_bad"] / total,
            ),
        )


def _cut_caveats(results: dict[str, Any]) -> Iterator[Caveat]:
    reported, *variants = results["sensitivity"]
    for variant in variants:
        if variant["ahead"] != reported["ahead"]:
            message = say(
                "The verdict would differ {how}: {verdict}",
                how=VARIANTS[variant["variant"]],
                verdict=variant["verdict"],
            )
            yield caveat("sensitive", message)
    for kind, rows in (("slice", results["slices"]), ("group", results["groups"])):
        leaders = {row["ahead"] for row in (reported, *rows)} - {None}
        for row in rows:
            if len(leaders) > 1 and row["ahead"] not in (None, reported["ahead"]):
                message = (
                    say(
                        "Where {field} is {value}, {ahead} is the better, which does not hold elsewhere.",
                        field=row["field"],
                        value=row["value"],
                        ahead=row["ahead"],
                    )
                    if kind == "slice"
                    else say(
                        "To the group {group}, {ahead} is the better, which does not hold elsewhere.",
                        group=row["group"],
                        ahead=row["ahead"],
                    )
                )
                yield caveat(f"{kind}_differs", message)
