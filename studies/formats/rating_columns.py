"""Telling what a ratings file holds: votes or labels, one to a row or one to a column."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from juryroom.core.errors import Refusal
from juryroom.core.messages import Message
from juryroom.core.spelling import normalized
from studies.formats.columns import Columns, Header, require_one_column_each
from studies.formats.name_patterns import is_named_like_a_remark, is_named_like_an_id
from studies.formats.outputs import SLICE_NAMES
from studies.formats.surveys import is_microsoft_form, is_qualtrics, is_survey

PEOPLE = ("rater", "worker", "annotator", "participant", "labeler", "labeller", "coder", "reviewer", "grader", "judge")
QUANTITIES = ("seconds", "left_length", "right_length")
CASE_IDS = ("case_id", "question_id", "prompt_id", "item_id", "item", "task_id", "task", "segment", "unit")
CASE_TEXTS = ("prompt", "question", "instruction", "text")


def _side_titles(*tags: str) -> tuple[str, ...]:
    return tuple(f"{noun}{joint}{tag}" for noun in ("model", "system") for tag in tags for joint in ("_", ""))


NAMES = {
    "case": (*CASE_IDS, "example_id", "sample_id", *CASE_TEXTS),
    "rater": tuple(f"{noun}{end}" for noun in (*PEOPLE, "respondent", "user") for end in ("", "_id", "id", "_name")),
    "left": (*_side_titles("a", "1", "first", "left", "x"), "left_model", "left_system", "first"),
    "right": (*_side_titles("b", "2", "second", "right", "y"), "right_model", "right_system", "second"),
    "winner": ("vote", "choice", "preference", "preferred", "verdict", "result", "outcome", "label"),
    "label": ("score", "rating", "grade", "judgment", "judgement", "annotation", "answer", "value", "choice", "vote"),
    "system": ("model", "model_name", "system_name", "model_id"),
    "criterion": ("aspect", "dimension"),
    "group": ("rater_group", "population", "cohort"),
    "kind": ("rater_kind", "annotator_kind"),
    "rater_type": ("annotator_type", "judge_type", "evaluator_type"),
    "seconds": ("lead_time",),
    "left_length": ("length_a", "len_a", "length_left"),
    "right_length": ("length_b", "len_b", "length_right"),
}
# Among labels these name the thing labelled. Among votes they mostly name the vote, and votes on one case would then
# pass as independent.
ROW_IDS = ("id", "idx")
NUMBERED_RATER = re.compile(rf"({'|'.join(PEOPLE)}|expert)_?(\d+|[a-z])|r_?\d+")
NOT_RATERS = {
    *SLICE_NAMES,
    *ROW_IDS,
    *(alias for aliases in NAMES.values() for alias in aliases),
    *("input", "output", "response", "context", "reference", "rationale", "reason", "timestamp", "gold", "truth"),
    *("gold_label", "true_label", "ground_truth", "expected", "majority", "consensus", "final", "agreement"),
    *("mean", "average", "avg", "median", "total", "sum", "minimum", "maximum", "std", "stdev", "variance", "range"),
    *("batch", "round", "session", "block", "trial", "order", "position", "version", "set", "level", "priority"),
}
SLICE = "slice "
ROWS_AT_ONCE = 500  # More would outgrow the processor's cache, and keep waking the garbage collector.
VOTES_ADVICE = Message("A votes file has the columns case, rater, left, right and winner.")
ADVICE = Message(
    "{votes_advice} A labels file has case, rater and label, or case and one column per rater, or rater and one "
    "column per case. Map other columns as FIELD=COLUMN: in the upload's mapping, or with --map.",
    votes_advice=VOTES_ADVICE,
)


@dataclass(frozen=True)
class Layout:
    votes: bool
    fields: dict[str, str]  # The columns that every rating in a row shares.
    # Each column of answers, and what its title says of them: their rater, their system or their criterion.
    answers: dict[str, dict[str, str]]
    guessed_raters: bool = False
    is_spread: bool = False  # The answers' columns are only candidates, until `SpreadReader` has seen the first rows.


def detect_layout(header: Header) -> Layout:
    """Works out from the header alone whether a file holds votes or labels, and in which columns."""
    fields, mapped = dict(header.fields), header.mapped
    sided = {"left", "right"} <= fields.keys() or normalized(fields.get("winner", "")) == "winner"
    votes = "label" not in mapped and (sided or bool({"left", "right", "winner"} & mapped.keys()))
    answer = "winner" if votes else "label"
    for unused in ("label", "system") if votes else ("winner", "left", "right", "left_length", "right_length"):
        fields.pop(unused, None)
    id_is_the_raters = is_microsoft_form(header.titles) or is_qualtrics(header.titles)
    needs_an_id = "case" not in mapped and normalized(fields.get("case", "text")) in CASE_TEXTS
    if not votes and needs_an_id and not id_is_the_raters:
        for title in header.others:
            if normalized(title) in ROW_IDS:
                fields["case"] = title

    answer_column = fields.pop(answer, None)
    if header.parts.by_title or len(mapped.get("case", ())) > 1:
        return Layout(votes, fields, {title: {} for title in (*header.others, *mapped.get("case", ()))}, is_spread=True)
    if len(mapped.get(answer, ())) > 1:
        return Layout(votes, fields, {title: {"criterion": title} for title in mapped[answer]})
    asked = [title for title in header.questions if title not in fields.values()]
    if asked and "criterion" not in fields and mapped.keys() <= fields.keys():
        return Layout(votes, fields, {title: {"criterion": title} for title in asked})
    if not votes and len(mapped.get("system", ())) > 1:
        return Layout(votes, fields, {title: {"system": title} for title in mapped["system"]})
    raters = mapped.get("rater", []) if "rater" in mapped else _numbered_raters(header)
    if len(raters) > 1 and "rater" not in fields and answer not in mapped:
        return Layout(votes, fields, {title: {"rater": title} for title in raters})
    if answer not in mapped and _has_a_row_per_rater(header, fields, answer_column):
        return Layout(votes, fields, {title: {} for title in header.others}, is_spread=True)
    if answer_column:
        return Layout(votes, fields, {answer_column: {}})
    raters = [title for title in header.others if _may_be_a_rater(title)]
    # With no name above it, a first column is the index of a pandas or R table.
    if len(raters) > 1 and "rater" not in fields and ("case" in fields or not header.titles[0]):
        return Layout(votes, fields, {title: {"rater": title} for title in raters}, guessed_raters=True)
    return Layout(votes, fields, {})


def _has_a_row_per_rater(header: Header, fields: Mapping[str, str], answer_column: str | None) -> bool:
    if not header.others or fields.keys() & {"case", "system", "left", "right"}:
        return False
    has_items = len(header.others) > 1
    if is_survey(header.titles):  # A quiz adds a score of its own.
        return not answer_column or (has_items and normalized(answer_column) == "score")
    return has_items and "rater" in fields and not answer_column


def _may_be_a_rater(title: str) -> bool:
    # A single letter may be somebody's initial.
    is_a_helper = is_named_like_a_remark(title) or (is_named_like_an_id(title) and normalized(title) != "n")
    return normalized(title) not in NOT_RATERS and not is_a_helper


def _numbered_raters(header: Header) -> list[str]:
    return [title for title in header.others if NUMBERED_RATER.fullmatch(normalized(title))]


def _missing_fields(header: Header) -> list[str]:
    layout = detect_layout(header)
    if layout.is_spread:
        return []
    if layout.votes:
        sides = [side for side in ("left", "right") if side not in layout.fields]
        return sides if layout.answers else [*sides, "winner"]
    if not layout.answers:
        return ["label"]
    wide = all("rater" in implied or "system" in implied for implied in layout.answers.values())
    return [] if wide or {"case", "system"} & layout.fields.keys() else ["case"]


def _fields_taking_names(header: Header) -> Sequence[str]:
    if not detect_layout(header).is_spread:
        return ()
    return ("case", "system", "criterion", "group", *(("rater",) if header.parts.by_title else ("left", "right")))


def rating_columns(
    mapping: Mapping[str, Sequence[str]], questions: Sequence[str] = (), slices: Sequence[str] = ()
) -> Columns:
    """Returns the columns of a ratings file. A study adds the names of its `questions` and of its slice fields."""
    require_one_column_each(mapping, "case", "rater", "system", "criterion", "label", "winner")
    several = [name for name in ("rater", "system") if len(mapping.get(name, ())) > 1]
    if len(several) + bool({"label", "winner"} & mapping.keys()) > 1:
        raise Refusal(
            Message("A column for each rater, or for each system, holds the answers. Map no other column of answers.")
        )
    names = NAMES | {f"{SLICE}{field}": (normalized(field),) for field in slices}
    return Columns(names, _missing_fields, ADVICE, mapping, ROWS_AT_ONCE, questions, "ratings", _fields_taking_names)
