"""Reading the pool, decisions, payouts and the ways in. Changes to them are in `studies.operations`."""

import uuid
from functools import cached_property, partial

from django.http import Http404, HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from raters.models import Appeal, Payout, Sanction
from raters.pay import payout_files
from raters.pay.overpayments import overpaying_payouts
from raters.pool import people
from studies.api.serializers import Record
from studies.enrollment import own_data, paying, pool_list, prolific_view, sign_up
from studies.models import Study
from studies.work.access import study_or_404
from tenancy.api.base import MemberView
from tenancy.models import Role


class StudyFilter(serializers.Serializer):
    study = serializers.UUIDField(required=False)


def study_in(request: Request) -> Study | None:
    (wanted := StudyFilter(data=request.query_params)).is_valid(raise_exception=True)
    return study_or_404(wanted.validated_data["study"]) if wanted.validated_data else None


class ProfileSerializer(Record):
    class Meta:
        dataclass = pool_list.Profile


class OverpaidSerializer(Record):
    class Meta:
        dataclass = paying.Overpaid


class OwedSerializer(Record):
    class Meta:
        dataclass = paying.Owed


class ProlificSerializer(Record):
    class Meta:
        dataclass = prolific_view.Connection


class SignUpSerializer(serializers.Serializer):
    url = serializers.URLField(allow_null=True)


class AppealSerializer(serializers.ModelSerializer):
    class Meta:
        model = Appeal
        exclude = ["organization", "sanction"]


class DecisionSerializer(serializers.ModelSerializer):
    study = serializers.UUIDField(source="study_id")
    rater = serializers.CharField()
    appeal = AppealSerializer(allow_null=True)

    class Meta:
        model = Sanction
        exclude = ["organization", "study_id", "rubric_hash", "recipes"]


class PayoutSerializer(serializers.ModelSerializer):
    study = serializers.UUIDField(source="study_id", allow_null=True)
    amount = serializers.CharField(help_text="A decimal, in major units.")
    in_doubt = serializers.BooleanField(source="is_in_doubt")
    overpays = serializers.SerializerMethodField(help_text="It is prepared, and a correction has put it on hold.")

    class Meta:
        model = Payout
        exclude = ["organization", "study_id", "minor_units", "exponent", "recipes"]

    @cached_property
    def _overpaying(self) -> set[uuid.UUID]:
        return overpaying_payouts()

    def get_overpays(self, payout: Payout) -> bool:
        return payout.pk in self._overpaying


class ManagersView(MemberView):
    role_to_read = Role.MANAGER
    ordering = ("created_at",)


class Pool(MemberView):
    serializer_class = ProfileSerializer
    ordering = ("created_at",)

    @extend_schema(operation_id="pool_list", parameters=[OpenApiParameter("q")], responses=ProfileSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The organization's raters. A viewer gets no contact details."""
        found = pool_list.search(request.query_params.get("q", ""), reveal=self.member.can_manage)
        return self.page_of(found, partial(pool_list.profiles, reveal=self.member.can_manage))


class RaterData(ManagersView):
    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, rater: str) -> HttpResponseBase:
        """What the rater can download themselves, less their demographics."""
        return own_data.download(people.rater_or_404(rater), actor=str(self.member))


class Decisions(ManagersView):
    serializer_class = DecisionSerializer

    @extend_schema(parameters=[StudyFilter], responses=DecisionSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Pauses, exclusions and revocations, each with any appeal."""
        found = Sanction.objects.select_related("rater", "appeal")
        return self.page_of(found.filter(study_id=study.pk) if (study := study_in(request)) else found)


class Payouts(ManagersView):
    serializer_class = PayoutSerializer

    @extend_schema(responses=PayoutSerializer(many=True))
    def get(self, request: Request) -> Response:
        return self.page_of(Payout.objects.all())


class Owed(ManagersView):
    @extend_schema(responses=OwedSerializer(many=True))
    def get(self, request: Request) -> Response:
        """By study: what is in no payout yet, with the hourly floor."""
        return Response({"next": None, "results": OwedSerializer(paying.owed(), many=True).data})


class Overpaid(ManagersView):
    @extend_schema(responses=OverpaidSerializer(many=True))
    def get(self, request: Request) -> Response:
        """By rater and study: what payouts have beyond the ledger. It comes off the rater's next payment."""
        return Response({"next": None, "results": OverpaidSerializer(paying.overpaid(), many=True).data})


class PayoutFile(ManagersView):
    @extend_schema(
        parameters=[OpenApiParameter("file", location="path", enum=list(payout_files.FILES))],
        responses={(200, "text/csv"): OpenApiTypes.BINARY},
    )
    def get(self, request: Request, payout_id: uuid.UUID, file: str) -> HttpResponseBase:
        """After the first download, the headers First-Downloaded-By and First-Downloaded-At say who took that."""
        return payout_files.download(paying.payout_or_404(payout_id), file, again=True, actor=str(self.member))


class SignUp(ManagersView):
    serializer_class = SignUpSerializer

    def get(self, request: Request, study_id: uuid.UUID) -> Response:
        """The public page's address, while it is open."""
        return Response({"url": sign_up.page_url(study_or_404(study_id))})


class ProlificConnection(ManagersView):
    serializer_class = ProlificSerializer

    def get(self, request: Request, study_id: uuid.UUID) -> Response:
        """The entry address, the codes and each submission. It never gives the token."""
        if (connection := prolific_view.connection_view(study_or_404(study_id))) is None:
            raise Http404("This study is not connected to Prolific.")
        return Response(self.get_serializer(connection).data)
