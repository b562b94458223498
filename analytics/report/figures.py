"""Numbers and labels in words, alike on a page and in a terminal."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from analytics.stats import confidence
from tenancy.wording import counted

STATES = {
    "first": "First is better",
    "second": "Second is better",
    "tie": "Tie",
    "both_bad": "Both are bad",
    "answered": "Answered",
    "unknown": "Can’t tell",
    "not_applicable": "Doesn’t apply",
    "abstain": "Abstained",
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
    "repeated_labels",
    "no_breaks",
    "two_sources",
    "items_cut",
    "internal_panel",
    "not_human",
    "judges_cut",
    "referred",
}


def figure(number: float, style: str = ".2f") -> str:
    sign, digits = ("+", style[1:]) if style.startswith("+") else ("", style)
    return format(number, f"{sign}z{digits}").replace("-", "−")


def interval(estimate: dict[str, Any], style: str = ".2f") -> str:
    if estimate["low"] is None:
        return "(no interval)"
    return f"({figure(estimate['low'], style)} to {figure(estimate['high'], style)})"


def style_of(results: dict[str, Any]) -> str:
    """Rates and checklist scores are shares."""
    return ".0%" if "measure" in results else ".2f"


def decision_lines(document: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """A status and a sentence for the primary criterion, and for each guardrail."""
    if primary := document.get("primary"):
        candidate, baseline = primary["systems"]
        says = {"ahead": "is better than", "behind": "is worse than", "undecided": "cannot yet be told apart from"}
        yield (
            primary["status"],
            f"On {primary['criterion']}, the primary criterion, {candidate} {says[primary['status']]} {baseline}.",
        )
    for guardrail in document.get("guardrails", []):
        on_a_scale = document["criteria"][guardrail["criterion"]]["form"] == "scale"
        times, style, points = (1, ".2f", "points") if on_a_scale else (100, ".1f", "percentage points")
        lead = {end: guardrail["lead"][end] and times * guardrail["lead"][end] for end in ("value", "low", "high")}
        found = guardrail["lead"].get("undefined")
        found = found or f"Its lead is {figure(lead['value'], '+' + style)} {interval(lead, '+' + style)}."
        may = f"{guardrail['systems'][0]} may trail by at most {figure(times * guardrail['margin'], 'g')} {points}"
        yield guardrail["status"], f"Guardrail on {guardrail['criterion']}: {may}. {found}"


def decisions(document: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """What the study set out to decide, and how that stands: as preregistered, and then as amended."""
    frozen, study = document.get("as_preregistered"), document.get("study", {})
    now = document | {name: study.get(name) for name in ("claim", "decision")}
    for heading, one in [("As preregistered", frozen), ("As amended", now)] if frozen else [("The decision", now)]:
        lines = list(decision_lines(one))
        for key, found in one["criteria"].items() if one is not now else ():
            lines.append(
                ("", f"On {key}, from {counted(found['counts']['judgments'], 'judgment')}: {found['verdict']}")
            )
        if lines or one["claim"] or one["decision"] or frozen:
            level = f", at {confidence.percent(one['confidence'])} confidence" * bool(lines or frozen)
            yield {"heading": heading + level, "claim": one["claim"], "decision": one["decision"], "lines": lines}


def rank_text(rank: Sequence[int]) -> str:
    return f"{rank[0]}–{rank[1]}" if rank[0] != rank[1] else str(rank[0])


def counted_basis(counts: dict[str, int], *, simulated: bool) -> str:
    by = f" by {counted(counts['raters'], 'simulated rater' if simulated else 'rater')}" if counts["raters"] else ""
    return f"From {counted(counts['judgments'], 'judgment')} on {counted(counts['cases'], 'case')}{by}."


def basis(results: dict[str, Any], *, simulated: bool = False) -> str:
    sentence = counted_basis(results["counts"], simulated=simulated)
    if (wider := results.get("for_raters_like_them", {}).get("verdict")) and results["differences"]:
        also = "It holds for raters like them too." if wider == results["verdict"] else f"For raters like them: {wider}"
        return f"{sentence} That is for these raters alone. {also}"
    if (panel := results.get("verdict_for_these_raters", results["verdict"])) != results["verdict"]:
        return f"{sentence} That allows for other raters like them. For these raters alone: {panel}"
    return sentence


def coefficients(agreement: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any], str]]:
    """Each one's name, estimate and number format. The headline comes first."""
    level = agreement["level"]
    yield f"Krippendorff’s alpha, {level}", agreement["alpha"], ".2f"
    yield "Raw agreement", agreement["raw"], ".0%"
    yield "Cohen’s kappa, mean of the pairs", agreement["mean_cohen_kappa"], ".2f"
    yield "Fleiss’ kappa", agreement["fleiss_kappa"], ".2f"
    yield "Gwet’s AC1", agreement["gwet_ac1"], ".2f"
    if level == "nominal":
        return
    for weights in ("linear", "quadratic"):
        yield f"Kappa with {weights} weights, mean", agreement[f"mean_weighted_kappa_{weights}"], ".2f"
    for other, alpha in agreement["alpha_by_level"].items():
        if other != level:
            yield f"Krippendorff’s alpha, {other}", alpha, ".2f"
    for name, icc in agreement["icc"].items():
        yield "ICC({},{})".format(*name.split("_")[1:]), icc, ".2f"
    yield "Kendall’s W", agreement["kendall_w"], ".2f"


def undefined_coefficients(agreement: dict[str, Any]) -> list[str]:
    """One sentence for each reason."""
    by_reason = defaultdict(list)
    for name, estimate, _ in coefficients(agreement):
        if estimate["value"] is None:
            by_reason[estimate["undefined"]].append(name)
    return [f"Undefined: {'; '.join(names)}. {reason}" for reason, names in by_reason.items()]


def unit_answers(unit: dict[str, Any], *, pairwise: bool) -> str:
    ordered = sorted(unit["counts"].items(), key=lambda item: -item[1])
    return ", ".join(f"{count} for {unit_label(unit, label, pairwise=pairwise)}" for label, count in ordered[:8])


def unit_label(unit: dict[str, Any], label: str | None, *, pairwise: bool) -> str:
    """A pair's `first` and `second` mean its systems, in their order."""
    if label is None:
        return "–"
    if not pairwise:
        return f"“{label}”"
    return dict(zip(("first", "second"), unit["systems"], strict=True)).get(label, label.replace("_", " "))
