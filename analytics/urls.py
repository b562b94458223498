from django.urls import include, path

from analytics.api import judges as judges_api
from analytics.api import monitoring as monitoring_api
from analytics.api import results as results_api
from analytics.operations import alerts, notes, shared_links
from analytics.operations import cases as case_operations
from analytics.operations import judges as judge_operations
from analytics.operations import planning as plan_operations
from analytics.operations import workforce as workforce_operations
from analytics.pages import (
    case,
    case_list,
    gold,
    history,
    home,
    inbox,
    judges,
    planning,
    pool,
    rater,
    results,
    study_home,
    withdrawal,
    workforce,
)
from analytics.pages.shared_report import shared_report
from tenancy.api.routes import routes_of

study_pages = [
    path("", study_home.overview, name="study"),
    path("progress/", study_home.progress_panel, name="study-progress"),
    path("plan/", planning.plan_page, name="plan"),
    path("history/", history.history_page, name="history"),
    path("results/", results.results_page, name="results"),
    path("gold/items/", gold.gold_page, name="gold-items"),
    path("cases/", case_list.cases_page, name="cases"),
    path("cases/read/", case.case_page, name="case"),
    path("withdrawal/", withdrawal.withdrawal_page, name="withdrawal"),
    path("judges/", judges.judges_page, name="judges"),
    path("new-judge/", judges.new_judge, name="new-judge"),
    path("judges/<str:judge>/", judges.judge_page, name="judge"),
    path("judges/<str:judge>/edit/", judges.edit_judge, name="edit-judge"),
    path("disagreements/", judges.read_disagreements, name="disagreements"),
]

urlpatterns = [
    path("o/<slug:slug>/", home.home, name="studies"),
    path("o/<slug:slug>/studies/archive/", home.archive_selected, name="archive-selected"),
    path("o/<slug:slug>/studies/<uuid:study_id>/", include(study_pages)),
    path("o/<slug:slug>/guide/", judges.guide_page, name="guide"),
    path("o/<slug:slug>/pool/", pool.pool_page, name="pool"),
    path("o/<slug:slug>/pool/invite/", pool.invite_from_pool, name="invite-from-pool"),
    path("o/<slug:slug>/pool/edit/", pool.edit_ticked, name="edit-ticked"),
    path("o/<slug:slug>/pool/scorecards/", pool.export_ticked, name="export-ticked"),
    path("o/<slug:slug>/pool/teams/", workforce.teams_page, name="teams"),
    path("o/<slug:slug>/pool/capacity/", workforce.capacity_page, name="capacity"),
    path("o/<slug:slug>/pool/announcements/", workforce.announcements_page, name="announcements"),
    path("o/<slug:slug>/inbox/", inbox.inbox_page, name="inbox"),
    path("o/<slug:slug>/raters/<slug:rater>/", rater.rater_page, name="rater"),
    path("shared/<slug:secret>/", shared_report, name="shared-report"),
    *routes_of(
        results_api.actions,
        monitoring_api.actions,
        judges_api.organization_actions,
        judges_api.actions,
        judge_operations.actions,
        plan_operations.actions,
        alerts.actions,
        case_operations.actions,
        shared_links.actions,
        notes.actions,
        workforce_operations.actions,
    ),
]
