from django.urls import path

from analytics.api import judges as api
from analytics.operations.judges import actions
from analytics.pages import judges as pages

PAGE, CALL = "o/<slug:slug>/studies/<uuid:study_id>/", "api/v1/studies/<uuid:study_id>/"

urlpatterns = [
    path("o/<slug:slug>/guide/", pages.guide_page, name="guide"),
    path(f"{PAGE}judges/", pages.judges, name="judges"),
    path(f"{PAGE}new-judge/", pages.new_judge, name="new-judge"),
    path(f"{PAGE}judges/<str:judge>/", pages.judge, name="judge"),
    path(f"{PAGE}judges/<str:judge>/edit/", pages.edit_judge, name="edit-judge"),
    path(f"{PAGE}disagreements/", pages.read_disagreements, name="disagreements"),
    path("api/v1/guide/", api.Guide.as_view(), name="api-guide"),
    path(f"{CALL}judges/", api.Judges.as_view(), name="api-judges"),
    path(f"{CALL}judges/<str:judge>/", api.OneJudge.as_view(), name="api-judge"),
    path(f"{CALL}judges/<str:judge>/cost/", api.Cost.as_view(), name="api-judge-cost"),
    path(f"{CALL}judges/<str:judge>/labels/", api.Labels.as_view(), name="api-judge-labels"),
    path(f"{CALL}disagreements/", api.Disagreements.as_view(), name="api-disagreements"),
    *actions.routes,
]
