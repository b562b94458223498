"""A study's cases that match the filters, in order and without their answers."""

from collections.abc import Collection
from functools import lru_cache
from typing import Any

from django.db.models import Count

from analytics.browsing.filters import Filters, is_in_slice, matching_cases
from juryroom.core.counts import counted
from juryroom.core.messages import Text
from juryroom.core.natural_order import natural_key
from studies.content.turns import opening_of
from studies.models import Output, Study
from studies.review import notes
from studies.work import sealing

COUNTED = ("outputs", "judgments", "comments")


class CaseListing:
    def __init__(self, study: Study, asked: Filters, sort: str) -> None:
        self.study, self.asked = study, asked
        keys = _keys_in_order(study, study.revision)
        if asked != Filters():
            matching = self._matching_keys()
            keys = [key for key in keys if key in matching]
        if (column := sort.removeprefix("-")) in COUNTED:
            counts = count_by_case(study, column)
            keys = sorted(keys, key=lambda key: counts.get(key, 0), reverse=sort.startswith("-"))
        self.keys = keys[::-1] if sort == "-case" else keys

    def __len__(self) -> int:
        return len(self.keys)

    @property
    def total(self) -> Text:
        return counted(len(self), "case")

    def case_keys(self) -> list[str]:
        return self.keys

    def at(self, position: int) -> tuple[str, list[str]]:
        """Returns a row's case, and the systems that it is about: none in particular."""
        return self.keys[position], []

    def positions_of(self, case: str) -> list[int]:
        return [self.keys.index(case)] if case in self.keys else []

    def rows(self, positions: range) -> list[dict[str, Any]]:
        keys = [self.keys[position] for position in positions]
        counts = {column: count_by_case(self.study, column, keys) for column in COUNTED}
        return [
            row | {column: counts[column].get(row["case"], 0) for column in COUNTED}
            for row in with_prompts_and_tags(self.study, [{"case": key} for key in keys])
        ]

    def _matching_keys(self) -> set[str]:
        cases = matching_cases(self.study, self.asked)
        if not self.asked.slice:
            return set(cases.values_list("key", flat=True))
        return {
            key
            for key, slices in cases.values_list("key", "slices")
            if is_in_slice(sealing.visible_slices(self.study, slices), self.asked)
        }


@lru_cache(4)
def _keys_in_order(study: Study, revision: int) -> list[str]:
    """No database sorts naturally, so the order is kept here until the study changes."""
    return sorted(study.cases.values_list("key", flat=True), key=natural_key)


def count_by_case(study: Study, column: str, cases: Collection[str] | None = None) -> dict[str, int]:
    """Counts the outputs, the judgments that count, or the comments, of these cases or of all."""
    sources: dict[str, tuple[Any, str]] = {
        "outputs": (Output.objects.filter(case__study=study), "case__key"),
        "judgments": (study.judgments.counted(), "case__key"),
        "comments": (notes.comments_of(study), "case"),
    }
    rows, key = sources[column]
    if cases is not None:
        rows = rows.filter(**{f"{key}__in": cases})
    return dict(rows.order_by().values_list(key).annotate(Count("pk")))


def with_prompts_and_tags(study: Study, rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    keys = {row["case"] for row in rows}
    cases = {
        key: {"prompt": opening_of(prompt), "withdrawn": bool(withdrawal)}
        for key, prompt, withdrawal in study.cases.filter(key__in=keys).values_list("key", "prompt", "withdrawal")
    }
    tags = notes.tags_by_case(study, keys)
    return [row | cases.get(row["case"], {"prompt": ""}) | {"tags": tags.get(row["case"], [])} for row in rows]
