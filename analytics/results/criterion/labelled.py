"""The results of one criterion on which each unit gets a label: a category, or a score on a scale."""

from dataclasses import replace
from typing import Any

import numpy as np

from analytics.results.criterion import units
from analytics.results.criterion.agreement import Answers, describe_agreement, prevalence
from analytics.results.criterion.caveats import Caveat, caveat
from analytics.results.criterion.choices import Choices
from analytics.results.criterion.low_agreement import as_figure
from analytics.results.criterion.scale import BLANK, NON_ANSWERS, read_scale
from analytics.results.criterion.sentences import as_sentence
from analytics.results.criterion.systems import labels_of
from analytics.results.table import RatingTable
from analytics.stats import scores as stats
from analytics.stats.codes import count_of, per_group, renumbered
from analytics.stats.estimate import Codes
from analytics.stats.labels import Labels
from juryroom.core.errors import Problem, Refusal
from juryroom.core.wording import counted, say
from studies.formats.table import MAX_PROBLEMS
from studies.protocol.forms.base import STATES


def label_answers(table: RatingTable, choices: Choices) -> tuple[Answers, list[Caveat]]:
    """Its table has each row's label. Blank rows are set aside, and repeated ones are dropped."""
    scale, label, caveats = read_scale(table, choices)
    is_blank = label == -1 - NON_ANSWERS.index(BLANK)
    blanks = table.where(is_blank) if is_blank.any() else None
    table = replace(table, label=label).where(~is_blank)
    if table.raters != [""] and not choices.known_scale:
        ballot = renumbered(table.case, table.left, table.rater)
        if repeats := len(ballot) - count_of(ballot):
            first = _first_of_each(table, ballot, labels_of(table))
            caveats.append(
                caveat(
                    "repeated_labels",
                    say(
                        "The same answer by the same rater stands again in {rows}, such as line {line}. Each counts "
                        "once.",
                        rows=counted(repeats, "row"),
                        line=table.line[~first].min(),
                    ),
                )
            )
            table = table.where(first)
    label = labels_of(table)
    unit, rows = renumbered(table.case, table.left), np.flatnonzero(table.is_named("rater") & (label >= 0))
    labels = Labels(unit[rows], table.cluster[rows], table.rater[rows], label[rows], max(1, len(scale.labels)))
    return Answers(replace(table, blanks=blanks), scale, unit, rows, labels), caveats


def describe_labels(answers: Answers, bar: float) -> tuple[dict[str, Any], list[Caveat]]:
    """What the raters said, and how far they agree."""
    table, scale, label = answers.table, answers.scale, labels_of(answers.table)
    agreement, caveats = describe_agreement(answers)
    agreement |= {"prevalence": prevalence(table, scale, label), "disputed": units.disputed(answers, scale.values)}
    results: dict[str, Any] = {
        "form": "category" if scale.level == "nominal" else "scale",
        "scale": {"level": scale.level, "labels": scale.labels[:1000], "declared": scale.declared},
        "verdict": _on_agreement(agreement["alpha"], bar),
        "counts": {"answered": int((label >= 0).sum())}
        | {state: int((label == -1 - place).sum()) for place, state in enumerate(STATES)},
        "agreement": agreement,
        "severity": [],
    }
    if scale.values is not None:
        severity = stats.severity(answers.labels, scale.values).estimates("Mean distance below the other raters")
        results["severity"] = [{"rater": table.raters[r], **e.as_json()} for r, e in enumerate(severity) if e.n]
    return results, caveats


def _first_of_each(table: RatingTable, ballot: Codes, label: Codes) -> Any:
    """Marks the first of each rater's answers to a unit, and refuses any later one that differs."""
    latest_first = np.argsort(-table.arrival)
    first = per_group(ballot[latest_first], latest_first)[ballot]
    differing = np.flatnonzero(label != label[first])
    problems = [
        Problem(
            f"“{table.raters[table.rater[row]]}” answers “{table.answers[table.answer[row]]}” on case "
            f"“{table.cases[table.case[row]]}”, and “{table.answers[table.answer[first[row]]]}” on line "
            f"{table.line[first[row]]}.",
            int(table.line[row]),
        )
        for row in differing[np.argsort(table.arrival[differing])][:MAX_PROBLEMS]
    ]
    if problems:
        advice = (
            "Keep one answer per rater and unit. If a column tells them apart, map it to system, criterion or case."
        )
        raise Refusal(*problems, advice)
    return first == np.arange(len(first))


def _on_agreement(alpha: dict[str, Any], bar: float) -> str:
    if alpha["value"] is None:
        return say("Agreement is undefined. {reason}", reason=as_sentence(alpha["undefined"]))
    figure = as_figure(alpha["value"], bar)
    if alpha["low"] is not None and alpha["low"] >= bar:
        return say("The raters agree well: alpha is {figure}.", figure=figure)
    if alpha["high"] is not None and alpha["high"] < bar:
        return say(
            "The raters agree too little for one rater's label to be relied on: alpha is {figure}.", figure=figure
        )
    return say(
        "It is not yet clear whether the raters agree well enough: alpha is {figure}, and could lie either side of "
        "{bar:g}.",
        figure=figure,
        bar=bar,
    )
