"""For a study's home, which lies in a layer that knows nothing of results."""

from typing import Any

from django import template

from analytics.monitoring.inbox import inbox_of
from analytics.report import figures
from analytics.results.criterion.low_agreement import is_low
from analytics.results.study.answers import LIVE
from analytics.stored.results import served_results
from studies.models import Study

register = template.Library()


@register.simple_tag(takes_context=True)
def at_a_glance(context: template.Context, study: Study) -> dict[str, Any]:
    member = context["request"].member
    results = served_results(study, str(member), LIVE)
    primary = results["criteria"].get(study.protocol.primary, {})
    alpha = primary["agreement"]["alpha"]["value"] if primary else None
    caveats = {one["code"]: one["message"] for one in results["caveats"]}
    return {
        "waiting": sum(inbox_of(study).counts().values()) if member.can_manage else 0,
        "unadjudicated": caveats.get("unadjudicated"),
        "simulated": caveats.get("simulated_raters"),
        "judgments": primary and primary["counts"]["judgments"],
        "verdict": primary.get("verdict"),
        "alpha": "–" if alpha is None else figures.figure(alpha),
        "agree_too_little": primary and is_low(primary["agreement"]),
        "caveats": sum(one["code"] not in figures.NOTES for one in results["caveats"]),
    }
