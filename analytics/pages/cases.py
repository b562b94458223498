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
from studies.models import Case, Judgment, Rating, Study, System
from studies.work import sealing
from studies.work.access import study_or_404
from studies.work.showing import shown_as
from tenancy.models import Role
from tenancy.pages.access import MemberRequest, member_page

ONLY_OF_PEOPLE = ("units", "group", "with_group", "shared_with", "cell", "including", "wording")


@member_page(Role.VIEWER)
def cases_page(request: MemberRequest, study_id: uuid.UUID) -> HttpResponse:
    study, asked, number = study_or_404(study_id), Filters.given_in(request.GET), request.GET.get("page")
    if sealing.is_still_rating(study, str(request.member)):
        return _still_rating(request, study)
    asked = _still_applying(study, asked, request.GET)
    context = {"study": study, "tab": "cases", "slices": slice_choices(study), "filtered": asked != Filters()}
    if seal := sealing.seal_on(study, str(request.member)):
        asked = Filters(asked.search, asked.slice)
        context |= page_of_cases(study, asked, number, sealed=True)
    elif (asked := _completed(study, asked)).source:
        context |= page_of_units(study, asked, number)
    else:
        systems = System.objects.filter(study=study).order_by("name").values_list("name", flat=True)
        context |= page_of_cases(study, asked, number, sealed=False) | {"systems": systems}
    return render(request, "analytics/cases/list.html", context | {"asked": asked, "seal": seal})


def _still_applying(study: Study, asked: Filters, query: QueryDict) -> Filters:
    """Drops the filters that the form still sends for the source or the criterion that it was shown for."""
    if query.get("source") == "":
        return asked.about_cases
    if query.get("shown_source", asked.source) != asked.source:
        asked = replace(asked, **dict.fromkeys((*ONLY_OF_PEOPLE, "rater", "answer", "item"), ""))
    if asked.criterion in study.protocol.keys and query.get("shown_criterion", asked.criterion) != asked.criterion:
        of_pairs = () if study.protocol.by_key[asked.criterion].compares else ("versus", "winner")
        asked = replace(asked, **dict.fromkeys(("answer", "cell", "item", "wording", *of_pairs), ""))
    return asked


def _completed(study: Study, asked: Filters) -> Filters:
    """Fills in the source and the criterion of the answers: by default, those that the results begin with."""
    is_imported = Rating.objects.filter(study=study).exists() and not Judgment.objects.filter(study=study).exists()
    if asked == asked.about_cases and (not is_imported or Case.objects.filter(study=study).exists()):
        return asked
    default = IMPORTED if is_imported else LIVE
    return replace(
        replace(asked, **dict.fromkeys(ONLY_OF_PEOPLE, "")) if asked.source == JUDGE else asked,
        source=asked.source if asked.source in (LIVE, IMPORTED, JUDGE) else default,
        against=(asked.against if asked.against in (LIVE, IMPORTED) else default) if asked.source == JUDGE else "",
        criterion=asked.criterion if asked.criterion in study.protocol.keys else study.protocol.primary,
    )


@member_page(Role.VIEWER)
def case_page(request: MemberRequest, study_id: uuid.UUID) -> HttpResponse:
    """Shows one case. Its key may hold any character, so it comes in the query."""
    study, key = study_or_404(study_id), request.GET.get("case", "").replace("\0", "")
    if not key:
        return redirect("cases", request.organization.slug, study.pk)
    if sealing.is_still_rating(study, str(request.member)):
        return _still_rating(request, study)
    seal, case = sealing.seal_on(study, str(request.member)), Case.objects.filter(study=study, key=key).first()
    if not case and (seal or not Rating.objects.filter(study=study, case=key).exists()):
        raise Http404("This study has no such case.")
    context = {"study": study, "tab": "cases", "seal": seal, "key": key, "case": case}
    asked = Filters() if seal else Filters.given_in(request.GET)
    systems = sorted({asked.system, asked.versus} - {""})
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


def _still_rating(request: MemberRequest, study: Study) -> HttpResponse:
    """Even a bare list of the cases would tell them which of their tasks are hidden gold."""
    return render(request, "analytics/cases/rating.html", {"study": study, "tab": "cases"})
