"""A payout's file in the console, which asks before it is downloaded a second time."""

import uuid

from django.http import HttpResponseBase
from django.shortcuts import redirect

from raters.pay import payout_files
from raters.pay.payouts import payout_or_404
from tenancy.models import Role
from tenancy.pages.access import MemberRequest, member_page, refusals_as_messages


@member_page(Role.MANAGER)
def payout_file(request: MemberRequest, payout_id: uuid.UUID, file: str) -> HttpResponseBase:
    with refusals_as_messages(request):
        payout = payout_or_404(payout_id)
        return payout_files.download(payout, file, again="again" in request.GET, actor=str(request.member))
    return redirect("payouts", request.organization.slug)
