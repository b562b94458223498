from typing import Any

from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString

from analytics.report import figures
from tenancy.wording import counted, duration

MEASURES = {
    "exam_accuracy": "Right in the exam",
    "gold_accuracy": "Right on hidden gold",
    "repeat_agreement": "Agrees with themselves",
    "review_agreement": "Agrees with the reviewer",
    "agreement": "Agrees with the others",
    "first_position_rate": "Picks the first response",
}

register = template.Library()
register.filter("counted", counted)
register.filter("duration", duration)
register.filter("figure", figures.figure)
register.filter("rank", figures.rank_text)


@register.filter
def estimate(found: dict[str, Any], style: str = ".2f") -> SafeString:
    """A value with its interval, or the reason why it has none."""
    if found["value"] is None:
        return format_html('<span class="muted" title="{}">undefined</span>', found["undefined"])
    value, ends = figures.figure(found["value"], style), figures.interval(found, style)
    return format_html(
        '{} <span class="interval" title="{}">{}</span>', value, found.get("no_interval", found["method"]), ends
    )


@register.filter
def dollars(amount: Any) -> str:
    """A judge's run may cost less than a cent."""
    return f"${float(amount):,.{4 if 0 < float(amount) < 0.1 else 2}f}"


@register.filter
def measures(quality: dict[str, Any]) -> list[tuple[str, dict[str, Any]]]:
    """Those of a rater's rates that rest on something."""
    return [(label, quality[name]) for name, label in MEASURES.items() if quality[name] and quality[name]["n"]]
