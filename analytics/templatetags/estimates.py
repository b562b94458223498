from collections.abc import Mapping
from typing import Any
from urllib.parse import urlencode

from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString

from analytics.report import figures
from juryroom.core.wording import counted, duration, paragraph, say, with_commas

MEASURES = {
    "exam_accuracy": say("Right in the exam"),
    "gold_accuracy": say("Right on hidden gold"),
    "repeat_agreement": say("Agrees with themselves"),
    "review_agreement": say("Agrees with the reviewer"),
    "agreement": say("Agrees with the others"),
    "first_position_rate": say("Picks the first response"),
}

register = template.Library()
register.filter("counted", counted)
register.filter("duration", duration)
register.filter("figure", figures.figure)
register.filter("interval", figures.interval)
register.filter("paragraph", paragraph)
register.filter("with_commas", with_commas)
register.filter("rank", figures.rank_text)


@register.filter
def estimate(found: dict[str, Any], style: str = ".2f") -> SafeString:
    """A value with its interval, or the reason why it has none."""
    if found["value"] is None:
        return format_html('<span class="muted" title="{}">{}</span>', found["undefined"], say("undefined"))
    value, ends = figures.figure(found["value"], style), figures.interval(found, style)
    return format_html(
        '{} <span class="interval" title="{}">{}</span>', value, found.get("no_interval", found["method"]), ends
    )


@register.simple_block_tag(takes_context=True)
def behind(context: template.Context, content: str, *given: Mapping[str, str] | None, **filters: str) -> str:
    """On the results page, links its content to the units behind it. A report has nowhere to link to."""
    if not context.get("browse") or not all(given):
        return content
    filters |= next(filter(None, given), {})
    if "case" in filters:
        url = context["read"] if filters["case"] else ""
    else:
        url, section = context["browse"], context.get("section") or {}
        filters = {"source": context["results"]["source"], "criterion": section.get("key", ""), **filters}
    query = urlencode({name: value for name, value in filters.items() if value})
    return format_html('<a class="behind" href="{}?{}">{}</a>', url, query, content) if url else content


@register.filter
def failing_answer(weight: float) -> str:
    return "yes" if weight < 0 else "no"


@register.filter
def dollars(amount: Any) -> str:
    """A judge's run may cost less than a cent."""
    return f"${float(amount):,.{4 if 0 < float(amount) < 0.1 else 2}f}"


@register.filter
def measures(quality: dict[str, Any]) -> list[tuple[str, dict[str, Any]]]:
    """Those of a rater's rates that rest on something."""
    return [(label, quality[name]) for name, label in MEASURES.items() if quality[name] and quality[name]["n"]]
