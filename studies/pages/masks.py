"""The page on which a team checks what is masked and hidden."""

import uuid

from django.http import HttpResponse
from django.shortcuts import redirect, render

from studies.lifecycle.blinding import passages
from studies.lifecycle.blinding.passages import Kind
from studies.operations.blinding import added_masks, paginate_outputs
from studies.work.access import study_or_404
from tenancy.models import Role
from tenancy.pages.access import MemberRequest, member_page, refusals_as_messages

OUTPUTS_ON_A_PAGE = 25


@member_page(Role.VIEWER)
def masks_page(request: MemberRequest, study_id: uuid.UUID) -> HttpResponse:
    study = study_or_404(study_id)
    kind: Kind = "hidden" if request.GET.get("kind") == "hidden" else "masked"
    with refusals_as_messages(request):
        page = paginate_outputs(study, kind, request.member, OUTPUTS_ON_A_PAGE).get_page(request.GET.get("page"))
        context = {
            "study": study,
            "tab": "overview",
            "kind": kind,
            "page": page,
            "outputs": passages.listing(study, list(page), kind),
        }
        return render(request, "studies/masks.html", context | {"added_masks": added_masks(study)})
    return redirect("study", request.organization.slug, study.pk)
