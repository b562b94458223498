"""The Cases tab. Under seal it has no answer and no system's name, and a member who is still rating sees no case."""

import uuid
from dataclasses import replace

from django.core.paginator import Paginator
from django.http import Http404, HttpResponse, QueryDict
from django.shortcuts import redirect, render

from analytics.browsing.case import entries_on, outputs_of
from analytics.browsing.filters import JUDGE, Filters, slice_choices
from analytics.browsing.listing import PER_PAGE, page_of_cases, page_of_units
from analytics.results.study.answers import IMPORTED, LIVE
from studies.judges.records import locked_among
from studies.judges.roster import judges_of
from studies.models import Study
from studies.work import sealing
from studies.work.access import study_or_404
from studies.work.showing import shown_as
from tenancy.models import Role
from tenancy.pages.access import MemberRequest, member_page

ONLY_OF_PEOPLE = ("units", "group", "with_group", "shared_with", "cell", "including", "wording")


@member_page(Role.VIEWER)
def cases_page(request: MemberRequest, study_id: uuid.UUID) -> HttpResponse:
    study, filters, number = study_or_404(study_id), Filters.given_in(request.GET), request.GET.get("page")
    if sealing.is_still_rating(study, str(request.member)):
        return _still_rating_page(request, study)
    filters = _drop_stale_filters(study, filters, request.GET)
    context = {"study": study, "tab": "cases", "slices": slice_choices(study), "filtered": filters != Filters()}
    if seal := sealing.seal_on(study, str(request.member)):
        filters = Filters(filters.search, filters.slice)
        context |= page_of_cases(study, filters, number, sealed=True)
    elif (filters := _fill_in_defaults(study, filters)).source:
        context |= page_of_units(study, filters, number)
    else:
        systems = study.systems.order_by("name").values_list("name", flat=True)
        context |= page_of_cases(study, filters, number, sealed=False) | {"systems": systems}
    return render(request, "analytics/cases/list.html", context | {"asked": filters, "seal": seal})


def _drop_stale_filters(study: Study, filters: Filters, query: QueryDict) -> Filters:
    """Drops the filters that the form still sends for the source or the criterion that it was shown for."""
    if query.get("source") == "":
        return filters.about_cases
    if query.get("shown_source", filters.source) != filters.source:
        filters = replace(filters, **dict.fromkeys((*ONLY_OF_PEOPLE, "rater", "answer", "item"), ""))
    if (
        filters.criterion in study.protocol.keys
        and query.get("shown_criterion", filters.criterion) != filters.criterion
    ):
        of_pairs = () if study.protocol.by_key[filters.criterion].compares else ("versus", "winner")
        filters = replace(filters, **dict.fromkeys(("answer", "cell", "item", "wording", *of_pairs), ""))
    return filters


def _fill_in_defaults(study: Study, filters: Filters) -> Filters:
    """Fills in the source and the criterion of the answers: by default, those that the results begin with."""
    is_imported = study.ratings.exists() and not study.judgments.exists()
    if filters == filters.about_cases and (not is_imported or study.cases.exists()):
        return filters
    default = IMPORTED if is_imported else LIVE
    return replace(
        replace(filters, **dict.fromkeys(ONLY_OF_PEOPLE, "")) if filters.source == JUDGE else filters,
        source=filters.source if filters.source in (LIVE, IMPORTED, JUDGE) else default,
        against=(filters.against if filters.against in (LIVE, IMPORTED) else default)
        if filters.source == JUDGE
        else "",
        criterion=filters.criterion if filters.criterion in study.protocol.keys else study.protocol.primary,
    )


@member_page(Role.VIEWER)
def case_page(request: MemberRequest, study_id: uuid.UUID) -> HttpResponse:
    """Shows one case. Its key may hold any character, so it comes in the query."""
    study, key = study_or_404(study_id), request.GET.get("case", "").replace("\0", "")
    if not key:
        return redirect("cases", request.organization.slug, study.pk)
    if sealing.is_still_rating(study, str(request.member)):
        return _still_rating_page(request, study)
    seal, case = sealing.seal_on(study, str(request.member)), study.cases.filter(key=key).first()
    if not case and (seal or not study.ratings.filter(case=key).exists()):
        raise Http404("This study has no such case.")
    context = {"study": study, "tab": "cases", "seal": seal, "key": key, "case": case}
    filters = Filters() if seal else Filters.given_in(request.GET)
    systems = sorted({filters.system, filters.versus} - {""})
    if case:
        outputs = outputs_of(study, case, sealed=bool(seal))
        if systems:
            outputs = [output for output in outputs if output[0] in systems]
        slices = sealing.visible_slices(study, case.slices)
        context |= {"shown": shown_as(case, []), "outputs": outputs, "slices": slices.items()}
    if not seal:
        locked = key in locked_among(study, [key])
        everything = entries_on(study, key, case, systems)
        # The locked cases certify a judge, so nobody who tunes one may read its labels on them.
        readable = [entry for entry in everything if not (locked and entry.by_a_judge)]
        context |= {
            "page": Paginator(readable, 2 * PER_PAGE).get_page(request.GET.get("page")),
            "has_judges": judges_of(study).exists() or any(entry.by_a_judge for entry in everything),
            "locked": locked,
        }
    return render(request, "analytics/cases/case.html", context | {"systems": systems})


def _still_rating_page(request: MemberRequest, study: Study) -> HttpResponse:
    """Even a bare list of the cases would tell them which of their tasks are hidden gold."""
    return render(request, "analytics/cases/rating.html", {"study": study, "tab": "cases"})
