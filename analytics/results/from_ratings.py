"""The results document, from a table of ratings. It needs no server and no database."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from analytics.results.calibration.describe import with_judges
from analytics.results.calibration.machines import Machines
from analytics.results.criterion import units
from analytics.results.criterion.choices import Choices
from analytics.results.criterion.describe import Described, Evidence, answers_of, describe_criterion
from analytics.results.criterion.raters import describe_raters
from analytics.results.table import RatingTable
from analytics.results.types.base import Caveat
from analytics.results.types.document import RatingResults
from analytics.results.types.raters import RaterResults
from analytics.stats import confidence
from analytics.stats.arrays import distinct
from juryroom.core.messages import Message, plural

# Raise it with any change to what a document holds, and every stored one is computed again.
VERSION = 6


def results_document(tables: Mapping[str, RatingTable], choices: Choices) -> RatingResults:
    """Computes the results from one table of ratings per criterion."""
    rows_of = {key: table.of(key) for key, table in tables.items()}
    # A file declares no primary criterion, so only one that is called "overall" is taken for it.
    secondary = [key for key, rows in rows_of.items() if key != "overall" and _compares_systems(rows)]
    described = {}
    for key, rows in rows_of.items():
        own_choices = replace(choices, secondary=secondary).for_criterion(key)
        by_people = describe_criterion(Evidence(rows), own_choices)
        described[key] = with_judges(by_people, rows, _machines(tables[key], key), own_choices)
    raters, caveats = describe_sources(reversed({id(table): table for table in tables.values()}.values()))
    return RatingResults(
        confidence=confidence.current().level,
        provisional=False,
        criteria={key: results for key, (results, _) in described.items()},
        raters=raters,
        caveats=merge_caveats(caveats, described),
    )


def describe_sources(tables: Iterable[RatingTable]) -> tuple[list[RaterResults], list[Caveat]]:
    """Returns the raters of ratings that were collected elsewhere, and the caveats on how those were recorded."""
    raters, caveats = dict[str, RaterResults](), list[Caveat]()
    for table in tables:
        raters |= {entry.rater: entry for entry in describe_raters(table, {}, None)}
        caveats += [caveat for caveat in _source_caveats(table) if caveat not in caveats]
    return list(raters.values()), caveats


def _compares_systems(rows: RatingTable) -> bool:
    return bool(len(rows.case)) and (rows.are_votes or distinct(rows.left) > 1)


def _machines(table: RatingTable, key: str) -> Machines:
    if table.machines is None:
        return Machines()
    own = table.machines.of(key)
    return Machines([replace(own, criteria=[""], criterion=np.zeros_like(own.criterion))])


def merge_caveats(general: Iterable[Caveat], described: Mapping[str, Described]) -> list[Caveat]:
    """Adds each criterion's caveats to the general ones. One that holds for every criterion stands once."""
    merged = list(general)
    for key, (_, caveats) in described.items():
        for caveat in caveats:
            if not all(caveat in others for _, others in described.values()):
                message = Message("On {criterion}: {message}", criterion=key, message=caveat.message)
                merged.append(Caveat(code=caveat.code, message=message))
            elif caveat not in merged:
                merged.append(caveat)
    return sorted(merged, key=lambda caveat: caveat.code not in ("simulated_raters", "low_agreement"))


def unit_rows(table: RatingTable, key: str, choices: Choices) -> Iterator[dict[str, Any]]:
    """Every unit's raw distribution and derived labels, however many there are."""
    return ({"criterion": key} | vars(unit) for unit in units.every_unit(answers_of(table, choices)[0]))


def _source_caveats(table: RatingTable) -> Iterator[Caveat]:
    if table.machines:
        rows = plural("{count} row", "{count} rows", len(table.machines.case))
        yield Caveat(
            code="not_human",
            message=Message(
                "The {rows} by judges or metrics are compared with people's, and never added to them.", rows=rows
            ),
        )
    if table.cases[:1] == [""]:
        yield Caveat(
            code="no_cases",
            message=Message(
                "The ratings name no case, so each counts as a case of its own. If several share a prompt, the "
                "intervals are too narrow."
            ),
        )
    elif len(set(map(str.casefold, table.cases))) < len(table.cases):
        spellings: dict[str, str] = {}
        twin = next(case for case in table.cases if spellings.setdefault(case.casefold(), case) != case)
        yield Caveat(
            code="case_spellings",
            message=Message(
                "Cases such as “{twin}” and “{spelling}” differ only in letter case. They count as different cases.",
                twin=twin,
                spelling=spellings[twin.casefold()],
            ),
        )
