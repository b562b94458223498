"""The results document, from a table of ratings. It needs no server and no database."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from analytics.document import low_agreement, units
from analytics.document.caveats import Caveat, caveat
from analytics.document.choices import Choices
from analytics.document.labelled import describe_labels, label_answers
from analytics.document.pairwise import describe_votes, vote_answers
from analytics.document.raters import GoldRecord, describe_raters
from analytics.document.scale import STATES
from analytics.stats.drift import Cusum
from analytics.table import RatingTable
from studies.wording import counted, listed

# Raise it with any change to what a document holds, and every stored one is computed again.
VERSION = 1
MANY = 0.2


def results_document(
    table: RatingTable,
    keys: Sequence[str],
    choices: Choices,
    *,
    gold: Mapping[str, GoldRecord] | None = None,
    cusum: Cusum | None = None,
    caveats: Sequence[Caveat] = (),
) -> dict[str, Any]:
    described = {key: _describe(table.of(key), choices) for key in keys}
    raters = describe_raters(table, gold or {}, cusum)
    found = [*caveats, *_source_caveats(table)]
    if drifting := [rater["rater"] for rater in raters if rater["drift"] and rater["drift"]["alarm"]]:
        message = f"Misses on hidden gold raised the drift alarm for {listed(drifting)}. Their votes are still counted."
        found.append(caveat("drift_alarm", message))
    for key, (_, own) in described.items():
        for item in own:
            if all(item in others for _, others in described.values()):
                found += [item] * (item not in found)
            else:
                found.append(caveat(item["code"], f"On {key}: {item['message']}"))
    return {"criteria": {key: results for key, (results, _) in described.items()}, "raters": raters, "caveats": found}


def unit_rows(table: RatingTable, keys: Sequence[str], choices: Choices) -> Iterator[dict[str, Any]]:
    """Every unit's raw distribution and derived labels, however many there are."""
    for key in keys:
        answers = vote_answers(table.of(key)) if table.are_votes else label_answers(table.of(key), choices)[0]
        yield from ({"criterion": key} | unit for unit in units.every_unit(answers))


def _describe(table: RatingTable, choices: Choices) -> tuple[dict[str, Any], list[Caveat]]:
    if table.are_votes:
        answers = vote_answers(table)
        results, caveats = describe_votes(answers, choices)
    else:
        answers, label, on_reading = label_answers(table, choices)
        results, caveats = describe_labels(answers, label, choices)
        caveats = on_reading + caveats
    agreement, table = results["agreement"], answers.table
    results["counts"] = {
        "judgments": len(table.case),
        "units": agreement["alpha"]["counts"]["units"],
        "cases": int(np.count_nonzero(np.bincount(table.case))),
        "raters": agreement["alpha"]["counts"]["raters"],
        **results["counts"],
    }
    agreement["explanation"] = low_agreement.explanation(answers, results)
    caveats += _answer_caveats(results["counts"])
    results["derived_labels"] = units.derived_labels(answers)
    caveats += low_agreement.agreement_caveats(agreement, compares_systems=bool(results["differences"]))
    return results, caveats


def _answer_caveats(counts: dict[str, int]) -> Iterator[Caveat]:
    total, withheld = counts["judgments"], sum(counts[state] for state in STATES)
    if withheld > MANY * total:
        message = f"In {withheld / total:.0%} of judgments the rater could not tell, abstained, or found no question to"
        yield caveat("many_non_answers", f"{message} answer. The results rest on the other {total - withheld:,}.")
    if counts.get("both_bad", 0) > MANY * total:
        message = f"In {counts['both_bad'] / total:.0%} of judgments both outputs were bad."
        yield caveat(
            "many_both_bad", f"{message} A ranking counts those as ties, and does not say that any system is good."
        )


def _source_caveats(table: RatingTable) -> Iterator[Caveat]:
    if table.not_human:
        yield caveat("not_human", f"This leaves out {counted(table.not_human, 'row')} by judges or metrics.")
    if table.cases[:1] == [""]:
        message = "The ratings name no case, so each counts as a case of its own. If several share a prompt"
        yield caveat("no_cases", f"{message}, the intervals are too narrow.")
    elif len(set(map(str.casefold, table.cases))) < len(table.cases):
        spellings: dict[str, str] = {}
        twin = next(case for case in table.cases if spellings.setdefault(case.casefold(), case) != case)
        message = f"Cases such as “{twin}” and “{spellings[twin.casefold()]}” differ only in letter case."
        yield caveat("case_spellings", f"{message} They count as different cases.")
