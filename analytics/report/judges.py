"""For the templates: judges and metrics, in the report and in the console alike."""

from collections.abc import Iterator
from typing import Any

from analytics.report import figures
from analytics.report.charts import confusion_matrix
from juryroom.core.wording import counted, listed, say, with_commas

VERDICTS = {
    "calibrated": (say("calibrated"), "good"),
    "not_calibrated": (say("not calibrated"), "bad"),
    "undecided": (say("undecided"), "warn"),
}
MEASURES = {
    "kappa": ("Cohen’s kappa", ".2f"),
    "weighted_kappa_linear": (say("Kappa, linear weights"), ".2f"),
    "weighted_kappa_quadratic": (say("Kappa, quadratic weights"), ".2f"),
    "raw": (say("Raw agreement"), ".0%"),
    "spearman": ("Spearman’s rho", ".2f"),
    "kendall_tau": ("Kendall’s tau", ".2f"),
}


def judge_parts(document: dict[str, Any], only: str = "") -> list[dict[str, Any]]:
    """One for each criterion that has judges."""
    questions, found = document.get("study", {}).get("questions", {}), []
    for key, results in document["criteria"].items():
        judges = [one for one in results.get("judges", []) if only in ("", one["judge"])]
        style = ".1%" if "ranking" in results or "measure" in results else ".2f"
        between = [one for one in results.get("between_judges", []) if not only or only in one["judges"]]
        mix = None if only or not results.get("mix") else results["mix"]
        if judges:
            found.append(
                {
                    "heading": (questions.get(key) or key) if len(document["criteria"]) > 1 else "",
                    "judges": [_judge(one, "ranking" in results, style) for one in judges],
                    "key": key,
                    "between": between,
                    "mix": mix and mix | {"rows": [row | {"name": name_of(row)} for row in mix["rows"]]},
                    "style": style,
                    "alone": bool(only),
                }
            )
    return found


def name_of(row: dict[str, Any]) -> str:
    systems = row["systems"] or [say("All outputs")]
    name = {
        "mean": systems[0],
        "win_share": say("{system} against all", system=systems[0]),
        "difference": " − ".join(systems),
        "head_to_head": say("{system} against {other}", system=systems[0], other=systems[-1]),
    }[row["measure"]]
    return say("{field}: {message}", field=name, message=row["label"]) if "label" in row else name


def coverage_of(one: dict[str, Any]) -> str:
    counts = one["counts"]
    reach = one["about"].get("reach") or {"asked": counts["units"], "units": counts["units"]}
    not_asked = reach["units"] - reach["asked"]
    if reach["asked"] == counts["units"] or not not_asked:
        units = counted(counts["units"] + not_asked, "unit")
        parts = [say("It labelled {count:,} of {units}", count=counts["labelled"], units=units)]
        if not_asked:
            parts.append(say("has not been asked about {count:,}", count=not_asked))
    else:
        # What the criterion counts is not what the judge was shown, as a ranking holds several pairs.
        parts = [
            say(
                "It has been asked about {asked:,} of the study’s {units}. They hold {held:,} pairs or outputs, of "
                "which it labelled {count:,}",
                asked=reach["asked"],
                units=counted(reach["units"], "unit"),
                held=counts["units"],
                count=counts["labelled"],
            )
        ]
    if counts["abstained"]:
        parts.append(say("abstained on {count:,}", count=counts["abstained"]))
    if counts["split"]:
        parts.append(say("contradicted itself on {count:,}", count=counts["split"]))
    if counts["failures"]:
        answers = counted(counts["answers"], "answer")
        parts.append(say("failed in {count:,} of {answers}", count=counts["failures"], answers=answers))
    return say(
        "{labelled}. It is held against {judgments} on {units}.",
        labelled=listed(parts),
        judgments=counted(counts["human_judgments"], "human judgment"),
        units=counted(counts["shared_units"], "unit"),
    )


def _judge(one: dict[str, Any], pairwise: bool, style: str) -> dict[str, Any]:
    combined = one["combined"]
    return one | {
        "badge": VERDICTS[one["verdict"]],
        "deciding": one[one["decided_by"]],
        "deciding_ceiling": one["ceiling"][one["decided_by"]],
        "notes": list(_notes(one)),
        "measures": [
            (name, form, one[key], one["ceiling"][key], one["against_majority"].get(key))
            for key, (name, form) in MEASURES.items()
            if one[key]["value"] is not None
        ],
        "rules": with_commas(
            say("{said} as {becomes}", said=rule["said"], becomes=rule["becomes"])
            for rule in (one["mapping"] or {}).get("rules", [])
        ),
        "matrix": confusion_matrix(one["confusion"], pairwise),
        "leanings": [row for row in _leanings(one, style) if row[1]["value"] is not None],
        "slices": [
            row
            | {
                "badge": VERDICTS[row["verdict"]],
                "deciding": row[one["decided_by"]],
                "deciding_ceiling": row["ceiling"][one["decided_by"]],
            }
            for row in one["slices"]
        ],
        "estimates": [
            row | {"name": name_of(row), "style": ".1%" if "label" in row else style} for row in combined["estimates"]
        ]
        if combined
        else [],
        "by_rater": combined and any(row["for_these_raters"] != row["combined"] for row in combined["estimates"]),
        "too_few_cases": combined and any(row["too_few_cases"] for row in combined["estimates"]),
    }


def _notes(one: dict[str, Any]) -> Iterator[str]:
    yield from [coverage_of(one)] * bool(one["counts"]["units"])
    if len(one["ranking"]) > 1 and not one["counts"]["human_judgments"]:
        yield say("Its own order, which no person has checked, is {systems}.", systems=" > ".join(one["ranking"][:10]))
    if one["tuned_on"] == "tuning_cases":
        yield say("The tuning cases may have shaped it, so its agreement is from the locked cases alone.")
    ceiling = one["ceiling"][one["decided_by"]]
    if ceiling["high"] is not None and ceiling["high"] < one["bar"] and one["verdict"] != "calibrated":
        yield say(
            "People reach only {kappa} with each other, so no judge is likely to pass. "
            "A clearer rubric would help both.",
            kappa=figures.figure(ceiling["value"]),
        )
    if one["verdict"] == "calibrated" and (tried := one["about"].get("judges_tried", 0)) > 1:
        yield say(
            "{count} judges or versions were tried on these labels. The best of several looks better than it is.",
            count=tried,
        )


def _leanings(one: dict[str, Any], style: str) -> Iterator[tuple[str, dict[str, Any], str]]:
    bias, own = one["bias"], with_commas(one["bias"]["own_systems"][:5])
    yield say("Picks the first output"), one["first_position_rate"], ".0%"
    if one["first_position_rate"]["value"] is not None:
        yield say("People pick the first output"), bias["peoples_first_position_rate"], ".0%"
    yield say("Favours longer outputs more than people do, by"), bias["length"], f"+{style}"
    yield say("Favours its own family ({own}) more than people do, by", own=own), bias["own_family"], f"+{style}"
    yield say("Its answer holds in the other order"), one["consistency"]["orders"], ".0%"
    yield say("Its answer holds when asked again"), one["consistency"]["repeats"], ".0%"
    yield say("Ranks the systems as people do: Spearman’s rho"), one["ranking_agreement"]["spearman"], ".2f"
    yield say("Ranks the systems as people do: Kendall’s tau"), one["ranking_agreement"]["kendall_tau"], ".2f"
