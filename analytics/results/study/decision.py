"""What the protocol said it would decide by: the primary criterion, and the guardrails. None offsets another."""

from collections.abc import Iterator
from typing import Any

from analytics.results.criterion.caveats import Caveat, caveat
from analytics.results.criterion.comparison import ONE_RATERS_VIEW
from analytics.results.criterion.cuts import VARIANTS
from juryroom.core.wording import say
from studies.protocol.schema import Protocol

STATUSES = {"met": say("met"), "failed": say("failed"), "undecided": say("undecided")}


def status_of(lead: dict[str, Any], margin: float) -> str:
    """Met if the whole interval lies above −margin, and failed if it all lies below."""
    if lead["low"] is None:
        return "undecided"
    return "met" if lead["low"] >= -margin else "failed" if lead["high"] < -margin else "undecided"


def decided_by(protocol: Protocol, criteria: dict[str, Any]) -> dict[str, Any]:
    return {"primary": _primary(protocol, criteria), "guardrails": _guardrails(protocol, criteria)}


def _guardrails(protocol: Protocol, criteria: dict[str, Any]) -> list[dict[str, Any]]:
    analysis = protocol.analysis
    return [
        {
            "criterion": guardrail.criterion,
            "margin": guardrail.margin,
            "systems": [analysis.candidate, analysis.baseline],
            "lead": (lead := criteria[guardrail.criterion]["candidate_lead"]),
            "status": status_of(lead, guardrail.margin),
        }
        for guardrail in analysis.guardrails
    ]


def _primary(protocol: Protocol, criteria: dict[str, Any]) -> dict[str, Any] | None:
    candidate, baseline = protocol.analysis.candidate, protocol.analysis.baseline
    if not candidate:
        return None
    reported = criteria[protocol.primary]["sensitivity"][0]
    status = {candidate: "ahead", baseline: "behind", None: "undecided"}[reported["ahead"]]
    estimates = {name: reported[name] for name in ("difference", "decided_by")}
    if reported.get("one_raters_view"):
        no_interval = {"low": None, "high": None, "no_interval": ONE_RATERS_VIEW}
        status, estimates = "undecided", {name: part and part | no_interval for name, part in estimates.items()}
    return {
        "criterion": protocol.primary,
        "systems": [candidate, baseline],
        **estimates,
        "status": status,
        "why": reported.get("why"),
    }


def guardrail_caveats(guardrails: list[dict[str, Any]], criteria: dict[str, Any]) -> Iterator[Caveat]:
    for guardrail in guardrails:
        for variant in criteria[guardrail["criterion"]]["sensitivity"][1:]:
            if (status := status_of(variant["candidate_lead"], guardrail["margin"])) != guardrail["status"]:
                message = say(
                    "The guardrail on {criterion} would be {status} {how}.",
                    criterion=guardrail["criterion"],
                    status=STATUSES[status],
                    how=VARIANTS[variant["variant"]],
                )
                yield caveat("sensitive", message)
