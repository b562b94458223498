"""The page of the audit log. It calls studies by their titles, which is why it is in this app."""

import json
import re
from decimal import Decimal
from functools import cached_property

import django_filters
import django_tables2
from django.db.models import Q, QuerySet
from django.http import HttpResponse
from django.shortcuts import render
from django.template.defaultfilters import truncatechars
from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.translation import gettext_lazy as _

from juryroom.core.database.search import containing
from raters.models import Rater
from raters.terms.money import format_money
from studies.models import Study
from studies.pages.audit_words import ABOUT_THE_POOL, ACTIONS, AREAS
from tenancy.models import AuditEntry, Role
from tenancy.pages.access import MemberRequest, member_page
from tenancy.pages.lists import ListFilters, ListTable, SearchFilter, styled
from tenancy.records import audit

ID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
MONEY = re.compile(r"(?P<amount>\d+(\.\d+)?) (?P<currency>[A-Z]{3})")
# The details that make sense without their names. The others are in the entry's full record.
TELLING = ("file", "judge", "host", "amount", "artifact", "role", "reason")


class AuditFilters(ListFilters):
    q = SearchFilter(label=_("Search by person, action or study"), method="search")
    area = django_filters.ChoiceFilter(
        label=_("Kind of action"),
        empty_label=_("Any action"),
        choices=[(key, title) for key, (title, _actions) in AREAS.items()],
        method="in_area",
    )

    def search(self, entries: QuerySet[AuditEntry], name: str, text: str) -> QuerySet[AuditEntry]:
        actions = [code for code, words in ACTIONS.items() if text.casefold() in words.casefold()]
        studies = [str(pk) for pk in Study.objects.filter(containing(text, "title")).values_list("pk", flat=True)]
        return entries.filter(containing(text, *audit.SEARCHED) | Q(action__in=actions) | Q(subject__in=studies))

    def in_area(self, entries: QuerySet[AuditEntry], name: str, area: str) -> QuerySet[AuditEntry]:
        return entries.filter(action__in=AREAS[area][1])


class AuditTable(ListTable):
    label = _("Audit log")
    action = django_tables2.Column(_("Action"), attrs=styled("main"))
    subject = django_tables2.Column(_("Subject"), orderable=False, empty_values=(), attrs=styled("prose plain"))
    actor = django_tables2.Column(_("Done by"), attrs=styled("plain"))
    created_at = django_tables2.DateTimeColumn(
        verbose_name=_("Time"), format=_("j M Y, H:i:s e"), order_by="pk", attrs=styled("key audit-time")
    )

    class Meta(ListTable.Meta):
        order_by = "-created_at"

    @cached_property
    def titles(self) -> dict[str, str]:
        """The titles of the studies on this page, by id."""
        named = {name for row in self.page.object_list for name in _subjects_of(row.record) if ID.fullmatch(name)}
        return {str(pk): title for pk, title in Study.objects.filter(pk__in=named).values_list("pk", "title")}

    @cached_property
    def raters(self) -> dict[str, str]:
        """What the raters on this page are called, by pseudonym."""
        raters = Rater.objects.filter(pseudonym__in={row.record.subject for row in self.page.object_list})
        return {rater.pseudonym: rater.name or rater.email or rater.pseudonym for rater in raters}

    def render_action(self, record: AuditEntry) -> str:
        stored = {"action": record.action, "subject": record.subject, "actor": record.actor} | record.details
        lines = ((name, truncatechars(json.dumps(value, ensure_ascii=False), 300)) for name, value in stored.items())
        return format_html(
            '<details class="audit-record"><summary>{}</summary>{}</details>',
            ACTIONS.get(record.action, record.action),
            format_html_join("", '<samp class="detail">{}: <bdi>{}</bdi></samp>', lines),
        )

    def render_actor(self, value: str) -> str:
        return str(_("A rule of the protocol")) if value.startswith("rules.") else value

    def render_subject(self, record: AuditEntry) -> str:
        names = [self._name_of(subject, record) for subject in _subjects_of(record)]
        details = [_shown_detail(name, record.details[name]) for name in TELLING if record.details.get(name)]
        return format_html(
            '{}<span class="detail" dir="auto">{}</span>',
            format_html_join(" · ", "<bdi>{}</bdi>", ((name,) for name in names if name)),
            " · ".join(details),
        )

    def _name_of(self, subject: str, entry: AuditEntry) -> str:
        slug = self.request.organization.slug
        if subject in self.titles:
            return format_html('<a href="{}">{}</a>', reverse("study", args=[slug, subject]), self.titles[subject])
        if subject in self.raters:
            return format_html('<a href="{}">{}</a>', reverse("rater", args=[slug, subject]), self.raters[subject])
        if entry.action.startswith("payout."):
            return f"payout-{subject[:8]}"
        if ID.fullmatch(subject) or entry.action in ABOUT_THE_POOL:
            return entry.details.get("title", "")  # A deleted draft has one.
        return subject


def _shown_detail(name: str, value: object) -> str:
    if name == "amount" and (money := MONEY.fullmatch(str(value))):
        return format_money(Decimal(money["amount"]), money["currency"])
    return truncatechars(str(value), 120)


def _subjects_of(entry: AuditEntry) -> list[str]:
    """An entry about a rater may also name the study."""
    return [entry.subject, str(entry.details["study"])] if entry.details.get("study") else [entry.subject]


@member_page(Role.OWNER)
def audit_log(request: MemberRequest) -> HttpResponse:
    filters = AuditFilters(request.GET, AuditEntry.objects.order_by("-pk"))
    context = {"tab": "audit", "filters": filters, "table": AuditTable(filters.qs).shown_for(request)}
    return render(request, "studies/audit_log.html", context)
