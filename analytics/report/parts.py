"""What the templates need. The report and the console's results page are built from these same parts."""

from collections import Counter
from dataclasses import replace
from itertools import groupby
from operator import itemgetter
from typing import Any

from analytics.report import charts, figures
from analytics.report.charts import MATRIX_SIZE, Cell, Matrix, confusion_matrix
from analytics.report.judges import judge_parts
from analytics.report.methods import methods_of
from analytics.report.provenance import cuts_of, looks_of, provenance_of
from analytics.results.criterion.low_agreement import is_low
from analytics.results.study.answers import part_id
from analytics.stats import confidence
from juryroom.core.wording import listed, say
from studies.protocol.forms.base import DEFAULT_QUESTIONS

STANDING = ("provisional", "stopped")
ROWS = 50
DIFFERENCE_ROWS = 30
DISPUTED_ROWS = 15
ITEM_COLUMNS = 4
MEASURES = {
    "minutes": (say("Minutes"), ".1f"),
    "corrections": (say("Corrections"), ".1f"),
    "escalated": (say("Escalation rate"), ".0%"),
}
MEANS = {"score": say("Score"), "completion rate": say("Completion rate"), "pass rate": say("Pass rate")}
FEW_VOTES = 10  # A cell with no more than these is shaded at half strength or less.


def parts_of(document: dict[str, Any]) -> dict[str, Any]:
    codes = {caveat["code"] for caveat in document["caveats"]}
    simulated, raters = "simulated_raters" in codes, document["raters"]
    study, seal = document.get("study", {}), document.get("seal")
    criteria = sorted(document["criteria"].items(), key=lambda item: item[0] != study.get("primary"))
    return {
        "sections": [
            {
                "key": key,
                "question": DEFAULT_QUESTIONS.get(asked := study.get("questions", {}).get(key, ""), asked),
                "results": results,
            }
            | _of_agreement(results["agreement"])
            | ({} if seal else _section(results, simulated))
            for key, results in criteria
        ],
        "judged": judge_parts(document),
        "seal": seal,
        "weighted": len(study.get("strata", [])) > 1,
        "level": confidence.percent(document.get("confidence")),
        "decisions": list(figures.decisions(document)),
        "gate": document.get("gate"),
        "looks": looks_of(document),
        "standing": [one["message"] for one in document["caveats"] if one["code"] in STANDING],
        "provenance": provenance_of(document),
        "opening": [one["message"] for one in document["caveats"] if one["code"] == "low_agreement"],
        "caveats": [
            one["message"]
            for one in document["caveats"]
            if one["code"] not in {*figures.NOTES, *STANDING, "low_agreement"}
        ],
        "notes": [one["message"] for one in document["caveats"] if one["code"] in figures.NOTES - {"internal_panel"}],
        "raters": sorted(raters, key=_most_notable_first)[:ROWS],
        "all_raters": len(raters),
        "checked": any(rater["exam_accuracy"]["n"] or rater["gold_accuracy"]["n"] for rater in raters),
        "repeated": any(rater.get("repeat_agreement", {}).get("n") for rater in raters),
        "reviewed": any(rater.get("review_agreement", {}).get("n") for rater in raters),
        "timed": any(rater["timing"]["median_seconds"] is not None for rater in raters),
        "simulated": simulated,
        "one_rater": "one_rater" in codes or study.get("analysis", {}).get("generalize_to") == ["cases"],
        "methods": [] if seal else methods_of(document),
    }


def _most_notable_first(rater: dict[str, Any]) -> tuple[bool, int]:
    return not (rater["drift"] and rater["drift"]["alarm"]), -rater["counts"]["judgments"]


def _of_agreement(agreement: dict[str, Any]) -> dict[str, Any]:
    return {
        "coefficients": [row for row in figures.coefficients(agreement) if row[1]["value"] is not None],
        "undefined": figures.undefined_coefficients(agreement),
        "low": is_low(agreement),
        "kappas": _kappa_matrix(agreement),
    }


def _section(results: dict[str, Any], simulated: bool) -> dict[str, Any]:
    pairwise, ordered = "ranking" in results, results["form"] == "scale"
    confusion = None if results["form"] == "checklist" else results["agreement"]["confusion"]
    return {
        "style": figures.style_of(results),
        "cuts": cuts_of(results),
        "basis": figures.counted_basis(results["counts"], simulated=simulated),
        "holds_for": figures.whom_it_holds_for(results),
        "adjudicated": figures.adjudicated_verdict(results),
        "corrected": len(results["differences"]) > 1,
        "differences": results["differences"][:DIFFERENCE_ROWS],
        "confusion": confusion_matrix(confusion, pairwise, of_people=True),
        "states": _answers_bar(results, pairwise),
        "disputed": _disputed(results, pairwise),
        **(_of_votes(results) if pairwise else _of_labels(results, ordered)),
    }


def _answers_bar(results: dict[str, Any], pairwise: bool) -> list[charts.Segment]:
    counts, labels = results["counts"], results["agreement"]["prevalence"]
    states = [
        (name, counts[state], figures.ANY_ANSWER if state == "answered" else state)
        for state, name in figures.STATES.items()
        if state in counts
    ]
    if not pairwise and results["form"] != "checklist":
        others = say("Other labels"), counts["answered"] - sum(one["count"] for one in labels), ""
        rest = [state for state in [others, *states[1:]] if state[1]]
        states = [(one["label"], one["count"], one["label"]) for one in labels] + rest
    ordered = results["form"] == "scale" and len(states) == len(labels)
    bar = charts.stacked_bar([(name, count) for name, count, _ in states], ordered=ordered)
    return [replace(segment, answer=answer) for segment, (_, _, answer) in zip(bar, states, strict=True)]


def _of_votes(results: dict[str, Any]) -> dict[str, Any]:
    ranking, adjusted = results["ranking"], results["length_adjusted"]["ranking"]
    ties_dropped = any(row["variant"] == "ties_as_half" for row in results["sensitivity"])
    return {
        "charts": [charts.strengths_chart(list(group)) for _, group in groupby(ranking, itemgetter("group"))],
        "adjusted_chart": charts.strengths_chart(adjusted) if adjusted else None,
        "wins": _win_matrix([entry["system"] for entry in ranking[:MATRIX_SIZE]], results["pairs"])
        if ranking
        else None,
        "voted": figures.ANY_SIDE if ties_dropped else figures.ANY_ANSWER,
        "elo": results["elo"]["ratings"][:ROWS],
    }


def _of_labels(results: dict[str, Any], ordered: bool) -> dict[str, Any]:
    systems = results["systems"]
    bars = [
        (
            entry["system"],
            charts.stacked_bar(
                [(s["label"], s["count"]) for s in entry["distribution"]],
                [s["value"] for s in entry["distribution"]],
                ordered=ordered,
            ),
        )
        for entry in systems[:ROWS]
        if entry["distribution"] and results["form"] not in ("checklist", "outcome")
    ]
    by_size = sorted(results["severity"], key=lambda rater: -abs(rater["value"]))[:ROWS]
    return {
        "charts": [charts.means_chart(systems, share="measure" in results)] if systems and "mean" in systems[0] else [],
        "means": MEANS.get(results.get("measure", ""), say("Mean scores")),
        "checklist": results.get("items", [])[:ROWS],
        "all_items": len(results.get("items", [])),
        "item_systems": sorted(entry["system"] for entry in systems) if 1 < len(systems) <= ITEM_COLUMNS else [],
        "measures": [
            (
                part_id(name),
                heading,
                style,
                results["measures"][name],
                charts.means_chart(results["measures"][name]["systems"], share="%" in style),
            )
            for name, (heading, style) in MEASURES.items()
            if systems and "measures" in results
        ],
        "distributions": bars,
        "severity": sorted(by_size, key=lambda rater: -rater["value"]),
    }


def _win_matrix(names: list[str], pairs: list[dict[str, Any]]) -> Matrix:
    rates = {tuple(pair["systems"]): (pair["win"], pair["tie"], pair["loss"]) for pair in pairs}
    rates |= {(b, a): found[::-1] for (a, b), found in rates.items()}

    def cell(row: str, column: str) -> Cell:
        if (row, column) not in rates:
            return Cell()
        win, tie, loss = rates[row, column]
        won, tied, lost = (
            say("{share:.0%} {interval}", share=rate["value"], interval=figures.interval(rate, ".0%"))
            for rate in (win, tie, loss)
        )
        title = say(
            "{system} against {other}: won {won}, tied {tied}, lost {lost}",
            system=row,
            other=column,
            won=won,
            tied=tied,
            lost=lost,
        )
        behind = {"system": row, "versus": column, "answer": figures.ANY_ANSWER}
        text = f"{100 * win['value']:.0f}–{100 * loss['value']:.0f}"
        lead = (win["value"] - loss["value"]) * win["n"] / (win["n"] + FEW_VOTES)
        return Cell(text, charts.shade(lead), title, say("of {count:,}", count=win["n"]), behind)

    return charts.square_matrix(names, cell)


def _kappa_matrix(agreement: dict[str, Any]) -> Matrix | None:
    kappas = {frozenset(kappa["raters"]): kappa for kappa in agreement["cohen_kappa"]}
    shared: Counter[str] = Counter()
    for kappa in agreement["cohen_kappa"]:
        shared.update(dict.fromkeys(kappa["raters"], kappa["n"]))

    def cell(row: str, column: str) -> Cell:
        kappa = kappas.get(frozenset((row, column)))
        if kappa is None or kappa["value"] is None:
            return Cell("–", title=kappa["undefined"]) if kappa else Cell()
        title = say(
            "{rater} and {other}: {interval}, on {count:,} units",
            rater=row,
            other=column,
            interval=figures.interval(kappa),
            count=kappa["n"],
        )
        behind = {"rater": row, "shared_with": column, "units": "shared"}
        return Cell(figures.figure(kappa["value"]), charts.shade(kappa["value"]), title, behind=behind)

    return charts.square_matrix(sorted(dict(shared.most_common(MATRIX_SIZE))), cell) if kappas else None


def _disputed(results: dict[str, Any], pairwise: bool) -> list[dict[str, Any]]:
    derived = {(unit["case"], *unit["systems"]): unit["dawid_skene"] for unit in results["derived_labels"]["units"]}
    return [
        {
            "case": unit["case"],
            "systems": listed(unit["systems"]),
            "behind": dict(zip(("case", "system", "versus"), (unit["case"], *unit["systems"]), strict=False)),
            "answers": figures.unit_answers(unit, pairwise=pairwise),
            "majority": figures.unit_label(unit, unit["majority"], pairwise=pairwise),
            "dawid_skene": derived
            and figures.unit_label(unit, derived[unit["case"], *unit["systems"]], pairwise=pairwise),
        }
        for unit in results["agreement"]["disputed"]["units"][:DISPUTED_ROWS]
    ]
