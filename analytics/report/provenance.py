"""For the templates: a result cut in other ways, and how its study was run."""

import json
import textwrap
from itertools import zip_longest
from typing import Any

from analytics.document.criterion import VARIANTS
from analytics.study.conduct import day, who_rated
from tenancy.wording import counted, listed

CAUSES = {
    "unclear_rubric": "an unclear rubric",
    "several_right_answers": "several right answers",
    "rater_error": "a rater’s error",
}


def cuts_of(results: dict[str, Any]) -> list[dict[str, Any]]:
    """Tables, each with a heading, a note and named rows."""
    corrected = "Each interval is widened for the number of {}."
    variants = [(VARIANTS.get(row["variant"], "as reported").capitalize(), row) for row in results["sensitivity"]]
    tables = [("With and without", "", variants if variants[1:] else [])]
    for field in dict.fromkeys(row["field"] for row in results["slices"]):
        rows = [(row["value"], row) for row in results["slices"] if row["field"] == field]
        tables.append((f"By {field}", corrected.format("values"), rows))
    tables.append(
        ("By group of raters", corrected.format("groups"), [(row["group"], row) for row in results["groups"]])
    )
    earlier = [(f"Wording {number}", row) for number, row in enumerate(results.get("earlier_revisions", []), start=1)]
    tables.append(("Under earlier wordings of the rubric", "These are not in the results above.", earlier))
    found = []
    for heading, note, rows in tables:
        pair = next((row["difference"]["systems"] for _, row in rows if row["difference"]), None)
        if pair or any("mean" in entry for _, row in rows for entry in row["systems"]):
            found.append({"heading": heading, "note": note, "rows": rows, "pair": pair})
    return found


def provenance_of(document: dict[str, Any]) -> dict[str, Any] | None:
    study = document.get("study", {})
    if "facts" not in study:
        return None
    return study | {
        "who": who_rated(study["raters"]),
        "internal": next((one["message"] for one in document["caveats"] if one["code"] == "internal_panel"), ""),
        "causes": [(row["units"], CAUSES[row["cause"]]) for row in study["adjudications"]],
        "amendments": [
            row | {"day": day(row["created_at"]), "changes": list(map(_change, row["changes"]))}
            for row in study["amendments"]
        ],
    }


def looks_of(document: dict[str, Any]) -> list[dict[str, Any]]:
    """Those that were taken and, while it runs, the next."""
    if not (sequence := document.get("sequence")):
        return []
    rows = []
    for planned, look, released in zip_longest(sequence["planned"], sequence["looks"], sequence["rounds"]):
        pairs = [" against ".join(pair) for pair in (released and released["comparisons"]) or []]
        rows.append(
            planned | {"look": look, "spent_on": listed(pairs) if len(pairs) <= 3 else counted(len(pairs), "pair")}
        )
    return rows[: len(sequence["looks"]) + (sequence["state"] == "running")]


def _change(change: dict[str, Any]) -> tuple[str, str, str]:
    before, after = (
        textwrap.shorten(json.dumps(change[side], ensure_ascii=False, sort_keys=True), 600, placeholder=" …")
        for side in ("before", "after")
    )
    return change["key"], before, after
