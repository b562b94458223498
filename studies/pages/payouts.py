"""What is owed, and the payouts. They are here since what is owed depends on each study's terms of pay."""

import uuid
from collections import Counter, defaultdict
from decimal import Decimal
from typing import Any

import django_filters
import django_tables2
from django.db.models import OuterRef, Subquery, Sum
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _

from juryroom.core.database.ordering import NaturalOrder
from raters.models import Payout, Rater
from raters.pay.overpayments import overpaying_payouts
from raters.pay.payouts import payout_or_404, payouts_with_changed_addresses
from raters.terms.money import format_money, major_units
from studies.enrollment import paying, pool_list
from studies.models import Participant
from tenancy.models import Role
from tenancy.pages.access import MemberRequest, member_page
from tenancy.pages.lists import ListFilters, ListTable, SearchFilter, cell, styled

MOST_NAMED = 100


class PayoutFilters(ListFilters):
    state = django_filters.ChoiceFilter(
        label=_("Status"),
        empty_label=_("Any status"),
        choices=[("prepared", _("Ready to pay")), ("paid", _("Paid")), ("cancelled", _("Cancelled"))],
    )


class PayoutTable(ListTable):
    label = _("Payouts")
    payout = cell("studies/people/payout_summary.html", _("Payout"), "main")
    state = cell("studies/people/payout_state.html", _("Status"), "plain", order_by="state")
    created_at = django_tables2.DateTimeColumn(
        verbose_name=_("Prepared on"), format=_("j M Y"), attrs=styled("wide-only")
    )
    amount = django_tables2.Column(_("Amount"), order_by=("currency", "minor_units"), attrs=styled("number key"))
    actions = cell("studies/people/payout_actions.html", classes="row-actions")

    class Meta(ListTable.Meta):
        order_by = "-created_at"

    def render_amount(self, record: Payout) -> str:
        return format_money(record.amount, record.currency)


class PayeeFilters(ListFilters):
    q = SearchFilter("pseudonym", "name", "email", "paypal_then", label=_("Search raters"))


class PayeeTable(ListTable):
    label = _("Raters")
    rater = cell("studies/people/rater.html", _("Rater"), "main", order_by="sort_name")
    paypal_then = django_tables2.Column(_("PayPal address"), attrs=styled("plain"))
    amount = django_tables2.Column(_("Amount"), attrs=styled("number key"))
    payout: Payout

    class Meta(ListTable.Meta):
        order_by = "rater"

    def render_amount(self, value: int) -> str:
        return format_money(major_units(value, self.payout.exponent), self.payout.currency)


@member_page(Role.MANAGER)
def payouts_page(request: MemberRequest) -> HttpResponse:
    dues = paying.dues(Participant.objects.all())
    owed = paying.totals_by_study(dues)
    totals: dict[str, Decimal] = defaultdict(Decimal)
    for row in owed:
        totals[row.currency] += row.amount
    filters = PayoutFilters(request.GET, Payout.objects.all())
    context = {
        "owed": owed,
        "totals": sorted(totals.items()),
        "currencies": sorted({row.currency for row in owed if not row.through_prolific}),
        "overpaid": paying.overpaid(),
        "filters": filters,
        "table": PayoutTable(filters.qs).shown_for(request),
    }
    return render(request, "studies/payouts.html", context | _who_is_owed(dues) | _warnings())


@member_page(Role.MANAGER)
def payout_page(request: MemberRequest, payout_id: uuid.UUID) -> HttpResponse:
    payout = payout_or_404(payout_id)
    lines = payout.lines.filter(rater=OuterRef("pk"))
    payees = Rater.objects.filter(pk__in=payout.lines.values("rater")).annotate(
        amount=Subquery(lines.values("rater").annotate(total=Sum("minor_units")).values("total")),
        paypal_then=Subquery(lines.values("paypal")[:1]),
    )
    filters = PayeeFilters(request.GET, payees.alias(sort_name=NaturalOrder(pool_list.shown_name(reveal=True))))
    has_paypal = payout.lines.exclude(paypal="").exists()
    table = PayeeTable(filters.qs, exclude=() if has_paypal else ("paypal_then",))
    table.payout = payout
    context = {"record": payout, "filters": filters, "table": table.shown_for(request)}
    return render(request, "studies/payout.html", context | _warnings())


def _warnings() -> dict[str, set[uuid.UUID]]:
    return {"overpaying": overpaying_payouts(), "readdressed": payouts_with_changed_addresses()}


def _who_is_owed(dues: list[paying.Due]) -> dict[str, Any]:
    amounts: Counter[tuple[uuid.UUID, str]] = Counter()
    for due in dues:
        amounts[due.payee] += due.amount
    terms, largest = {due.pay.currency: due.pay for due in dues}, amounts.most_common(MOST_NAMED)
    raters = Rater.objects.in_bulk({rater for (rater, _currency), _amount in largest})
    return {
        "payees": [(raters[rater], terms[currency].format_minor(amount)) for (rater, currency), amount in largest],
        "payee_count": len({rater for rater, _currency in amounts}),
        "more_payees": len(amounts) - len(largest),
    }
