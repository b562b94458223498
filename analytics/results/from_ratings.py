"""The results document, from a table of ratings. It needs no server and no database."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from analytics.results.calibration.describe import with_judges
from analytics.results.calibration.machines import Machines
from analytics.results.criterion import units
from analytics.results.criterion.caveats import Caveat, caveat
from analytics.results.criterion.choices import Choices
from analytics.results.criterion.describe import Evidence, answers_of, describe_criterion
from analytics.results.criterion.raters import describe_raters
from analytics.results.table import RatingTable
from analytics.results.types.document import RatingResults
from analytics.stats import confidence
from analytics.stats.codes import distinct
from juryroom.core.wording import counted, say

# Raise it with any change to what a document holds, and every stored one is computed again.
VERSION = 6

Described = tuple[dict[str, Any], list[Caveat]]


def results_document(tables: Mapping[str, RatingTable], choices: Choices) -> RatingResults:
    """Computes the results from one table of ratings per criterion."""
    rows_of = {key: table.of(key) for key, table in tables.items()}
    # A file declares no primary criterion, so only one that is called "overall" is taken for it.
    secondary = [key for key, rows in rows_of.items() if key != "overall" and _compares_systems(rows)]
    described = {}
    for key, rows in rows_of.items():
        own_choices = replace(choices, secondary=secondary).for_criterion(key)
        by_people = as_legacy(*describe_criterion(Evidence(rows), own_choices))
        described[key] = with_judges(by_people, rows, _machines(tables[key], key), own_choices)
    raters, caveats = dict[str, Any](), list[Caveat]()
    for table in reversed({id(table): table for table in tables.values()}.values()):
        raters |= {entry.rater: entry for entry in describe_raters(table, {}, None)}
        caveats += [item for item in source_caveats(table) if item not in caveats]
    return RatingResults.model_validate(assembled(described, list(raters.values()), caveats))


def as_legacy(results: Any, caveats: list[Any]) -> Described:  # TRANSITION
    return results.as_legacy(), [caveat.as_legacy() for caveat in caveats]


def _compares_systems(rows: RatingTable) -> bool:
    return bool(len(rows.case)) and (rows.are_votes or distinct(rows.left) > 1)


def _machines(table: RatingTable, key: str) -> Machines:
    if table.machines is None:
        return Machines()
    own = table.machines.of(key)
    return Machines([replace(own, criteria=[""], criterion=np.zeros_like(own.criterion))])


def assembled(
    described: Mapping[str, Described], raters: list[dict[str, Any]], caveats: list[Caveat]
) -> dict[str, Any]:
    """A caveat that holds for every criterion stands once."""
    found = list(caveats)
    for key, (_, own) in described.items():
        for item in own:
            if all(item in others for _, others in described.values()):
                found += [item] * (item not in found)
            else:
                found.append(
                    caveat(item["code"], say("On {criterion}: {message}", criterion=key, message=item["message"]))
                )
    found.sort(key=lambda item: item["code"] not in ("simulated_raters", "low_agreement"))
    criteria = {key: results for key, (results, _) in described.items()}
    return {
        "confidence": confidence.level(),
        "provisional": False,
        "criteria": criteria,
        "raters": raters,
        "caveats": found,
    }


def unit_rows(table: RatingTable, key: str, choices: Choices) -> Iterator[dict[str, Any]]:
    """Every unit's raw distribution and derived labels, however many there are."""
    return ({"criterion": key} | vars(unit) for unit in units.every_unit(answers_of(table, choices)[0]))


def source_caveats(table: RatingTable) -> Iterator[Caveat]:
    if table.machines:
        rows = counted(len(table.machines.case), "row")
        yield caveat(
            "not_human",
            say("The {rows} by judges or metrics are compared with people's, and never added to them.", rows=rows),
        )
    if table.cases[:1] == [""]:
        yield caveat(
            "no_cases",
            say(
                "The ratings name no case, so each counts as a case of its own. If several share a prompt, the "
                "intervals are too narrow."
            ),
        )
    elif len(set(map(str.casefold, table.cases))) < len(table.cases):
        spellings: dict[str, str] = {}
        twin = next(case for case in table.cases if spellings.setdefault(case.casefold(), case) != case)
        yield caveat(
            "case_spellings",
            say(
                "Cases such as “{twin}” and “{spelling}” differ only in letter case. They count as different cases.",
                twin=twin,
                spelling=spellings[twin.casefold()],
            ),
        )
