"""The gate's answer as Markdown, for a pull request."""

import re
from collections.abc import Mapping
from typing import Any

from analytics.report import figures

HEADINGS = {"pass": "✅ Pass", "fail": "❌ Fail", "undecided": "⏳ Undecided"}


def gate_markdown(title: str, gate: Mapping[str, Any], results: Mapping[str, Any], page: str) -> str:
    lines = [
        f"### {HEADINGS[gate['status']]}: {_text(gate['candidate'])} against {_text(gate['baseline'])}",
        "",
        _text(gate["reason"]),
    ]
    if "lead" in gate:
        rows = [(gate["primary"]["criterion"], "Primary", gate["lead"], gate["primary"]["status"])]
        for one in gate["guardrails"]:
            role = f"Guardrail: at least {_lead(-one['margin'], results, one['criterion'])}"
            rows.append((one["criterion"], role, one["lead"], one["status"]))
        lines += ["", "| Criterion | Role | Candidate’s lead | Status |", "|---|---|---|---|"]
        lines += [
            f"| {_text(key)} | {role} | {_estimate(lead, results, key)} | {status} |"
            for key, role, lead, status in rows
        ]
        counts = results["criteria"][gate["primary"]["criterion"]]["counts"]
        simulated = any(one["code"] == "simulated_raters" for one in results["caveats"])
        lines += ["", figures.counted_basis(counts, simulated=simulated)]
        if caveats := [one["message"] for one in results["caveats"] if one["code"] not in figures.NOTES]:
            lines += ["", "<details><summary>What could change this</summary>", ""]
            lines += [*(f"- {_text(message)}" for message in caveats), "", "</details>"]
    return "\n".join([*lines, "", f"[{_text(title)}](<{page}>)", ""])


def _text(text: str) -> str:
    """Names stay text: no markup, link, table cell or mention comes of them."""
    escaped = re.sub(r"[\\`*_\[\]<>|#~!&$]", r"\\\g<0>", " ".join(text.split()))
    return re.sub(r"@|:(?=//)|(?<=www)\.", "\\g<0>\u2060", escaped)


def _lead(value: float, results: Mapping[str, Any], key: str) -> str:
    return figures.figure(value, "+.2f" if results["criteria"][key]["form"] == "scale" else "+.1%")


def _estimate(lead: Mapping[str, Any], results: Mapping[str, Any], key: str) -> str:
    if lead["value"] is None:
        return "undefined"
    ends = (
        "no interval" if lead["low"] is None else " to ".join(_lead(lead[end], results, key) for end in ("low", "high"))
    )
    return f"{_lead(lead['value'], results, key)} ({ends})"
