"""The page of the audit log."""

from typing import Any

import django_tables2
from django.http import HttpResponse
from django.shortcuts import render
from django.template.defaultfilters import truncatechars
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _

from tenancy.models import AuditEntry, Role
from tenancy.pages.access import MemberRequest, member_page
from tenancy.pages.lists import ListFilters, ListTable, SearchFilter, styled
from tenancy.records import audit


class AuditFilters(ListFilters):
    q = SearchFilter(*audit.SEARCHED, label=_("Search by person, action or id"))


class AuditTable(ListTable):
    label = _("Audit log")
    subject = django_tables2.Column(_("Subject"), orderable=False, empty_values=(), attrs=styled("main"))
    action = django_tables2.Column(_("Action"))
    actor = django_tables2.Column(_("Done by"))
    created_at = django_tables2.DateTimeColumn(verbose_name=_("Time"), format=_("j M Y, H:i:s e"), order_by="pk")

    class Meta(ListTable.Meta):
        order_by = "-created_at"

    def render_subject(self, record: AuditEntry) -> str:
        details = [f"{name}: {truncatechars(value, 300)}" for name, value in record.details.items() if _is_set(value)]
        return format_html(
            '<bdi>{}</bdi><span class="detail" dir="auto">{}</span>', record.subject, " · ".join(details)
        )


def _is_set(value: Any) -> bool:
    return bool(value) or (value == 0 and value is not False)


@member_page(Role.OWNER)
def audit_log(request: MemberRequest) -> HttpResponse:
    filters = AuditFilters(request.GET, AuditEntry.objects.order_by("-pk"))
    context = {"tab": "audit", "filters": filters, "table": AuditTable(filters.qs).shown_for(request)}
    return render(request, "tenancy/audit_log.html", context)
