"""The organization's pool and payouts, in the console."""

import uuid

from django.core.paginator import Paginator
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from juryroom.core.errors import Refusal
from juryroom.core.wording import say
from raters.models import LedgerEntry, Payout
from raters.pay import payout_files
from raters.pay.overpayments import overpaying_payouts
from raters.pay.payouts import payouts_with_changed_addresses
from raters.pool import people
from studies.enrollment import own_data, paying, pool_list
from studies.enrollment.lists import people_in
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
            raise Refusal(say("Tick the raters to invite."))
        return invite_and_show(request, study, people_in(raters=chosen))
    return redirect("pool", request.organization.slug)


@member_page(Role.MANAGER)
def rater_data(request: MemberRequest, rater: str) -> HttpResponseBase:
    return own_data.download(people.rater_or_404(rater), actor=str(request.member))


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
        "currencies": sorted({one.currency for one in owed if not one.through_prolific}),
        "page": Paginator(Payout.objects.order_by("-created_at"), 30).get_page(request.GET.get("page")),
    }
    return render(request, "studies/payouts.html", context)


@member_page(Role.MANAGER)
def payout_file(request: MemberRequest, payout_id: uuid.UUID, file: str) -> HttpResponseBase:
    with refusals_as_messages(request):
        payout = paying.payout_or_404(payout_id)
        return payout_files.download(payout, file, again="again" in request.GET, actor=str(request.member))
    return redirect("payouts", request.organization.slug)
