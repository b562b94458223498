from django.urls import path

from analytics import views
from analytics.browsing import pages as browsing
from analytics.judges import urls as judges
from analytics.monitoring import api, pages
from analytics.monitoring.actions import actions
from analytics.planning import views as deciding
from analytics.sharing import actions as sharing
from analytics.sharing.pages import shared_report

urlpatterns = [
    path("o/<slug:slug>/studies/<uuid:study_id>/plan/", deciding.plan_page, name="plan"),
    path("o/<slug:slug>/studies/<uuid:study_id>/history/", deciding.history_page, name="history"),
    path("api/v1/studies/<uuid:study_id>/plan/", deciding.PlanView.as_view(), name="api-plan"),
    path("api/v1/studies/<uuid:study_id>/gate/", deciding.GateView.as_view(), name="api-gate"),
    path("api/v1/studies/<uuid:study_id>/history/", deciding.HistoryView.as_view(), name="api-history"),
    path("o/<slug:slug>/studies/<uuid:study_id>/results/", views.results_page, name="results"),
    path("o/<slug:slug>/studies/<uuid:study_id>/report/", views.report, name="report"),
    path("o/<slug:slug>/studies/<uuid:study_id>/gold/items/", pages.gold, name="gold-items"),
    path("o/<slug:slug>/inbox/", pages.inbox, name="inbox"),
    path("o/<slug:slug>/raters/<slug:rater>/", pages.rater, name="rater"),
    path("api/v1/studies/<uuid:study_id>/report/", views.ReportView.as_view(), name="api-report"),
    path("api/v1/studies/<uuid:study_id>/results/", views.ResultsView.as_view(), name="api-results"),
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
