"""A workbook of ratings with a sheet for each rater, or for each system or criterion."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace

from juryroom.core.spelling import normalized
from studies.formats.columns import Columns, Header
from studies.formats.rating_columns import layout_of
from studies.formats.roles import role_of

# These hold the same table as the raters' sheets, and nobody's own ratings.
NOBODYS = re.compile(
    r"(.+_)?(summary|totals?|average|mean|all|combined|merged|master|template|blank|instructions?|gold|key|consensus"
    r"|adjudicat(ed|ion)|agreement|汇总|模板)(_.+)?|examples?|results?"
)
# These are versions of one table, and only their user knows which counts.
VERSION = re.compile(r"(.+_)?(draft|final|old|new|copy|backup|raw|clean(ed)?|v\d+|副本)(_.+)?")


def without_sheet_names(columns: Columns, names: Collection[str]) -> Columns:
    """A mapping may name a sheet as it would a column, to say what the sheets stand for."""
    sheets = set(map(normalized, names))
    mapping = {
        field: [title for title in titles if normalized(title) not in sheets]
        for field, titles in columns.mapping.items()
    }
    return replace(columns, mapping={field: titles for field, titles in mapping.items() if titles})


def is_meant_to_fit(header: Header, fitting: Header) -> bool:
    """Whether a sheet that lacks a column is a rater's all the same, and must not be passed over."""
    shared = set(map(normalized, header.titles)) & set(map(normalized, fitting.titles)) - {""}
    return len(header.titles) == len(fitting.titles) == len(shared) + 1


def is_nobodys(name: str) -> bool:
    return bool(NOBODYS.fullmatch(normalized(name)))


def role_of_sheets(headers: Mapping[str, Header], raters: Mapping[str, set[str]], columns: Columns) -> str | None:
    """Returns the field that the sheets' names stand for, "" if their rows name their raters, or None if it is unclear.

    `raters` has the raters that the first rows of each sheet name.
    """
    given = set[str]()
    for header in headers.values():
        layout = layout_of(header)
        given.update(layout.fields, *layout.answers.values())
        given.update(("system",) if layout.votes else ())
    role = role_of(headers, columns)
    if role in ("system", "criterion", "group") and role not in given:
        return role
    if role != "rater" and any(VERSION.fullmatch(normalized(name)) or name.endswith("(2)") for name in headers):
        return None
    if "rater" not in given:
        return "rater" if role in (None, "rater") or all(map(str.isdigit, headers)) else None
    everyone = [rater for named in raters.values() for rater in named]
    return "" if all(raters.values()) and len(set(everyone)) == len(everyone) else None
