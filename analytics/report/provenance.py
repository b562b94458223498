"""For the templates: a result cut in other ways, and how its study was run."""

from itertools import zip_longest
from typing import Any

from analytics.report.figures import ANY_ANSWER, ANY_SIDE
from analytics.results.study.conduct import day, who_rated
from juryroom.core.wording import counted, listed, say, with_semicolons
from studies.content.text_changes import describe_change

CAUSES = {
    "unclear_rubric": say("an unclear rubric"),
    "several_right_answers": say("several right answers"),
    "rater_error": say("a rater’s error"),
}
VARIANTS = {
    "as_reported": say("As reported"),
    "with_excluded": say("With the excluded judgments"),
    "with_overrun": say("With the answers that came after the last look"),
    "with_adjudication": say("With the adjudicator’s answers"),
    "ties_dropped": say("With ties left out"),
    "ties_as_half": say("With ties as half a win each"),
}
BEHIND = {
    "as_reported": {"including": ""},
    "with_excluded": {"including": "excluded"},
    "with_overrun": {"including": "overrun"},
    "with_adjudication": {"adjudicated": "yes"},
    "ties_dropped": {"answer": ANY_SIDE},
    "ties_as_half": {"answer": ANY_ANSWER},
}


def cuts_of(results: dict[str, Any]) -> list[dict[str, Any]]:
    """Tables, each with a heading, a note, and rows with a name and the filters that find their units."""
    variants = [(VARIANTS[row["variant"]], row, BEHIND[row["variant"]]) for row in results["sensitivity"]]
    tables: list[tuple[str, str, list[Any]]] = [(say("With and without"), "", variants if variants[1:] else [])]
    for field in dict.fromkeys(row["field"] for row in results["slices"]):
        own = (row for row in results["slices"] if row["field"] == field)
        rows = [(row["value"], row, {"slice": f"{field}: {row['value']}"}) for row in own]
        tables.append((say("By {field}", field=field), say("Each interval is widened for the number of values."), rows))
    groups = [(row["group"], row, {"group": row["group"]}) for row in results["groups"]]
    tables.append((say("By group of raters"), say("Each interval is widened for the number of groups."), groups))
    earlier = [
        (say("Wording {number}", number=number), row, {"wording": row["rubric_revisions"][0]})
        for number, row in enumerate(results.get("earlier_revisions", []), start=1)
    ]
    tables.append((say("Under earlier wordings of the rubric"), say("These are not in the results above."), earlier))
    found = []
    for heading, note, rows in tables:
        pair = next((row["difference"]["systems"] for _, row, _ in rows if row["difference"]), None)
        if pair or any("mean" in entry for _, row, _ in rows for entry in row["systems"]):
            found.append({"heading": heading, "note": note, "rows": rows, "pair": pair})
    return found


def provenance_of(document: dict[str, Any]) -> dict[str, Any] | None:
    study = document.get("study", {})
    if "facts" not in study:
        return None
    causes = [
        say("{units} for {cause}", units=counted(row["units"], "unit"), cause=CAUSES[row["cause"]])
        for row in study["adjudications"]
    ]
    return study | {
        "who": who_rated(study["raters"]),
        "internal": next((one["message"] for one in document["caveats"] if one["code"] == "internal_panel"), ""),
        "causes": with_semicolons(causes),
        "amendments": [
            row | {"day": day(row["created_at"]), "changes": list(map(describe_change, row["changes"]))}
            for row in study["amendments"]
        ],
    }


def looks_of(document: dict[str, Any]) -> list[dict[str, Any]]:
    """Those that were taken and, while it runs, the next."""
    if not (sequence := document.get("sequence")):
        return []
    rows = []
    for planned, look, released in zip_longest(sequence["planned"], sequence["looks"], sequence["rounds"]):
        pairs = [
            say("{system} against {other}", system=a, other=b) for a, b in (released and released["comparisons"]) or []
        ]
        rows.append(
            planned | {"look": look, "spent_on": listed(pairs) if len(pairs) <= 3 else counted(len(pairs), "pair")}
        )
    return rows[: len(sequence["looks"]) + (sequence["state"] == "running")]
