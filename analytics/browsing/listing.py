"""One page of a study's cases, or of the units whose answers match."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from django.core.paginator import Paginator
from django.db.models import Count
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from analytics.browsing.filters import JUDGE, MOST_CHOICES, Filters, is_in_slice, matching_answers, matching_cases
from analytics.browsing.index import Index, index_of
from analytics.report import figures
from analytics.report.charts import PAIRWISE_LABELS
from analytics.report.figures import ANY_ANSWER, ANY_SIDE
from analytics.report.provenance import VARIANTS
from analytics.stats.arrays import Codes, Mask, count_distinct
from juryroom.core.counts import counted
from juryroom.core.messages import with_commas
from studies.content.turns import opening_of
from studies.formats.failures import FAILED
from studies.judges.records import locked_among
from studies.models import Study
from studies.protocol.forms.base import WRITTEN, Criterion
from studies.protocol.forms.pairwise import SIDES
from studies.work import sealing

PER_PAGE = 50
INCLUDING = {name: VARIANTS[f"with_{name}"] for name in ("excluded", "overrun")}
ANSWER_NAMES = {
    **figures.STATES,
    ANY_ANSWER: figures.STATES["answered"],
    ANY_SIDE: gettext_lazy("Either is better"),
    FAILED: gettext_lazy("No usable reply"),
}
LOCKED_ROW = {"answers": gettext_lazy("Not shown, as this case is locked"), "all_answers": "", "raters_own": ""}


def page_of_cases(study: Study, asked: Filters, number: str | None, *, sealed: bool) -> dict[str, Any]:
    """Returns the context of a page of the cases that match, without their answers."""
    cases = matching_cases(study, asked, sealed=sealed)
    keys: Any = cases.values_list("key", flat=True)
    if asked.slice:
        keys = [
            key
            for key, slices in cases.values_list("key", "slices")
            if is_in_slice(sealing.visible_slices(study, slices), asked)
        ]
    page = Paginator(keys, PER_PAGE).get_page(number)
    shown = study.cases.filter(key__in=list(page)).annotate(size=Count("outputs")).order_by("pk")
    rows = [
        {"case": key, "prompt": opening_of(prompt), "outputs": counted(size, "output")}
        for key, prompt, size in shown.values_list("key", "prompt", "size")
    ]
    return {"page": page, "rows": rows, "total": counted(page.paginator.count, "case")}


def page_of_units(study: Study, asked: Filters, number: str | None) -> dict[str, Any]:
    """Returns the context of a page of the units whose answers match, with the choices for the filters."""
    index = index_of(study, asked.scope)
    raw_scope = replace(asked.scope, adjudicated=False, including="")
    raw = index if raw_scope == asked.scope else index_of(study, raw_scope)
    keep = matching_answers(study, index, asked)
    units = np.flatnonzero(np.bincount(index.unit[keep]))
    page = Paginator(range(len(units)), PER_PAGE).get_page(number)
    shown = units[list(page)]
    on_page = np.flatnonzero(np.isin(index.unit, shown))
    criterion = study.protocol.by_key[asked.criterion]
    rows = [_unit_row(index, on_page[index.unit[on_page] == unit], keep, raw, criterion) for unit in shown]
    if asked.source == JUDGE:
        locked = locked_among(study, [row["case"] for row in rows])
        rows = [row | LOCKED_ROW if row["case"] in locked else row for row in rows]
    prompts = dict(study.cases.filter(key__in=[row["case"] for row in rows]).values_list("key", "prompt"))
    answers = [ANY_ANSWER, ANY_SIDE] if index.compares else [ANY_ANSWER]
    answers += [*index.answers[:MOST_CHOICES], *filter(None, [asked.answer])]
    if criterion.is_written:  # Its one label would only repeat the choice of any answer.
        answers = [answer for answer in answers if answer != WRITTEN]
    return {
        "page": page,
        "rows": [row | {"prompt": opening_of(prompts.get(row["case"], ""))} for row in rows],
        "total": _describe_total(index, keep, len(units), asked.source == JUDGE),
        "note": _describe_omissions(index, keep, asked),
        "compares": index.compares,
        "narrowed": list(_filters_from_links(study, index, asked)),
        "raters": [name for name in index.raters if name][: 10 * MOST_CHOICES],
        "groups": [name for name in index.groups if name][:MOST_CHOICES],
        "answers": [(name, ANSWER_NAMES.get(name, name)) for name in dict.fromkeys(answers)],
        "systems": [name for name in index.systems if name],
    }


def _filters_from_links(study: Study, index: Index, asked: Filters) -> Iterator[tuple[str, str, str]]:
    """Lists the filters that a link has set, each with its name, its value and what it does."""
    if asked.including in INCLUDING:
        yield "including", asked.including, str(INCLUDING[asked.including])
    if asked.wording:
        yield "wording", asked.wording, _("Under an earlier wording of the rubric")
    if index.item:
        criterion = study.protocol.by_key[asked.criterion]
        texts = {item.key: item.text for item in criterion.items_for({})}
        texts |= {name: str(part.heading) for name, part in criterion.part_measures.items()}
        yield "item", asked.item, _("Answers on: {item}").format(item=texts.get(index.item, index.item))
    if cell := asked.cell_in(index):
        row, column = (PAIRWISE_LABELS[index.answers[at]] if index.compares else index.answers[at] for at in cell)
        yield "cell", asked.cell, _("One rater chose “{row}”, and another “{column}”").format(row=row, column=column)


def _unit_row(index: Index, rows: Codes, keep: Mask, raw: Index, criterion: Criterion) -> dict[str, Any]:
    """Returns a unit's row. An adjudicator's answer stands in for each rater's, so `raw` has their own."""
    case, systems = index.cases[index.case[rows[0]]], _systems_of(index, rows[0])
    answers = raters_own = _count_answers(index, rows)
    if raw is not index and case in raw.cases:
        of_the_case = np.flatnonzero(raw.case == raw.cases.index(case)).tolist()
        raters_own = _count_answers(raw, [row for row in of_the_case if _systems_of(raw, row) == systems])

    def in_words(counts: Counter[str]) -> str:
        if criterion.is_written and WRITTEN in counts:
            return _describe_written_answers(criterion, counts)
        return str(figures.describe_answers(counts, systems, pairwise=index.compares))

    return {
        "case": case,
        "systems": systems,
        "answers": in_words(_count_answers(index, rows[keep[rows]])),
        "all_answers": "" if keep[rows].all() else in_words(answers),
        "raters_own": "" if raters_own == answers else in_words(raters_own),
        "disputed": index.disputed[rows].any(),
    }


def _describe_written_answers(criterion: Criterion, counts: Counter[str]) -> str:
    written = criterion.count_in_words(counts[WRITTEN])
    others = {label: count for label, count in counts.items() if label != WRITTEN}
    return str(with_commas([written, figures.describe_answers(others, [], pairwise=False)]) if others else written)


def _systems_of(index: Index, row: int) -> list[str]:
    return sorted({index.systems[index.left[row]], index.systems[index.right[row]]} - {""})


def _count_answers(index: Index, rows: Iterable[int]) -> Counter[str]:
    """Counts the answers in these rows. A pair's `first` is the system that is first by name."""
    counts: Counter[str] = Counter()
    for row in rows:
        answer = index.answers[index.answer[row]]
        is_turned = index.compares and answer in SIDES and index.left[row] > index.right[row]
        counts[SIDES[1 - SIDES.index(answer)] if is_turned else answer] += 1
    return counts


def _describe_total(index: Index, keep: Mask, units: int, of_judges: bool) -> str:
    raters = sum(bool(index.raters[code]) for code in np.flatnonzero(np.bincount(index.rater[keep])).tolist())
    counts = {
        "units": counted(units, "unit"),
        "cases": counted(count_distinct(index.case[keep]), "case"),
        "answers": counted(int(keep.sum()), "answer"),
    }
    if of_judges:
        return _("{units} in {cases}, with {answers} by models or metrics, and none by people.").format(**counts)
    return _("{units} in {cases}, with {answers} from {judgments} by {raters}.").format(
        judgments=counted(count_distinct(index.judgment[keep]), "judgment"),
        raters=counted(raters, "rater"),
        **counts,
    )


def _describe_omissions(index: Index, keep: Mask, asked: Filters) -> str:
    """Says what the list leaves out: the locked cases, or a rater's work that these results do not rest on."""
    if asked.source == JUDGE and (asked.answer or asked.winner):
        return _("Only the tuning cases are filtered by a judge’s answer. The locked cases are left out.")
    total = index.judgments_by.get(asked.rater, 0)
    if total <= count_distinct(index.judgment[keep]):
        return ""
    return ngettext(
        "In the whole study, {rater} has {count:,} judgment.",
        "In the whole study, {rater} has {count:,} judgments.",
        total,
    ).format(count=total, rater=asked.rater)
