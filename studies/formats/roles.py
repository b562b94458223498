"""Working out what a set of names stands for: the sheets of a workbook, or one level of a header."""

import re
from collections.abc import Collection, Mapping, Sequence

from juryroom.core.spelling import normalized
from studies.formats.columns import Columns
from studies.formats.rating_columns import NUMBERED_RATER
from studies.formats.wide import is_named_like_a_model

ROLES = ("case", "rater", "system", "criterion", "group")
LETTERED_SYSTEM = re.compile(r"(system|model|response|output|reply|answer|version|variant)_?[a-e]|(system|model)_?\d+")
NUMBERED_CASE = re.compile(r"((q|qid|question|item|case|prompt|task|example|sample|text|batch|part)_?)?\d+")
USUAL_CRITERIA = {
    *("accuracy", "adequacy", "clarity", "coherence", "completeness", "conciseness", "consistency", "correctness"),
    *("factuality", "faithfulness", "fluency", "grammar", "grammaticality", "harmlessness", "helpfulness"),
    *("informativeness", "naturalness", "quality", "readability", "relevance", "safety", "style", "tone"),
}
LONGEST_NAME = 40


def role_of(names: Collection[str], columns: Columns, systems: Collection[str] = ()) -> str | None:
    """Returns the field that the mapping gives one of the names, or else the one that the names suggest."""
    keys = set(map(normalized, names))
    if role := _mapped_role(keys, columns.mapping):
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


def _mapped_role(keys: set[str], mapping: Mapping[str, Sequence[str]]) -> str | None:
    return next((role for role in ROLES if not keys.isdisjoint(map(normalized, mapping.get(role, ())))), None)
