"""The pages of the pool and of payouts. They are here since they show each rater's work, and each study's dues."""

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from juryroom.core.errors import Refusal
from raters.models import LedgerEntry, Payout
from raters.pay.overpayments import overpaying_payouts
from raters.pay.payouts import payouts_with_changed_addresses
from studies.enrollment import paying, pool_list
from studies.enrollment.lists import read_invitees
from studies.models import Study
from studies.pages.raters import invite_and_show
from studies.work.access import study_or_404
from tenancy.models import Role
from tenancy.pages.access import MemberRequest, member_page, refusals_as_messages

PER_PAGE = 100


@member_page(Role.VIEWER)
def pool_page(request: MemberRequest) -> HttpResponse:
    query, reveal = request.GET.get("q", ""), request.member.can_manage
    page = Paginator(pool_list.search(query, reveal=reveal), PER_PAGE).get_page(request.GET.get("page"))
    context = {
        "tab": "pool",
        "query": query,
        "page": page,
        "profiles": pool_list.profiles(page, reveal=reveal),
        "studies": Study.objects.exclude(state=Study.State.CLOSED).order_by("-created_at").only("title")[:100],
        "pays": LedgerEntry.objects.exists(),
    }
    return render(request, "studies/pool.html", context)


@member_page(Role.MANAGER)
@require_POST
def invite_from_pool(request: MemberRequest) -> HttpResponse:
    study = study_or_404(request.POST.get("study", ""))
    with refusals_as_messages(request):
        if not (chosen := request.POST.getlist("raters")):
            raise Refusal(_("Tick the raters to invite."))
        return invite_and_show(request, study, read_invitees(raters=chosen))
    return redirect("pool", request.organization.slug)


@member_page(Role.MANAGER)
def payouts(request: MemberRequest) -> HttpResponse:
    owed = paying.owed()
    context = {
        "tab": "payouts",
        "pays": True,
        "owed": owed,
        "overpaid": paying.overpaid(),
        "overpaying": overpaying_payouts(),
        "readdressed": payouts_with_changed_addresses(),
        "currencies": sorted({due.currency for due in owed if not due.through_prolific}),
        "page": Paginator(Payout.objects.order_by("-created_at"), 30).get_page(request.GET.get("page")),
    }
    return render(request, "studies/payouts.html", context)
