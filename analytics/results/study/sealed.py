"""The sealed view of a results document. It keeps only what is listed here, so nothing new can slip through."""

from typing import Any

COUNTS = ("judgments", "units", "cases", "raters", "answered", "unknown", "not_applicable", "abstain")
AGREEMENT = (
    *(
        "level",
        "bar",
        "alpha",
        "alpha_by_level",
        "raw",
        "fleiss_kappa",
        "gwet_ac1",
        "icc",
        "kendall_w",
        "by_rater",
        "by_group",
    ),
    *(
        f"{mean}{name}"
        for mean in ("", "mean_")
        for name in ("cohen_kappa", "weighted_kappa_linear", "weighted_kappa_quadratic")
    ),
)
CAVEATS = {
    *(
        "simulated_raters",
        "pilot",
        "incomplete",
        "surplus",
        "imported",
        "below_min_raters",
        "no_overlap",
        "drift_alarm",
    ),
    *("no_exam", "no_hidden_gold", "no_breaks", "hidden_gold_ran_out", "unadjudicated", "reworded", "two_sources"),
    *("no_repeats", "no_senior_review", "retired_gold", "suspect_gold", "units_withdrawn", "provisional"),
}


def sealed_view(document: dict[str, Any]) -> dict[str, Any]:
    def kept(part: dict[str, Any], names: tuple[str, ...]) -> dict[str, Any]:
        return {name: part[name] for name in names if name in part}

    criteria = {
        key: {
            "form": results["form"],
            "counts": kept(results["counts"], COUNTS),
            "agreement": kept(results["agreement"], AGREEMENT),
        }
        for key, results in document["criteria"].items()
    }
    return kept(document, ("confidence", "provisional")) | {
        "criteria": criteria,
        "raters": [
            one | {"counts": kept(one["counts"], ("judgments", "exam", "hidden_gold"))} for one in document["raters"]
        ],
        "caveats": [caveat for caveat in document["caveats"] if caveat["code"] in CAVEATS],
        "study": kept(document.get("study", {}), ("title", "primary", "questions")),
    }
