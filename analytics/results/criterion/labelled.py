"""Reads the answers to a criterion on which each unit gets a label: a category, or a score on a scale."""

from dataclasses import replace

import numpy as np

from analytics.results.criterion.agreement import Answers, rater_estimates
from analytics.results.criterion.low_agreement import format_alpha
from analytics.results.criterion.options import Options
from analytics.results.criterion.scale import BLANK, NON_ANSWERS, read_scale
from analytics.results.table import RatingTable
from analytics.results.types.agreement import Agreement, RaterEstimate
from analytics.results.types.base import Caveat
from analytics.stats import scores as stats
from analytics.stats.arrays import Codes, Mask, code_count, per_group, renumber
from analytics.stats.labels import Labels
from juryroom.core.errors import Problem, Refusal
from juryroom.core.messages import Message, plural
from studies.formats.table import MAX_PROBLEMS
from studies.protocol.forms.base import STATES


def label_answers(table: RatingTable, options: Options) -> tuple[Answers, list[Caveat]]:
    """Gives each row its label, sets blank rows aside, and drops repeated ones."""
    scale, label, caveats = read_scale(table, options)
    is_blank = label == -1 - NON_ANSWERS.index(BLANK)
    blanks = table.where(is_blank) if is_blank.any() else None
    table = replace(table, label=label).where(~is_blank)
    if table.raters != [""] and not options.known_scale:
        ballot = renumber(table.case, table.left, table.rater)
        if repeats := len(ballot) - code_count(ballot):
            first = _first_of_each(table, ballot, table.label_codes)
            message = Message(
                "The same answer by the same rater stands again in {rows}, such as line {line}. Each counts once.",
                rows=plural("{count} row", "{count} rows", repeats),
                line=table.line[~first].min(),
            )
            caveats.append(Caveat(code="repeated_labels", message=message))
            table = table.where(first)
    label = table.label_codes
    unit, rows = renumber(table.case, table.left), np.flatnonzero(table.is_named("rater") & (label >= 0))
    labels = Labels(unit[rows], table.cluster[rows], table.rater[rows], label[rows], max(1, len(scale.labels)))
    return Answers(replace(table, blanks=blanks), scale, unit, rows, labels), caveats


def count_labels(label: Codes) -> dict[str, int]:
    non_answers = {state: int((label == -1 - place).sum()) for place, state in enumerate(STATES)}
    return {"answered": int((label >= 0).sum()), **non_answers}


def describe_severity(answers: Answers) -> list[RaterEstimate]:
    """Returns how far below the other raters each one scores, if the labels have values."""
    if answers.scale.values is None:
        return []
    severity = stats.severity(answers.labels, answers.scale.values)
    return rater_estimates(answers.table.raters, severity, "Mean distance below the other raters")


def _first_of_each(table: RatingTable, ballot: Codes, label: Codes) -> Mask:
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


def verdict_on_agreement(agreement: Agreement) -> Message:
    """Returns the verdict of a criterion that compares no systems."""
    alpha, bar = agreement.alpha, agreement.bar
    if alpha.value is None:
        return Message("Agreement is undefined. {reason}", reason=alpha.undefined)
    figure = format_alpha(alpha.value, bar)
    if alpha.low is not None and alpha.low >= bar:
        return Message("The raters agree well: alpha is {figure}.", figure=figure)
    if alpha.high is not None and alpha.high < bar:
        return Message(
            "The raters agree too little for one rater's label to be relied on: alpha is {figure}.", figure=figure
        )
    return Message(
        "It is not yet clear whether the raters agree well enough: alpha is {figure}, and could lie either side of "
        "{bar:g}.",
        figure=figure,
        bar=bar,
    )
