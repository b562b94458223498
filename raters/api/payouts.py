"""Reading payouts and their files."""

from typing import Annotated

from django.http import HttpResponseBase
from drf_spectacular.utils import OpenApiParameter, extend_schema

from raters.models import Payout
from raters.operations.serializers import PayoutSerializer
from raters.pay import payout_files
from raters.pay.payouts import payout_or_404
from tenancy.models import Member, Role
from tenancy.operations.actions import Actions
from tenancy.operations.answers import Page

actions = Actions("payouts/", payout_id=payout_or_404)


@actions.get("", "payouts", role=Role.MANAGER)
def list_payouts(member: Member) -> Page[PayoutSerializer]:
    return Page(Payout.objects.all(), "created_at")


@actions.get("<uuid:payout_id>/files/<str:file>", "payout-file", role=Role.MANAGER)
@extend_schema(parameters=[OpenApiParameter("file", location="path", enum=list(payout_files.FILES))])
def download_payout_file(member: Member, payout: Payout, file: str) -> Annotated[HttpResponseBase, "text/csv"]:
    """After the first download, the headers First-Downloaded-By and First-Downloaded-At say who took that."""
    return payout_files.download(payout, file, again=True, actor=str(member))
