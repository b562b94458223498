"""A rater's page in the console: their scorecard, and their work in each study."""

from datetime import date, timedelta

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone

from analytics.monitoring.history import history_of
from analytics.operations.workforce import PeriodQuery
from analytics.pages.scorecard_rows import rows_of
from analytics.workforce.scorecard import scorecards
from raters.models import Rater, Team
from raters.pool import people
from raters.work import sanctions
from tenancy import links
from tenancy.models import Role
from tenancy.pages.access import MemberRequest, member_page, refusals_as_messages

STUDIES_ON_A_PAGE = 10
USUAL_PERIOD = timedelta(days=90)


@member_page(Role.VIEWER)
def rater_page(request: MemberRequest, rater: str) -> HttpResponse:
    person, reveal = people.rater_or_404(rater), request.member.can_manage
    history = history_of(person, reveal=reveal)
    titles = {part.study: part.title for part in history.studies}
    decisions = sanctions.sanctions_of(person) if reveal else []
    [scorecard] = scorecards([person], **_period(request, person))
    context = {
        "history": history,
        "page": Paginator(history.studies, STUDIES_ON_A_PAGE).get_page(request.GET.get("page")),
        "scorecard": scorecard,
        "measures": rows_of(scorecard),
        "who": history.profile,
        "kind": person.get_population_display(),
        "can_change": reveal and not person.erased_at,
        "sanctions": [(sanction, titles.get(sanction.study_id, "")) for sanction in decisions],
        "populations": Rater.KINDS_OF_PEOPLE,
        "teams": Team.objects.order_by("key"),
        "key": links.new_secret(),
    }
    return render(request, "analytics/rater.html", context)


def _period(request: MemberRequest, rater: Rater) -> dict[str, date | None]:
    """Returns the period that was asked for, or else the 90 days up to the rater's last answer."""
    if "since" in request.GET or "until" in request.GET:
        with refusals_as_messages(request):
            return PeriodQuery.validated(request.GET)
    return {"since": ((rater.last_answer_at or timezone.now()) - USUAL_PERIOD).date(), "until": None}
