"""Raters' names on the console's pages. They are added as a page is drawn, and for managers only."""

import re
from collections.abc import Iterable
from typing import Any

from django import template
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext as _

from raters.models import Rater
from studies.enrollment.roster import STAGES
from studies.enrollment.staffing import priority_name
from tenancy.models.scoping import within
from tenancy.pages.access import MemberRequest

register = template.Library()
register.filter(priority_name)
PSEUDONYM = re.compile(r"\b(?:rater|simulated)-[a-z0-9]+\b")


@register.simple_tag(takes_context=True)
def rater_link(context: template.Context, rater: Rater | str) -> SafeString:
    """Takes a rater or a pseudonym. All of a page's pseudonyms are looked up in one query."""
    request = context["request"]
    if not isinstance(rater, Rater):
        page: Any = context.render_context.dicts[0]
        if "raters" not in page:
            study = context.get("study")
            raters = Rater.objects.filter(invitations__study_id=study.pk) if study else Rater.objects.all()
            page["raters"] = _by_pseudonym(raters.only("pseudonym", "population", "name", "email"))
        if rater not in page["raters"]:  # As in imported ratings.
            return format_html("<bdi>{}</bdi>", rater)
        rater = page["raters"][rater]
    assert isinstance(rater, Rater)
    name, url = _name(request, rater), reverse("rater", args=[request.organization.slug, rater.pseudonym])
    html = format_html('<a href="{}" dir="auto" title="{}">{}</a>', url, rater.pseudonym, name)
    if rater.population == Rater.Population.SIMULATED and str(_("simulated")) not in name.casefold():
        html += format_html(' <span class="badge">{}</span>', _("simulated"))
    if name != rater.pseudonym:
        html += format_html(' <span class="pseudonym">{}</span>', rater.pseudonym)
    return html


@register.simple_tag(takes_context=True)
def rater_name(context: template.Context, rater: Rater) -> str:
    return _name(context["request"], rater)


@register.filter
def stage_name(stage: str) -> object:
    # Someone from Prolific who has not consented yet is at a stage of their own.
    return STAGES.get(stage, STAGES["invited"])


@register.filter
def with_names(message: Any, request: MemberRequest) -> SafeString:
    """Puts the name before each pseudonym in a message. The API gives the same message without."""
    html, member = format_html("{}", getattr(message, "message", message)), getattr(request, "member", None)
    if not (member and member.can_manage and (pseudonyms := PSEUDONYM.findall(html))):
        return html
    with within(member.organization_id):
        raters = _by_pseudonym(Rater.objects.filter(pseudonym__in=pseudonyms).exclude(name="", email=""))

    def named(match: re.Match[str]) -> str:
        rater = raters.get(match[0])
        return format_html("<bdi>{}</bdi> ({})", _name(request, rater), rater) if rater else match[0]

    return mark_safe(PSEUDONYM.sub(named, html))


def _name(request: MemberRequest, rater: Rater) -> str:
    return (rater.name or rater.email or rater.pseudonym) if request.member.can_manage else rater.pseudonym


def _by_pseudonym(raters: Iterable[Rater]) -> dict[str, Rater]:
    return {rater.pseudonym: rater for rater in raters}
