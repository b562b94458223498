"""Checking and correcting what is masked and hidden, in the console and by the API."""

import uuid

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from juryroom.core.wording import counted, say
from studies.api.serializers import Record
from studies.lifecycle.blinding import decisions, passages
from studies.lifecycle.blinding.passages import KINDS, Kind
from studies.models import AddedMask, Study
from studies.work import sealing
from studies.work.access import study_or_404
from tenancy.api.base import Input, MemberView
from tenancy.models import Member, Role
from tenancy.operations.actions import Actions, Done
from tenancy.pages.access import MemberRequest, member_page, refusals_as_messages

OUTPUTS_ON_A_PAGE, OUTPUTS_IN_A_CALL = 25, 200
actions = Actions()


class PassageInput(Input):
    output = serializers.CharField(max_length=100, help_text="As the list of masks gives it.")
    start = serializers.IntegerField(min_value=0, max_value=2**31 - 1)
    end = serializers.IntegerField(min_value=1, max_value=2**31 - 1)
    kind = serializers.ChoiceField(KINDS, default="masked")


class MaskInput(Input):
    text = serializers.CharField(max_length=500, help_text="The words to mask.")
    output = serializers.CharField(default="", allow_blank=True, max_length=100, help_text="Only in this output.")
    case = serializers.CharField(default="", allow_blank=True, max_length=200, help_text="Only in this case.")
    system = serializers.CharField(default="", allow_blank=True, max_length=200, help_text="Only in its outputs.")


class AddedMaskInput(Input):
    text = serializers.CharField(max_length=500, help_text="The words, as they were added.")
    case = serializers.CharField(default="", allow_blank=True, max_length=200, help_text="If it was only for a case.")
    system = serializers.CharField(default="", allow_blank=True, max_length=200, help_text="If it was only for one.")


class MasksQuery(serializers.Serializer):
    kind = serializers.ChoiceField(KINDS, default="masked", help_text="Names, or reasoning and control tokens.")
    page = serializers.IntegerField(default=1, min_value=1)


class BlindedOutputSerializer(Record):
    class Meta:
        dataclass = passages.Listed


class AddedMaskSerializer(serializers.Serializer):
    text = serializers.CharField(source="words")
    case = serializers.CharField()
    system = serializers.CharField()


class MasksSerializer(serializers.Serializer):
    next = serializers.URLField(allow_null=True)
    results = BlindedOutputSerializer(many=True)
    added = AddedMaskSerializer(many=True, help_text="The masks that the team added, other than for one output.")


@actions.add("studies/<uuid:study_id>/masks/add/", MaskInput)
def add_mask(member: Member, study_id: uuid.UUID, text: str, output: str, case: str, system: str) -> Done:
    """Masks these words in a draft's outputs and gold: wherever they stand, or only in an output, case or system."""
    count = decisions.add_mask(study_or_404(study_id), text, output=output, case=case, system=system, actor=str(member))
    return Done(
        say("“{text}” is masked in {outputs}.", text=text, outputs=counted(count, "output")), {"outputs": count}
    )


@actions.add("studies/<uuid:study_id>/masks/remove/", AddedMaskInput)
def remove_mask(member: Member, study_id: uuid.UUID, text: str, case: str, system: str) -> Done:
    """Takes back a mask that was added to a draft, in all of its outputs and gold."""
    decisions.remove_mask(study_or_404(study_id), text, case=case, system=system, actor=str(member))
    return Done(say("There is no added mask for “{text}” any more.", text=text))


@actions.add("studies/<uuid:study_id>/masks/undo/", PassageInput)
def undo_mask(member: Member, study_id: uuid.UUID, output: str, start: int, end: int, kind: Kind) -> Done:
    """Has raters see a masked or hidden passage of a draft as it was written."""
    decisions.undo_passage(study_or_404(study_id), output, kind, (start, end), actor=str(member))
    return Done(say("Raters will see that passage as it was written."))


@actions.add("studies/<uuid:study_id>/masks/redo/", PassageInput)
def redo_mask(member: Member, study_id: uuid.UUID, output: str, start: int, end: int, kind: Kind) -> Done:
    """Masks or hides a passage again after it was undone."""
    decisions.redo_passage(study_or_404(study_id), output, kind, (start, end), actor=str(member))
    return Done(say("Raters will not see that passage."))


@member_page(Role.VIEWER)
def masks_page(request: MemberRequest, study_id: uuid.UUID) -> HttpResponse:
    study = study_or_404(study_id)
    kind: Kind = "hidden" if request.GET.get("kind") == "hidden" else "masked"
    with refusals_as_messages(request):
        page = _pages(study, kind, request.member, OUTPUTS_ON_A_PAGE).get_page(request.GET.get("page"))
        context = {"study": study, "kind": kind, "page": page, "outputs": passages.listing(study, list(page), kind)}
        return render(request, "studies/masks.html", context | {"added_masks": _added_masks(study)})
    return redirect("study", request.organization.slug, study.pk)


class Masks(MemberView):
    pagination_class = None  # type: ignore[assignment]

    @extend_schema(parameters=[MasksQuery], responses=MasksSerializer)
    def get(self, request: Request, study_id: uuid.UUID) -> Response:
        """The outputs in which something is masked or hidden, gold first, with each passage in its context."""
        study, query = study_or_404(study_id), MasksQuery(data=request.query_params)
        query.is_valid(raise_exception=True)
        kind, number = query.validated_data["kind"], query.validated_data["page"]
        pages = _pages(study, kind, self.member, OUTPUTS_IN_A_CALL)
        ids = list(pages.page(number)) if number <= pages.num_pages else []
        following = None
        if number < pages.num_pages:
            following = replace_query_param(request.build_absolute_uri(), "page", number + 1)
        results = passages.listing(study, ids, kind)
        return Response(MasksSerializer({"next": following, "results": results, "added": _added_masks(study)}).data)


def _added_masks(study: Study) -> list[AddedMask]:
    return list(AddedMask.objects.filter(study=study).order_by("pk"))


def _pages(study: Study, kind: Kind, member: Member, size: int) -> "Paginator[str]":
    # The list ties texts to systems. A draft's seal has no judgments to protect yet.
    if not study.is_draft:
        sealing.require_unsealed(study, str(member))
    return Paginator(passages.ids_with(study, kind), size)


routes = [
    path("o/<slug:slug>/studies/<uuid:study_id>/masks/", masks_page, name="masks"),
    path("api/v1/studies/<uuid:study_id>/masks/", Masks.as_view(), name="api-masks"),
    *actions.routes,
]
