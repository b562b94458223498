from django.urls import path

from raters.api import payouts
from raters.operations import pool
from raters.pages.payouts import payout_file
from tenancy.api.routes import routes_of

urlpatterns = [
    path("o/<slug:slug>/payouts/<uuid:payout_id>/files/<str:file>", payout_file, name="payout-file"),
    *routes_of(pool.actions, payouts.actions),
]
