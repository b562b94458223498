"""A methods paragraph that could go into a paper. It names only what was done to these ratings."""

from collections.abc import Iterator
from typing import Any

from analytics.report.figures import counted_raters, figure
from analytics.stats import confidence
from juryroom.core.wording import counted, listed, paragraph, say

KINDS = {
    "pairwise": say("pairwise judgment"),
    "ranking": say("ranking"),
    "scale": say("label"),
    "category": say("label"),
    "checklist": say("completed checklist"),
    "outcome": say("reported outcome"),
}
FORMS = {
    "ranking": say("Each ranking entered as a vote on every two of its outputs."),
    "checklist": say("An output scored the weight of the items true of it, as a share of the most that it could earn."),
    "outcome": say("An attempt scores 1 if the task was completed, and 0 if not."),
}
LEVELS = {
    "nominal": say("the nominal level"),
    "ordinal": say("the ordinal level"),
    "interval": say("the interval level"),
    "ratio": say("the ratio level"),
}


def methods_of(document: dict[str, Any]) -> list[str]:
    """One paragraph for each criterion."""
    return [paragraph(_sentences(key, results, document)) for key, results in document["criteria"].items()]


def _sentences(key: str, results: dict[str, Any], document: dict[str, Any]) -> Iterator[str]:
    level, counts = confidence.percent(document["confidence"]), results["counts"]
    yield _what_was_analysed(key, results, document)
    if left_out := counts["unknown"] + counts["not_applicable"] + counts["abstain"]:
        yield say(
            "Of these, {count:,} were abstentions, unknown or not applicable, and counted as missing.", count=left_out
        )
    if results["form"] in FORMS:
        yield FORMS[results["form"]]
    if any(row["variant"] == "with_adjudication" for row in results["sensitivity"]):
        yield say("The estimates rest on the raters' own answers. An adjudicator's enter only a separate analysis.")
    if results["differences"]:
        dropped = document.get("study", {}).get("analysis", {}).get("ties") == "drop"
        yield from _on_votes(results, dropped) if "ranking" in results else _on_scores(results)
        yield from _on_intervals(results, document, level)
    if results["agreement"]["alpha"]["value"] is not None:
        yield _on_agreement(results, level)
    if results["judges"]:
        yield say(
            "Labels by models and metrics entered none of the above. Each was compared with every raw human judgment "
            "on the same unit by Cohen's kappa, with a delete-one-case jackknife."
        )
    if any(one["combined"] for one in results["judges"]):
        yield say("Combined estimates use prediction-powered inference (Angelopoulos, Duchi and Zrnic, 2023).")


def _what_was_analysed(key: str, results: dict[str, Any], document: dict[str, Any]) -> str:
    counts, entries = results["counts"], results.get("ranking") or results.get("systems") or []
    kind = KINDS["pairwise" if "ranking" in results and "pairs" not in counts else results["form"]]
    answers = counted(counts["judgments"], kind)
    if len(document["criteria"]) > 1:
        answers = say("{answers} on the criterion “{criterion}”", answers=answers, criterion=key)
    scope = listed([counted(counts["cases"], "case"), *[counted(len(entries), "system")] * bool(entries)])
    if not counts["raters"]:
        return say("We analysed {answers}, covering {scope}.", answers=answers, scope=scope)
    simulated = any(caveat["code"] == "simulated_raters" for caveat in document["caveats"])
    raters = counted_raters(counts["raters"], simulated=simulated)
    return say(
        "We analysed {answers}, given by {raters}, covering {scope}.", answers=answers, raters=raters, scope=scope
    )


def _on_intervals(results: dict[str, Any], document: dict[str, Any], level: str) -> Iterator[str]:
    if "by rater" in results["differences"][0]["method"]:
        yield say(
            "The {level} intervals use standard errors clustered by case and by rater (Cameron, Gelbach and Miller, "
            "2011), never below either one-way error, and a t distribution on the effective number of clusters.",
            level=level,
        )
    else:
        yield say(
            "The {level} intervals use standard errors clustered by case, and so do not generalize to other raters.",
            level=level,
        )
    if (cluster := document.get("study", {}).get("cluster", "case")) != "case":
        yield say("In this clustering, all cases with one value of {field} counted as one case.", field=cluster)
    yield say(
        "Claims that one system is ahead, and ranges of ranks, are corrected for multiple comparisons by Holm's "
        "procedure."
    )
    method = results["differences"][0]["method"]
    if "criteria" in method:
        yield say("They are also corrected, by Bonferroni's method, for the number of secondary criteria.")
    if "running study" in method:
        yield say("Comparisons use Robbins' normal mixture bound, which holds however often the results are read.")
    elif sequence := document.get("sequence"):
        yield say("The intervals are repeated ones, which hold over all {count} looks.", count=len(sequence["planned"]))


def _on_agreement(results: dict[str, Any], level: str) -> str:
    agreement = results["agreement"]
    alpha, value = agreement["alpha"], figure(agreement["alpha"]["value"])
    if alpha["low"] is not None:
        how = (
            say("a delete-one-case jackknife") if "jackknife" in alpha["method"] else say("a score interval over cases")
        )
        ends = {end: figure(alpha[end]) for end in ("low", "high")}
        value = say("{value} ({level} interval {low} to {high}, by {how})", value=value, level=level, how=how, **ends)
    found = {"units": counted(alpha["n"], "unit"), "scale": LEVELS[agreement["level"]], "alpha": value}
    if "ranking" in results:
        return say(
            "Over the {units} with two or more answers, taking the system chosen as the label, Krippendorff's alpha at "
            "{scale} was {alpha}, and raw agreement was {raw:.0%}.",
            raw=agreement["raw"]["value"],
            **found,
        )
    return say(
        "Over the {units} with two or more answers, Krippendorff's alpha at {scale} was {alpha}, and raw agreement was "
        "{raw:.0%}.",
        raw=agreement["raw"]["value"],
        **found,
    )


def _on_votes(results: dict[str, Any], ties_dropped: bool) -> Iterator[str]:
    if ties_dropped:
        yield say(
            "Strengths are maximum-likelihood estimates under the Bradley-Terry model (Bradley and Terry, 1952), with "
            "a tie or a verdict that both were bad left out."
        )
    else:
        yield say(
            "Strengths are maximum-likelihood estimates under the Bradley-Terry model (Bradley and Terry, 1952), with "
            "a tie or a verdict that both were bad counted as half a win for each side."
        )
    if any("penalty" in entry["strength"]["method"] for entry in results["ranking"]):
        yield say("No finite estimate existed, so about one tie was added for each system that swept its opponents.")
    if results["length_adjusted"]["ranking"]:
        yield say("A second fit adds the difference in output length, divided by the two lengths' sum, as a covariate.")
    if "strength_by_bootstrap" in results["ranking"][0]:
        yield say("Percentile intervals from a seeded cluster bootstrap are given as a check.")


def _on_scores(results: dict[str, Any]) -> Iterator[str]:
    unpaired = {"unpaired" in difference["method"] for difference in results["differences"]}
    paired = say("paired by case where they shared any") if any(unpaired) else say("paired by case")
    yield say(
        "Systems were compared, {pairing}, by the difference in their mean scores and by the chance that one's score "
        "exceeds the other's, which uses order alone.",
        pairing=say("unpaired") if all(unpaired) else paired,
    )
    is_ordinal = results["scale"]["level"] == "ordinal"
    yield say("The latter decides the verdict.") if is_ordinal else say("The former decides the verdict.")
