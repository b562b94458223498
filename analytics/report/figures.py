"""Numbers and labels in words, alike on a page and in a terminal."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from analytics.results.criterion.headline import ONE_RATER, RATERS_LIKE_THEM
from analytics.stats import confidence
from juryroom.core.wording import counted, paragraph, say, with_commas, with_semicolons

STATES = {
    "first": say("First is better"),
    "second": say("Second is better"),
    "tie": say("Tie"),
    "both_bad": say("Both are bad"),
    "answered": say("Answered"),
    "unknown": say("Can’t tell"),
    "not_applicable": say("Doesn’t apply"),
    "abstain": say("Abstained"),
}
# In a filter: any answer but "can't tell" and its like, and a vote for either side. No category's name has a colon.
ANY_ANSWER, ANY_SIDE = ":answered", ":side"
PAIR_LABELS = {
    "tie": say("tie"),
    "both_bad": say("both bad"),
    "unknown": say("unknown"),
    "not_applicable": say("not applicable"),
    "abstain": say("abstain"),
}
NO_LABELS = {state: PAIR_LABELS[state] for state in ("unknown", "not_applicable", "abstain")}
COMPUTED = re.compile(r"-?\d{1,9}\.(0|\d{5,6})")  # A checklist's score, or minutes.
ALPHAS = {
    "nominal": say("Krippendorff’s alpha, nominal"),
    "ordinal": say("Krippendorff’s alpha, ordinal"),
    "interval": say("Krippendorff’s alpha, interval"),
    "ratio": say("Krippendorff’s alpha, ratio"),
}
# Caveats about what is listed, or how the study was run, that cannot turn a verdict.
NOTES = {
    "no_repeats",
    "no_senior_review",
    "retired_gold",
    "rater_pairs_cut",
    "pairs_cut",
    "differences_cut",
    "missing_answers",
    "missing_by_system",
    "repeated_labels",
    "no_breaks",
    "two_sources",
    "items_cut",
    "internal_panel",
    "not_human",
    "judges_cut",
    "referred",
    "turns",
}


def figure(number: float, style: str = ".2f") -> str:
    sign, digits = ("+", style[1:]) if style.startswith("+") else ("", style)
    return format(number, f"{sign}z{digits}").replace("-", "−")


def interval(estimate: dict[str, Any], style: str = ".2f") -> str:
    if estimate["low"] is None:
        return say("(no interval)")
    return say("({low} to {high})", low=figure(estimate["low"], style), high=figure(estimate["high"], style))


def style_of(results: dict[str, Any]) -> str:
    """Rates and checklist scores are shares."""
    return ".0%" if "measure" in results else ".2f"


def decision_lines(document: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """A status and a sentence for the primary criterion, and for each guardrail."""
    if primary := document.get("primary"):
        names = dict(zip(("candidate", "baseline"), primary["systems"], strict=True), criterion=primary["criterion"])
        says = {
            "ahead": say("On {criterion}, the primary criterion, {candidate} is better than {baseline}.", **names),
            "behind": say("On {criterion}, the primary criterion, {candidate} is worse than {baseline}.", **names),
            "undecided": say(
                "On {criterion}, the primary criterion, {candidate} cannot yet be told apart from {baseline}.", **names
            ),
        }
        if primary["why"]:
            says["undecided"] = say("On {criterion}: {message}", criterion=primary["criterion"], message=primary["why"])
        yield primary["status"], says[primary["status"]]
    for guardrail in document.get("guardrails", []):
        on_a_scale = document["criteria"][guardrail["criterion"]]["form"] == "scale"
        times, style = (1, "+.2f") if on_a_scale else (100, "+.1f")
        lead = {end: guardrail["lead"][end] and times * guardrail["lead"][end] for end in ("value", "low", "high")}
        found = guardrail["lead"].get("undefined") or say(
            "Its lead is {lead} {interval}.", lead=figure(lead["value"], style), interval=interval(lead, style)
        )
        size = figure(times * guardrail["margin"], "g")
        rule = say(
            "Guardrail on {criterion}: {system} may trail by at most {margin}.",
            criterion=guardrail["criterion"],
            system=guardrail["systems"][0],
            margin=say("{size} points", size=size) if on_a_scale else say("{size} percentage points", size=size),
        )
        yield guardrail["status"], paragraph([rule, found])


def decisions(document: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """What the study set out to decide, and how that stands: as preregistered, and then as amended."""
    frozen, study = document.get("as_preregistered") or {}, document.get("study", {})
    now = document | {name: study.get(name) for name in ("claim", "decision")}
    both = [(say("As preregistered"), frozen), (say("As amended"), now)]
    for heading, one in both if frozen else [(say("The decision"), now)]:
        lines = list(decision_lines(one))
        for key, found in one["criteria"].items() if one is not now else ():
            judgments = counted(found["counts"]["judgments"], "judgment")
            lines.append(
                (
                    "",
                    say(
                        "On {criterion}, from {judgments}: {verdict}",
                        criterion=key,
                        judgments=judgments,
                        verdict=found["verdict"],
                    ),
                )
            )
        if lines or frozen:
            heading = say(
                "{heading}, at {level} confidence", heading=heading, level=confidence.percent(one["confidence"])
            )
        if lines or one["claim"] or one["decision"] or frozen:
            yield {"heading": heading, "claim": one["claim"], "decision": one["decision"], "lines": lines}


def rank_text(rank: Sequence[int]) -> str:
    return f"{rank[0]}–{rank[1]}" if rank[0] != rank[1] else str(rank[0])


def counted_raters(number: int, *, simulated: bool) -> str:
    return counted(number, "simulated rater") if simulated else counted(number, "rater")


def counted_basis(counts: dict[str, int], *, simulated: bool) -> str:
    judgments, cases = counted(counts["judgments"], "judgment"), counted(counts["cases"], "case")
    if not counts["raters"]:
        return say("From {judgments} on {cases}.", judgments=judgments, cases=cases)
    raters = counted_raters(counts["raters"], simulated=simulated)
    return say("From {judgments} on {cases} by {raters}.", judgments=judgments, cases=cases, raters=raters)


def whom_it_holds_for(results: dict[str, Any]) -> str:
    verdict, holds_for = results["verdict"], results.get("holds_for")
    if holds_for in (None, ONE_RATER):
        return ""
    if wider := results.get("for_raters_like_them", {}).get("verdict"):
        if wider in verdict:
            return say("That is for these raters alone. It holds for raters like them too.")
        return say("That is for these raters alone. For raters like them: {verdict}", verdict=wider)
    if (panel := results["verdict_for_these_raters"]) in verdict:
        return ""
    if holds_for == RATERS_LIKE_THEM:
        return say("That allows for other raters like them. For these raters alone: {verdict}", verdict=panel)
    return say("For these raters alone: {verdict}", verdict=panel) if len(results["differences"]) > 1 else ""


def adjudicated_verdict(results: dict[str, Any]) -> str:
    for row in results["sensitivity"]:
        if row["variant"] == "with_adjudication" and row["verdict"]:
            return say("With the adjudicator’s answers in place of the raters’: {verdict}", verdict=row["verdict"])
    return ""


def basis(results: dict[str, Any]) -> str:
    counts = counted_basis(results["counts"], simulated=False)
    return paragraph([counts, whom_it_holds_for(results), adjudicated_verdict(results)])


def coefficients(agreement: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any], str]]:
    """Each one's name, estimate and number format. The headline comes first."""
    level = agreement["level"]
    yield ALPHAS[level], agreement["alpha"], ".2f"
    yield say("Raw agreement"), agreement["raw"], ".0%"
    yield say("Cohen’s kappa, mean of the pairs"), agreement["mean_cohen_kappa"], ".2f"
    yield "Fleiss’ kappa", agreement["fleiss_kappa"], ".2f"
    yield "Gwet’s AC1", agreement["gwet_ac1"], ".2f"
    if level == "nominal":
        return
    yield say("Kappa with linear weights, mean"), agreement["mean_weighted_kappa_linear"], ".2f"
    yield say("Kappa with quadratic weights, mean"), agreement["mean_weighted_kappa_quadratic"], ".2f"
    for other, alpha in agreement["alpha_by_level"].items():
        if other != level:
            yield ALPHAS[other], alpha, ".2f"
    for name, icc in agreement["icc"].items():
        yield "ICC({},{})".format(*name.split("_")[1:]), icc, ".2f"
    yield "Kendall’s W", agreement["kendall_w"], ".2f"


def undefined_coefficients(agreement: dict[str, Any]) -> list[str]:
    """One sentence for each reason."""
    by_reason = defaultdict(list)
    for name, estimate, _ in coefficients(agreement):
        if estimate["value"] is None:
            by_reason[estimate["undefined"]].append(name)
    return [
        say("Undefined: {names}. {reason}", names=with_semicolons(names), reason=reason)
        for reason, names in by_reason.items()
    ]


def unit_answers(unit: dict[str, Any], *, pairwise: bool) -> str:
    ordered = sorted(unit["counts"].items(), key=lambda item: -item[1])
    return with_commas(
        say("{count} for {label}", count=count, label=unit_label(unit, label, pairwise=pairwise))
        for label, count in ordered[:8]
    )


def unit_label(unit: dict[str, Any], label: str | None, *, pairwise: bool) -> str:
    """A pair's `first` and `second` mean its systems, in their order."""
    if label is None:
        return "–"
    if not pairwise:
        return NO_LABELS.get(label) or (figure(float(label), ".4g") if COMPUTED.fullmatch(label) else f"“{label}”")
    return (PAIR_LABELS | dict(zip(("first", "second"), unit["systems"], strict=True))).get(label, label)
