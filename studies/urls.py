from django.urls import include, path

from studies.api import conduct
from studies.api import views as api
from studies.pages import console, protocols, raters, rating, review, steps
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
    path("gold/adopt/", console.adopt_gold, name="adopt-gold"),
    path("protocol/amend/", protocols.amend, name="amend"),
    path("pilots/", steps.start_pilot, name="start-pilot"),
    path("open/", steps.open_study, name="open-study"),
    path("pause/", steps.pause, name="pause-study"),
    path("resume/", steps.resume, name="resume-study"),
    path("close/", steps.close, name="close-study"),
    path("unseal/", steps.unseal, name="unseal"),
    path("clone/", steps.clone, name="clone-study"),
    path("delete/", steps.delete_draft, name="delete-study"),
    path("uses/", steps.use_labels, name="use-labels"),
    path("review/", review.review, name="review"),
    path("review/adjudicate/", review.adjudicate, name="adjudicate"),
    path("review/exclude/", review.exclude, name="exclude"),
    path("raters/me/stop/", steps.stop_rating, name="stop-rating"),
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
    path("pause/", api.Pause.as_view(), name="api-pause"),
    path("resume/", api.Resume.as_view(), name="api-resume"),
    path("gold/adopt/", conduct.AdoptGold.as_view(), name="api-adopt-gold"),
    path("pilots/", conduct.Pilots.as_view(), name="api-pilots"),
    path("findings/", conduct.Findings.as_view(), name="api-findings"),
    path("rubrics/", conduct.Rubrics.as_view(), name="api-rubrics"),
    path("amendments/", conduct.Amendments.as_view(), name="api-amendments"),
    path("unseal/", conduct.Unseal.as_view(), name="api-unseal"),
    path("clone/", conduct.Clone.as_view(), name="api-clone"),
    path("disputes/", conduct.Disputes.as_view(), name="api-disputes"),
    path("adjudications/", conduct.Adjudications.as_view(), name="api-adjudications"),
    path("exclusions/", conduct.Exclusions.as_view(), name="api-exclusions"),
    path("uses/", conduct.Uses.as_view(), name="api-uses"),
    path("raters/me/stop/", conduct.StopRating.as_view(), name="api-stop-rating"),
    path("bundle/", api.Bundle.as_view(), name="api-bundle"),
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
