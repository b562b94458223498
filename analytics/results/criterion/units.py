"""Results unit by unit: where raters disagree, and the label derived for each."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from analytics.results.criterion.agreement import Answers
from analytics.stats import consensus
from analytics.stats.agreement import unit_agreement
from analytics.stats.codes import per_group
from analytics.stats.estimate import Codes, Floats
from analytics.stats.labels import MOST_CATEGORIES

MOST_DISPUTED = 100
MOST_DERIVED = 5000


def disputed(answers: Answers, values: Floats | None) -> dict[str, Any]:
    """Those whose answers lie furthest apart come first: by their `values` if there are any."""
    labels = answers.labels
    agreement, sizes = unit_agreement(labels), labels.sizes
    split = np.flatnonzero(agreement < 1)
    spread = np.zeros(len(split))
    if values is not None:
        mean, square = ((labels.counts @ values**power)[split] / sizes[split] for power in (1, 2))
        spread = (square - mean**2).round(9)
    without_majority = np.ones(len(sizes), dtype=bool)
    cells = labels.counts.tocoo()
    without_majority[cells.row[2 * cells.data > sizes[cells.row]]] = False
    # Sorting only those that can make the list is much quicker than sorting all.
    near_top = spread >= np.sort(spread)[-MOST_DISPUTED:].min(initial=np.inf)
    listed = split[near_top][np.lexsort((-sizes[split[near_top]], agreement[split[near_top]], -spread[near_top]))]
    return {
        "of": labels.basis.units,
        "any_disagreement": len(split),
        "no_majority": int(without_majority[split].sum()),
        "units": list(_described(answers, listed[:MOST_DISPUTED])),
    }


def derived_labels(answers: Answers) -> dict[str, Any]:
    if np.count_nonzero(answers.labels.sizes) > MOST_DERIVED:
        return {
            "units": [],
            "left_out": f"There are more than {MOST_DERIVED:,} units. `juryroom analyze --units` has all.",
        }
    return {"units": list(every_unit(answers))}


def every_unit(answers: Answers) -> Iterator[dict[str, Any]]:
    """`dawid_skene` is null throughout where no two raters share a unit, as it then has nothing to go on."""
    labels, names = answers.labels, answers.scale.labels
    units = np.flatnonzero(labels.sizes)
    model = consensus.dawid_skene(labels) if labels.basis.units and labels.categories <= MOST_CATEGORIES else None
    for unit, entry in zip(units.tolist(), _described(answers, units), strict=True):
        found = model is not None and model.label[unit] != consensus.NONE
        yield entry | {
            "dawid_skene": names[model.label[unit]] if model and found else None,
            "dawid_skene_probability": round(float(model.probability[unit]), 6) if model and found else None,
        }


def _described(answers: Answers, units: Codes) -> Iterator[dict[str, Any]]:
    table, counts, names = answers.table, answers.labels.counts, answers.scale.labels
    majority, a_row = consensus.majority(answers.labels), per_group(answers.unit, np.arange(len(answers.unit)))
    for unit in units.tolist():
        row, cells = a_row[unit], slice(counts.indptr[unit], counts.indptr[unit + 1])
        systems = sorted({table.left[row], table.right[row] if table.are_votes else table.left[row]})
        yield {
            "case": table.cases[table.case[row]],
            "systems": [table.systems[system] for system in systems if table.systems[system]],
            "counts": {
                names[label]: int(n) for label, n in zip(counts.indices[cells], counts.data[cells], strict=True)
            },
            "majority": None if majority[unit] == consensus.NONE else names[majority[unit]],
        }
