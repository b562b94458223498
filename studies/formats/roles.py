"""Working out what a set of names stands for: the sheets of a workbook, or one level of a header."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace

from juryroom.core.spelling import normalized
from studies.formats.columns import Columns, Header
from studies.formats.name_patterns import is_named_like_a_model
from studies.formats.rating_columns import NUMBERED_RATER, detect_layout

ROLES = ("case", "rater", "system", "criterion", "group")
LETTERED_SYSTEM = re.compile(r"(system|model|response|output|reply|answer|version|variant)_?[a-e]|(system|model)_?\d+")
NUMBERED_CASE = re.compile(r"((q|qid|question|item|case|prompt|task|example|sample|text|batch|part)_?)?\d+")
USUAL_CRITERIA = {
    *("accuracy", "adequacy", "clarity", "coherence", "completeness", "conciseness", "consistency", "correctness"),
    *("factuality", "faithfulness", "fluency", "grammar", "grammaticality", "harmlessness", "helpfulness"),
    *("informativeness", "naturalness", "quality", "readability", "relevance", "safety", "style", "tone"),
}
LONGEST_NAME = 40
# These hold the same table as the raters' sheets, and nobody's own ratings.
SUMMARY_SHEET = re.compile(
    r"(.+_)?(summary|totals?|average|mean|all|combined|merged|master|template|blank|instructions?|gold|key|consensus"
    r"|adjudicat(ed|ion)|agreement|汇总|模板)(_.+)?|examples?|results?"
)
# These are versions of one table, and only their user knows which counts.
VERSION = re.compile(r"(.+_)?(draft|final|old|new|copy|backup|raw|clean(ed)?|v\d+|副本)(_.+)?")


def guess_role(names: Collection[str], columns: Columns, systems: Collection[str] = ()) -> str | None:
    """Returns the field that the mapping gives one of the names, or else the one that the names suggest."""
    keys = set(map(normalized, names))
    for role in ROLES:
        if not keys.isdisjoint(map(normalized, columns.mapping.get(role, ()))):
            return role
    if any(len(name) > LONGEST_NAME or "?" in name for name in names):
        return None
    if keys <= set(map(normalized, columns.questions)):
        return "criterion"
    if all(map(NUMBERED_RATER.fullmatch, keys)):
        return "rater"
    is_known = not keys.isdisjoint(map(normalized, systems))
    if is_known or any(map(is_named_like_a_model, keys)) or all(map(LETTERED_SYSTEM.fullmatch, keys)):
        return "system"
    if not keys.isdisjoint(USUAL_CRITERIA):
        return "criterion"
    return "case" if all(map(NUMBERED_CASE.fullmatch, keys)) else None


def without_sheet_names(columns: Columns, names: Collection[str]) -> Columns:
    """Takes the sheets' names out of the mapping, which may give them to say what the sheets stand for."""
    sheets = set(map(normalized, names))
    mapping = {
        field: [title for title in titles if normalized(title) not in sheets]
        for field, titles in columns.mapping.items()
    }
    return replace(columns, mapping={field: titles for field, titles in mapping.items() if titles})


def is_meant_to_fit(header: Header, fitting: Header) -> bool:
    """Says whether a header differs from a fitting one in just one title, so its sheet must not be passed over."""
    shared = set(map(normalized, header.titles)) & set(map(normalized, fitting.titles)) - {""}
    return len(header.titles) == len(fitting.titles) == len(shared) + 1


def is_summary_sheet(name: str) -> bool:
    return bool(SUMMARY_SHEET.fullmatch(normalized(name)))


def guess_role_of_sheets(headers: Mapping[str, Header], raters: Mapping[str, set[str]], columns: Columns) -> str | None:
    """Returns the field that the sheets' names stand for, "" if their rows name their raters, or None if it is unclear.

    `raters` has the raters that the first rows of each sheet name.
    """
    in_columns = set[str]()
    for header in headers.values():
        layout = detect_layout(header)
        in_columns.update(layout.fields, *layout.answers.values())
        in_columns.update(("system",) if layout.votes else ())
    role = guess_role(headers, columns)
    if role in ("system", "criterion", "group") and role not in in_columns:
        return role
    if role != "rater" and any(VERSION.fullmatch(normalized(name)) or name.endswith("(2)") for name in headers):
        return None
    if "rater" not in in_columns:
        return "rater" if role in (None, "rater") or all(map(str.isdigit, headers)) else None
    everyone = [rater for named in raters.values() for rater in named]
    return "" if all(raters.values()) and len(set(everyone)) == len(everyone) else None
