"""The inbox, a rater's page and a study's gold, in the console."""

import uuid
from typing import Any

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone

from analytics.models import Alert, AlertDecision
from analytics.monitoring import charts
from analytics.monitoring.gold_table import gold_table
from analytics.monitoring.history import history_of
from analytics.monitoring.inbox import inbox_of
from analytics.monitoring.standing import standings_of
from analytics.monitoring.watch import REPORTED_GOLD
from juryroom.core.messages import with_commas
from raters.models import Rater
from raters.pool import people
from raters.work import sanctions
from studies.models import Gold, Rationale, Study
from studies.review import retiring
from studies.work import eligibility, sealing
from studies.work.access import study_or_404
from studies.work.exam_odds import exam_odds
from studies.work.feedback import expected_answers
from studies.work.showing import shown_as, shown_in
from studies.work.submission import REPORT
from tenancy import links
from tenancy.models import Role
from tenancy.pages.access import MemberRequest, member_page

PER_PAGE = 25
MOST_LISTED = 100


@member_page(Role.MANAGER)
def inbox(request: MemberRequest) -> HttpResponse:
    only = study_or_404(request.GET["study"]) if request.GET.get("study") else None
    waiting, closed = inbox_of(only), "closed" in request.GET
    alerts = waiting.alerts
    if closed:
        alerts = Alert.objects.filter(state=Alert.State.CLOSED).select_related("study", "rater", "judgment")
        alerts = (alerts.filter(study=only) if only else alerts).order_by("-closed_at")
    page = Paginator(alerts, PER_PAGE).get_page(request.GET.get("page"))
    appeals, sign_ups = list(waiting.appeals[:MOST_LISTED]), list(waiting.sign_ups[:MOST_LISTED])
    study_ids = {appeal.sanction.study_id for appeal in appeals} | {sign_up.study_id for sign_up in sign_ups}
    studies = Study.objects.in_bulk(study_ids)
    appealed = AlertDecision.objects.filter(sanction__in=[appeal.pk for appeal in appeals]).select_related("alert")
    alert_by_sanction = {decision.sanction_id: decision.alert for decision in appealed}
    standings = standings_of(list(page))
    lacking = {
        pk: eligibility.unmet(study, [sign_up.rater for sign_up in sign_ups if sign_up.study_id == pk], timezone.now())
        for pk, study in studies.items()
    }
    context = {
        "only": only,
        "closed": closed,
        "page": page,
        "alerts": [_alert_context(alert) | {"standing": standings[alert.pk]} for alert in page],
        "appeals": [
            (
                appeal,
                studies[appeal.sanction.study_id],
                _alert_context(alert_by_sanction[appeal.pk]) if appeal.pk in alert_by_sanction else None,
            )
            for appeal in appeals
        ],
        "sign_ups": [
            (sign_up, studies[sign_up.study_id], with_commas(lacking[sign_up.study_id].get(sign_up.rater_id, ())))
            for sign_up in sign_ups
        ],
        "payouts": waiting.payouts,
        "erasures": waiting.erasures[:MOST_LISTED],
    }
    return render(request, "analytics/inbox.html", context)


@member_page(Role.VIEWER)
def rater(request: MemberRequest, rater: str) -> HttpResponse:
    person, reveal = people.rater_or_404(rater), request.member.can_manage
    context = {
        "history": history_of(person, reveal=reveal),
        "sanctions": sanctions.sanctions_of(person) if reveal else [],
        "populations": Rater.KINDS_OF_PEOPLE,
        "key": links.new_secret(),
    }
    return render(request, "analytics/rater.html", context)


@member_page(Role.VIEWER)
def gold(request: MemberRequest, study_id: uuid.UUID) -> HttpResponse:
    study = study_or_404(study_id)
    context: dict[str, Any] = {"study": study, "tab": "gold"}
    if sealing.is_still_rating(study, str(request.member)):
        return render(request, "analytics/gold.html", context | {"seal": sealing.STILL_RATING})
    exam = Gold.objects.filter(study=study, use=Gold.Use.EXAM, retirement=None).values_list("pk", flat=True)
    items = gold_table(study)
    context |= {
        "odds": exam_odds(study, list(exam)),
        "page": Paginator(items, MOST_LISTED).get_page(request.GET.get("page")),
    }
    if chosen := next((row for row in items if row.item == request.GET.get("item")), None):
        item = retiring.gold_or_404(study, chosen.item)
        context |= {
            "chosen": chosen,
            "retired": REPORTED_GOLD if chosen.retired == REPORTED_GOLD.english else chosen.retired,
            "shown": shown_as(item, item.shown_outputs),
            "expected": expected_answers(study.protocol, item),
            "explanation": item.explanation,
        }
    return render(request, "analytics/gold.html", context)


def _alert_context(alert: Alert) -> dict[str, Any]:
    shown: dict[str, Any] = {"alert": alert, "chart": charts.laid_out(alert.chart)}
    if report := alert.judgment:
        note = Rationale.objects.filter(judgment=report, criterion=REPORT).first()
        shown |= {"note": note and note.text, "item": shown_in(report.task, alert.study.protocol)}
    return shown
