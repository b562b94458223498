from decimal import Decimal

from django import template
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString, mark_safe

from raters.languages import NAMES
from raters.money import format_money
from studies.formats import cells
from studies.questions.base import ORDINALS, PLACES
from studies.rendering import render_markdown
from tenancy.wording import counted, duration

register = template.Library()
register.filter("counted", counted)
register.filter("duration", duration)
register.filter("letter", lambda place: PLACES[place])
register.filter("ordinal_name", lambda place: ORDINALS[place].capitalize())

UNITS = {
    "claim": "Each claim that is made.",
    "citation": "Each citation.",
    "response": "The response as a whole.",
    "turn": "The last turn, in the light of those before it.",
    "conversation": "The whole conversation.",
    "tool_call": "The tool calls.",
    "task": "The task, from start to finish.",
}
register.filter("unit_name", lambda unit: UNITS[unit])


@register.filter
def excerpt(outputs: list[cells.Content], place: int) -> str:
    return " ".join(cells.plain_text(outputs[place])[:200].split())


@register.filter
def markdown(shown: cells.Content) -> SafeString:
    """Text, or a conversation turn by turn."""
    turns = [(role, mark_safe(render_markdown(text))) for role, text in cells.turns(shown)]
    # A lone message shows as plain text does, so that the way a system's file was saved cannot mark it.
    if len(turns) == 1:
        return turns[0][1] or format_html('<p class="empty">{}</p>', "(Empty response)")
    return format_html_join("", '<div class="turn"><span class="role">{}</span>{}</div>', turns)


@register.filter
def money(amount: Decimal, currency: str) -> str:
    return format_money(amount, currency)


@register.filter
def languages(codes: list[str]) -> str:
    return ", ".join(NAMES[code] for code in codes)


@register.filter
def chance(share: float) -> str:
    """Never rounded to a certainty."""
    return "under 0.1%" if share < 0.001 else "over 99%" if share > 0.99 else f"{share:.{int(share < 0.095)}%}"
