from typing import Any

from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString

from analytics.report import figures
from studies.wording import counted, duration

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
