"""Reading what is masked and hidden in a study's outputs."""

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.utils.urls import replace_query_param
from typing_extensions import TypedDict

from studies.lifecycle.blinding import passages
from studies.lifecycle.blinding.passages import KINDS, Kind
from studies.models import Study
from studies.operations.base import study_actions
from studies.operations.blinding import added_masks, paginate_outputs
from tenancy.models import Member
from tenancy.operations.inputs import Query

OUTPUTS_IN_A_CALL = 200
actions = study_actions()


class MasksQuery(Query):
    kind = serializers.ChoiceField(KINDS, default="masked", help_text="Names, or reasoning and control tokens.")
    page = serializers.IntegerField(default=1, min_value=1)


class AddedMask(TypedDict):
    text: str
    case: str
    system: str


class Masks(TypedDict):
    """`added` has the masks that the team added, other than for one output."""

    next: str | None
    results: list[passages.Listed]
    added: list[AddedMask]


@actions.get("masks/", "masks", MasksQuery)
def list_masks(member: Member, study: Study, kind: Kind, page: int, request: Request) -> Masks:
    """The outputs in which something is masked or hidden, gold first, with each passage in its context."""
    pages = paginate_outputs(study, kind, member, OUTPUTS_IN_A_CALL)
    ids = list(pages.page(page)) if page <= pages.num_pages else []
    return Masks(
        next=replace_query_param(request.build_absolute_uri(), "page", page + 1) if page < pages.num_pages else None,
        results=passages.listing(study, ids, kind),
        added=[AddedMask(text=mask.words, case=mask.case, system=mask.system) for mask in added_masks(study)],
    )
