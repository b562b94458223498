"""A rater's page in the console."""

from django.http import HttpResponse
from django.shortcuts import render

from analytics.monitoring.history import history_of
from raters.models import Rater
from raters.pool import people
from raters.work import sanctions
from tenancy import links
from tenancy.models import Role
from tenancy.pages.access import MemberRequest, member_page


@member_page(Role.VIEWER)
def rater_page(request: MemberRequest, rater: str) -> HttpResponse:
    person, reveal = people.rater_or_404(rater), request.member.can_manage
    history = history_of(person, reveal=reveal)
    titles = {part.study: part.title for part in history.studies}
    decisions = sanctions.sanctions_of(person) if reveal else []
    context = {
        "history": history,
        "who": history.profile,
        "kind": person.get_population_display(),
        "can_change": reveal and not person.erased_at,
        "sanctions": [(sanction, titles.get(sanction.study_id, "")) for sanction in decisions],
        "populations": Rater.KINDS_OF_PEOPLE,
        "key": links.new_secret(),
    }
    return render(request, "analytics/rater.html", context)
