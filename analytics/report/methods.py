"""A methods paragraph that could go into a paper. It names only what was done to these ratings."""

from collections.abc import Iterator
from typing import Any

from analytics.report.figures import figure
from analytics.stats import confidence
from tenancy.wording import counted

TWO_WAY = (
    "The {} intervals use standard errors clustered by case and by rater (Cameron, Gelbach and Miller, 2011), never "
    "below either one-way error, and a t distribution on the effective number of clusters."
)
ONE_WAY = "The {} intervals use standard errors clustered by case, and so do not generalize to other raters."
HOLM = (
    "Claims that one system is ahead, and ranges of ranks, are corrected for multiple comparisons by Holm's procedure."
)
KINDS = {
    "pairwise": "pairwise judgment",
    "ranking": "ranking",
    "scale": "label",
    "category": "label",
    "checklist": "completed checklist",
    "outcome": "reported outcome",
}
FORMS = {
    "ranking": "Each ranking entered as a vote on every two of its outputs.",
    "checklist": "An output scored the weight of the items true of it, as a share of the most that it could earn.",
    "outcome": "An attempt scores 1 if the task was completed, and 0 if not.",
}


def methods_of(document: dict[str, Any]) -> list[str]:
    """One paragraph for each criterion."""
    criteria = document["criteria"]
    rater = (
        "simulated rater" if any(caveat["code"] == "simulated_raters" for caveat in document["caveats"]) else "rater"
    )
    return [
        " ".join(_sentences(results, document, rater, f" on the criterion “{key}”" if len(criteria) > 1 else ""))
        for key, results in criteria.items()
    ]


def _sentences(results: dict[str, Any], document: dict[str, Any], rater: str, on: str) -> Iterator[str]:
    level, votes = confidence.percent(document["confidence"]), "ranking" in results
    dropped = document.get("study", {}).get("analysis", {}).get("ties") == "drop"
    counts, entries = results["counts"], results.get("ranking") or results.get("systems") or []
    kind = KINDS["pairwise" if votes and "pairs" not in counts else results["form"]]
    by = f", given by {counted(counts['raters'], rater)}" if counts["raters"] else ""
    systems = f" and {counted(len(entries), 'system')}" if entries else ""
    cases = counted(counts["cases"], "case")
    yield f"We analysed {counted(counts['judgments'], kind)}{on}{by}, covering {cases}{systems}."
    if left_out := counts["unknown"] + counts["not_applicable"] + counts["abstain"]:
        yield f"Of these, {left_out:,} were abstentions, unknown or not applicable, and counted as missing."
    if results["form"] in FORMS:
        yield FORMS[results["form"]]
    if any(row["variant"] == "without_adjudication" for row in results["sensitivity"]):
        yield "An adjudicator's answer replaced the raters' in the estimates, but not in agreement."
    if results["differences"]:
        yield from _on_votes(results, dropped) if votes else _on_scores(results)
        yield (TWO_WAY if "by rater" in results["differences"][0]["method"] else ONE_WAY).format(level)
        if (cluster := document.get("study", {}).get("cluster", "case")) != "case":
            yield f"In this clustering, all cases with one value of {cluster} counted as one case."
        yield HOLM
        if sequence := document.get("sequence"):
            yield f"The intervals are repeated ones, which hold over all {len(sequence['planned'])} looks."
    alpha, raw = results["agreement"]["alpha"], results["agreement"]["raw"]
    if alpha["value"] is not None:
        how = "a delete-one-case jackknife" if "jackknife" in alpha["method"] else "a score interval over cases"
        ends = (
            ""
            if alpha["low"] is None
            else f" ({level} interval {figure(alpha['low'])} to {figure(alpha['high'])}, by {how})"
        )
        label = ", taking the system chosen as the label" if votes else ""
        yield (
            f"Over the {counted(alpha['n'], 'unit')} with two or more answers{label}, Krippendorff's alpha at the "
            f"{results['agreement']['level']} level was {figure(alpha['value'])}{ends}, and raw agreement was "
            f"{raw['value']:.0%}."
        )
    if results["judges"]:
        yield (
            "Labels by models and metrics entered none of the above. Each was compared with every raw human judgment "
            "on the same unit by Cohen's kappa, with a delete-one-case jackknife."
        )
    if any(one["combined"] for one in results["judges"]):
        yield "Combined estimates use prediction-powered inference (Angelopoulos, Duchi and Zrnic, 2023)."


def _on_votes(results: dict[str, Any], ties_dropped: bool) -> Iterator[str]:
    yield (
        "Strengths are maximum-likelihood estimates under the Bradley-Terry model (Bradley and Terry, 1952), with a "
        f"tie or a verdict that both were bad {'left out' if ties_dropped else 'counted as half a win for each side'}."
    )
    if any("penalty" in entry["strength"]["method"] for entry in results["ranking"]):
        yield "No finite estimate existed, so about one tie was added for each system that swept its opponents."
    if results["length_adjusted"]["ranking"]:
        yield "A second fit adds the difference in output length, divided by the two lengths' sum, as a covariate."
    if "strength_by_bootstrap" in results["ranking"][0]:
        yield "Percentile intervals from a seeded cluster bootstrap are given as a check."


def _on_scores(results: dict[str, Any]) -> Iterator[str]:
    unpaired = {"unpaired" in difference["method"] for difference in results["differences"]}
    pairing = (
        "unpaired"
        if all(unpaired)
        else "paired by case where they shared most cases"
        if any(unpaired)
        else "paired by case"
    )
    decider = "The latter" if results["scale"]["level"] == "ordinal" else "The former"
    yield (
        f"Systems were compared, {pairing}, by the difference in their mean scores and by the chance that one's score "
        f"exceeds the other's, which uses order alone. {decider} decides the verdict."
    )
