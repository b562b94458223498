"""A checklist item by item: how often each is failed, by which system, and how far raters agree on it."""

from dataclasses import replace

import numpy as np

from analytics.results.criterion.options import Options
from analytics.results.study.answers import part_id
from analytics.results.table import RatingTable
from analytics.results.types.base import Caveat, Estimate
from analytics.results.types.criterion import ChecklistItem, ItemAgreement, SystemFailures
from analytics.stats import agreement
from analytics.stats.arrays import Mask, per_group, renumber
from analytics.stats.labels import Labels
from analytics.stats.means import Clusters
from juryroom.core.messages import Message
from studies.protocol.checklist_items import MAX_ITEMS, Item, items_in
from studies.protocol.forms.base import Criterion

MOST_LISTED = 5000
METHOD = "Failure rate"


def describe_items(
    criterion: Criterion, ratings: RatingTable, options: Options
) -> tuple[list[ChecklistItem], list[Caveat]]:
    """Returns each item's failure rates and agreement. To fail is to lack something wanted, or to show a fault."""
    table = options.cases.applied_to(ratings.where(ratings.is_named("criterion")))
    names, declared = table.criteria, {item.key: item for item in criterion.items_for({})}
    items: dict[int, Item] = {
        code: declared.get(name) or items_in(f"- {name}")[0] for code, name in enumerate(names) if name
    }
    faults = np.array([code in items and items[code].weight < 0 for code in range(len(names))], dtype=bool)
    failed = _is_met(table) == faults[table.criterion]
    raters = None if options.fixed_panel else table.rater
    rates = Clusters(table.cluster, raters, table.criterion, len(names), table.weight).rates(failed).estimates(METHOD)
    by_size = sorted(items, key=lambda code: (-rates[code].n, -(rates[code].value or 0)))
    entries = {}
    for place, code in enumerate(by_size[:MOST_LISTED]):
        rows = table.criterion == code if place < MAX_ITEMS else None
        entries[code] = ChecklistItem(
            key=names[code] if declared else None,
            text=items[code].text,
            weight=items[code].weight,
            id=part_id(names[code]),
            failure_rate=Estimate.of(rates[code]),
            systems=None if rows is None else _failures_by_system(table.where(rows), failed[rows], options),
            agreement=None if rows is None else _agreement(table.where(rows)),
        )
    order = list(declared)
    listed = sorted(entries, key=lambda code: order.index(names[code]) if declared else -(rates[code].value or 0))
    message = Message(
        "Failure rates are listed for the {most_listed:,} points of the checklist with the most answers, of {count:,}.",
        most_listed=MOST_LISTED,
        count=len(items),
    )
    caveats = [Caveat(code="items_cut", message=message)] if len(items) > MOST_LISTED else []
    return [entries[code] for code in listed], caveats


def _is_met(table: RatingTable) -> Mask:
    return table.answer == (table.answers.index("yes") if "yes" in table.answers else -1)


def _failures_by_system(table: RatingTable, failed: Mask, options: Options) -> list[SystemFailures]:
    table = replace(table, rater=np.zeros_like(table.rater)) if options.fixed_panel else table
    system = renumber(table.left)
    names = [table.systems[code] for code in per_group(system, table.left)]
    rates = Clusters(table.cluster, table.rater, system, len(names), table.weight).rates(failed).estimates(METHOD)
    return [
        SystemFailures(system=name, failure_rate=Estimate.of(rate))
        for name, rate in zip(names, rates, strict=True)
        if name
    ]


def _agreement(table: RatingTable) -> ItemAgreement:
    labels = Labels(renumber(table.case, table.left), table.cluster, table.rater, _is_met(table).astype(np.int64), 2)
    return ItemAgreement(alpha=Estimate.of(agreement.alpha(labels)), raw=Estimate.of(agreement.raw_agreement(labels)))
