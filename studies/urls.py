from django.urls import include, path

from studies.api import views as api
from studies.pages import console, protocols, raters, rating
from studies.uploads.intake import KINDS

study_pages = [
    path("", console.overview, name="study"),
    path("progress/", console.progress_panel, name="study-progress"),
    path("jobs/", console.jobs_panel, name="study-jobs"),
    path("protocol/", protocols.read, name="protocol"),
    path("protocol/edit/", protocols.edit_as_form, name="edit-protocol"),
    path("protocol/yaml/", protocols.edit_as_yaml, name="edit-protocol-yaml"),
    *(path(f"{kind}/", console.upload, {"kind": kind}, name=f"upload-{kind}") for kind in KINDS),
    *(path(f"{kind}/remove/", console.clear, {"kind": kind}, name=f"remove-{kind}") for kind in KINDS),
    path("preview/", console.preview, name="preview"),
    path("open/", console.open_study, name="open-study"),
    path("close/", console.close_study, name="close-study"),
    path("delete/", console.delete_draft, name="delete-study"),
    path("raters/", raters.raters, name="raters"),
    path("raters/invite/", raters.make_links, name="invite-raters"),
    path("raters/me/", raters.rate_it_yourself, name="rate-it-yourself"),
    path("downloads/<str:name>", console.download, name="download"),
]

study_calls = [
    path("", api.OneStudy.as_view(), name="api-study"),
    path("outputs/", api.Upload.as_view(), {"kind": "outputs"}, name="api-outputs"),
    path("gold/", api.Upload.as_view(), {"kind": "gold"}, name="api-gold"),
    path("ratings/", api.Ratings.as_view(), {"kind": "ratings"}, name="api-ratings"),
    path("checklist/", api.Checklist.as_view(), name="api-checklist"),
    path("preview/", api.Preview.as_view(), name="api-preview"),
    path("open/", api.Open.as_view(), name="api-open"),
    path("close/", api.Close.as_view(), name="api-close"),
    path("invitations/", api.Invitations.as_view(), name="api-invitations"),
    path("raters/", api.Raters.as_view(), name="api-raters"),
    path("progress/", api.StudyProgress.as_view(), name="api-progress"),
    path("judgments/", api.Judgments.as_view(), name="api-judgments"),
    path("downloads/<str:name>", api.Download.as_view(), name="api-download"),
]

urlpatterns = [
    path("r/<slug:secret>/", rating.rate, name="rate"),
    path("o/<slug:slug>/", console.studies, name="studies"),
    path("o/<slug:slug>/studies/new/", protocols.edit_as_form, name="new-study"),
    path("o/<slug:slug>/studies/new/yaml/", protocols.edit_as_yaml, name="new-study-yaml"),
    path("o/<slug:slug>/studies/<uuid:study_id>/", include(study_pages)),
    path("api/v1/studies/", api.Studies.as_view(), name="api-studies"),
    path("api/v1/studies/<uuid:study_id>/", include(study_calls)),
    path("api/v1/ledger/", api.Ledger.as_view(), name="api-ledger"),
]
