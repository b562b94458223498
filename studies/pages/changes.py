"""Every change to a study since it opened, and the ways to make another."""

import uuid
from collections.abc import Sequence
from typing import Any

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render

from studies.formats.change_words import describe_links
from studies.formats.gold_file import describe_gold_columns
from studies.models import Change, Study
from studies.pages.protocol_editor.menus import earlier_studies
from studies.pages.protocol_editor.words import changes_between
from studies.protocol.schema import Protocol
from studies.work.access import study_or_404
from tenancy.models import Role
from tenancy.pages.access import MemberRequest, member_page

PER_PAGE = 20


@member_page(Role.VIEWER)
def changes_page(request: MemberRequest, study_id: uuid.UUID) -> HttpResponse:
    study = study_or_404(study_id)
    if study.is_draft:
        return redirect("study", request.organization.slug, study.pk)
    page = Paginator(study.changes.order_by("-number"), PER_PAGE).get_page(request.GET.get("page"))
    links = list(page)
    amended = _amended_settings(study, links)
    linked = study.changes.filter(kind=Change.Kind.AMENDMENT).values("protocol_hash")
    context = {
        "study": study,
        "tab": "changes",
        "page": page,
        "links": [(link, describe_links(link.kind, [link.details]), amended.get(link.protocol_hash)) for link in links],
        "older_amendments": study.amendments.exclude(protocol_hash__in=linked).count(),
        "gold_columns": describe_gold_columns(study.protocol),
    }
    return render(request, "studies/changes/page.html", context)


def _amended_settings(study: Study, links: Sequence[Change]) -> dict[str, Any]:
    """Returns the settings that each amendment among these links changed, by its hash."""
    wanted = {link.protocol_hash for link in links if link.kind == Change.Kind.AMENDMENT}
    if not wanted:
        return {}
    amended, before, menus = {}, study.preregistration["protocol"], earlier_studies()
    for digest, document in study.amendments.order_by("pk").values_list("protocol_hash", "document"):
        if digest in wanted:
            amended[digest] = changes_between(Protocol.model_validate(before), Protocol.model_validate(document), menus)
        before = document
    return amended
