from django.urls import path

from analytics.api import judge_urls as judges
from analytics.api import monitoring as api
from analytics.operations import shared_links as sharing
from analytics.operations.alerts import actions
from analytics.pages import cases as browsing
from analytics.pages import monitoring, results, study_home
from analytics.pages import planning as deciding
from analytics.pages.shared_report import shared_report

urlpatterns = [
    path("o/<slug:slug>/studies/<uuid:study_id>/", study_home.overview, name="study"),
    path("o/<slug:slug>/studies/<uuid:study_id>/progress/", study_home.progress_panel, name="study-progress"),
    path("o/<slug:slug>/studies/<uuid:study_id>/plan/", deciding.plan_page, name="plan"),
    path("o/<slug:slug>/studies/<uuid:study_id>/history/", deciding.history_page, name="history"),
    path("api/v1/studies/<uuid:study_id>/plan/", deciding.PlanView.as_view(), name="api-plan"),
    path("api/v1/studies/<uuid:study_id>/gate/", deciding.GateView.as_view(), name="api-gate"),
    path("api/v1/studies/<uuid:study_id>/history/", deciding.HistoryView.as_view(), name="api-history"),
    path("o/<slug:slug>/studies/<uuid:study_id>/results/", results.results_page, name="results"),
    path("o/<slug:slug>/studies/<uuid:study_id>/report/", results.report, name="report"),
    path("o/<slug:slug>/studies/<uuid:study_id>/gold/items/", monitoring.gold, name="gold-items"),
    path("o/<slug:slug>/inbox/", monitoring.inbox, name="inbox"),
    path("o/<slug:slug>/raters/<slug:rater>/", monitoring.rater, name="rater"),
    path("api/v1/studies/<uuid:study_id>/report/", results.ReportView.as_view(), name="api-report"),
    path("api/v1/studies/<uuid:study_id>/results/", results.ResultsView.as_view(), name="api-results"),
    path("api/v1/studies/<uuid:study_id>/gold/items/", api.GoldItems.as_view(), name="api-gold-items"),
    path("api/v1/inbox/", api.Inbox.as_view(), name="api-inbox"),
    path("api/v1/alerts/", api.Alerts.as_view(), name="api-alerts"),
    path("api/v1/raters/<slug:rater>/", api.OneRater.as_view(), name="api-rater"),
    path("o/<slug:slug>/studies/<uuid:study_id>/cases/", browsing.cases, name="cases"),
    path("o/<slug:slug>/studies/<uuid:study_id>/cases/read/", browsing.case, name="case"),
    path("api/v1/studies/<uuid:study_id>/shared-links/", sharing.SharedLinks.as_view(), name="api-shared-links"),
    path("shared/<slug:secret>/", shared_report, name="shared-report"),
    *sharing.actions.routes,
    *actions.routes,
    *judges.urlpatterns,
]
