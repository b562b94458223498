"""The organization's home: what needs attention, and how each study stands."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST

from analytics.monitoring.attention import organization_needs
from analytics.pages.study_list import StudyFilters, StudyTable, listed_studies
from studies.lifecycle.archiving import set_all_archived
from studies.models import Study
from tenancy.background import jobs
from tenancy.models import Role
from tenancy.pages.access import MemberRequest, member_page, refusals_as_messages
from tenancy.pages.lists import selected_rows

PER_PAGE = 25
NEEDS_IN_SIGHT, MOST_NEEDS = 3, 50


@member_page(Role.VIEWER)
def home(request: MemberRequest) -> HttpResponse:
    can_manage, filters = request.member.can_manage, StudyFilters(request.GET, listed_studies())
    table = StudyTable(filters.qs, str(request.member), exclude=() if can_manage else ("select",))
    table.shown_for(request, PER_PAGE)
    # Someone who searches, or turns the page, has come for the list.
    is_browsing = filters.is_active or table.page.number > 1
    needs = organization_needs(timezone.now()) if can_manage and not is_browsing else []
    context = {
        "job": None if is_browsing else jobs.unfinished_jobs(jobs.WHOLE_ORGANIZATION).first(),
        "filters": filters,
        "table": table,
        "has_studies": table.paginator.count or Study.objects.exists(),
        "needs": needs[:NEEDS_IN_SIGHT],
        "further_needs": needs[NEEDS_IN_SIGHT:MOST_NEEDS],
        "need_count": len(needs),
        "shows_archived": any(row.record.archived_at for row in table.page.object_list),
        "shows_current": request.GET.get("state") != "archived",
    }
    return render(request, "analytics/home.html", context)


@member_page(Role.MANAGER)
@require_POST
def archive_selected(request: MemberRequest) -> HttpResponse:
    """Passes over open studies, so that “Select all” does what it can."""
    chosen = list(selected_rows(request, StudyFilters(request.GET, Study.objects.only("state")), "studies", "pk"))
    archived = "unarchive" not in request.POST
    possible = [study for study in chosen if not (archived and study.is_open)]
    with refusals_as_messages(request):
        if count := len(set_all_archived(possible, archived, actor=str(request.member))):
            if archived:
                done = ngettext("{count} study is archived.", "{count} studies are archived.", count)
            else:
                done = ngettext("{count} study is back in the list.", "{count} studies are back in the list.", count)
            messages.success(request, done.format(count=count))
    if count := len(chosen) - len(possible):
        left = ngettext(
            "{count} study is open to raters, so it stays. Pause or close it first.",
            "{count} studies are open to raters, so they stay. Pause or close them first.",
            count,
        )
        messages.warning(request, left.format(count=count))
    return redirect(reverse("studies", args=[request.organization.slug], query=request.GET))
