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
        rows = [_primary_row(gate, results)]
        for guardrail in gate["guardrails"]:
            key = guardrail["criterion"]
            style = _style_of_lead(results, key)
            role = f"Guardrail: at least {figures.figure(-guardrail['margin'], style)}"
            rows.append((key, role, _estimate(guardrail["lead"], style), guardrail["status"]))
        lines += ["", "| Criterion | Role | Candidate’s lead | Status |", "|---|---|---|---|"]
        lines += [f"| {_text(key)} | {role} | {lead} | {status} |" for key, role, lead, status in rows]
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


def _primary_row(gate: Mapping[str, Any], results: Mapping[str, Any]) -> tuple[str, str, str, str]:
    """Shows the lead in plain terms, unless the status goes by another measure that says otherwise."""
    primary, lead = gate["primary"], gate["lead"]
    key, status = primary["criterion"], primary["status"]
    lead_is_clear = lead["low"] is not None and (lead["low"] > 0 or lead["high"] < 0)
    if lead_is_clear == (status != "undecided") or not primary["decided_by"]:
        return key, "Primary", _estimate(lead, _style_of_lead(results, key)), status
    criterion = results["criteria"][key]
    if "ranking" in criterion:
        measure, style = "difference in strength", "+.2f"
    elif criterion["scale"]["level"] == "ordinal":
        measure, style = "chance of the higher score", ".1%"
    else:
        measure, style = "difference in mean", _style_of_lead(results, key)
    return key, f"Primary, by the {measure}", _estimate(primary["decided_by"], style), status


def _style_of_lead(results: Mapping[str, Any], key: str) -> str:
    return "+.2f" if results["criteria"][key]["form"] == "scale" else "+.1%"


def _estimate(estimate: Mapping[str, Any], style: str) -> str:
    if estimate["value"] is None:
        return "undefined"
    return f"{figures.figure(estimate['value'], style)} {figures.interval(dict(estimate), style)}"
