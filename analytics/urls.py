from django.urls import path

from analytics import views

urlpatterns = [
    path("o/<slug:slug>/studies/<uuid:study_id>/results/", views.results_page, name="results"),
    path("o/<slug:slug>/studies/<uuid:study_id>/report/", views.report, name="report"),
    path("api/v1/studies/<uuid:study_id>/report/", views.ReportView.as_view(), name="api-report"),
    path("api/v1/studies/<uuid:study_id>/results/", views.ResultsView.as_view(), name="api-results"),
]
