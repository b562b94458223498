"""The results document, from a table of votes. It needs no server and no database."""

from collections.abc import Mapping, Sequence
from typing import Any

from analytics.document.caveats import Caveat, caveat
from analytics.document.criterion import describe_criterion
from analytics.document.raters import GoldRecord, describe_raters
from analytics.stats.drift import Cusum
from analytics.table import VoteTable
from studies.wording import listed

# Raise it with any change to what a document holds, and every stored one is computed again.
VERSION = 1


def results_document(
    table: VoteTable,
    keys: Sequence[str],
    *,
    gold: Mapping[str, GoldRecord] | None = None,
    cusum: Cusum | None = None,
    caveats: Sequence[Caveat] = (),
) -> dict[str, Any]:
    described = {key: describe_criterion(table, key) for key in keys}
    raters = describe_raters(table, gold or {}, cusum)
    found = list(caveats)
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
