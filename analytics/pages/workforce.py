"""The pool's other tabs: teams, capacity and announcements."""

from django.core.paginator import Paginator
from django.db.models import Prefetch
from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone

from analytics.workforce.capacity import capacity_of_pool
from raters.models import Team
from raters.work.weekly_hours import ASSUMED_HOURS
from studies.models import Announcement, StaffedTeam, Study
from studies.operations.pool import teams_with_sizes
from tenancy.models import Role
from tenancy.pages.access import MemberRequest, member_page

PER_PAGE = 25


@member_page(Role.VIEWER)
def teams_page(request: MemberRequest) -> HttpResponse:
    staffed = StaffedTeam.objects.exclude(study__state=Study.State.CLOSED).select_related("study").order_by("-pk")
    studies = Prefetch("staffed_studies", staffed.only("team", "study__title"))
    teams = teams_with_sizes().order_by("key").prefetch_related(studies)
    page = Paginator(teams, PER_PAGE).get_page(request.GET.get("page"))
    return render(request, "analytics/pool/teams.html", {"tab": "teams", "page": page})


@member_page(Role.VIEWER)
def capacity_page(request: MemberRequest) -> HttpResponse:
    capacity = capacity_of_pool(timezone.now())
    owing = [row for row in capacity.studies if row.judgments_owed]
    context = {
        "tab": "capacity",
        "capacity": capacity,
        "owing": owing,
        "finished": len(capacity.studies) - len(owing),
        "late": sum(row.outlook == "late" or (row.due is not None and row.likely_finish is None) for row in owing),
        "assumed_hours": ASSUMED_HOURS,
    }
    return render(request, "analytics/pool/capacity.html", context)


@member_page(Role.MANAGER)  # An announcement may name a rater.
def announcements_page(request: MemberRequest) -> HttpResponse:
    sent = Announcement.objects.select_related("study", "team").order_by("-pk")
    sent = sent.only("text", "author", "created_at", "study__title", "team__name")
    context = {
        "tab": "announcements",
        "page": Paginator(sent, PER_PAGE).get_page(request.GET.get("page")),
        "teams": Team.objects.order_by("key"),
        "studies": Study.objects.exclude(state=Study.State.CLOSED).order_by("-created_at").only("title"),
    }
    return render(request, "analytics/pool/announcements.html", context)
