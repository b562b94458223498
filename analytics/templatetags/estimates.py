from typing import Any

from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString

register = template.Library()


@register.filter
def estimate(found: dict[str, Any], style: str = ".2f") -> SafeString:
    """A value with its interval, or the reason why it has none."""
    if found["value"] is None:
        return format_html('<span class="muted" title="{}">undefined</span>', found["undefined"])
    value, low, high = (format(found[part] or 0, f"z{style}").replace("-", "−") for part in ("value", "low", "high"))
    if found["low"] is None:
        return format_html('{} <span class="interval" title="{}">(no interval)</span>', value, found["no_interval"])
    return format_html('{} <span class="interval">({} to {})</span>', value, low, high)
