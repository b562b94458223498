from django.contrib import admin
from django.urls import include, path
from drf_spectacular.views import SpectacularJSONAPIView

from juryroom import views

urlpatterns = [
    path("api/v1/schema/", SpectacularJSONAPIView.as_view(), name="api-schema"),
    path("admin/", admin.site.urls),
    path("", include("tenancy.urls")),
    path("", include("raters.urls")),
    path("", include("studies.urls")),
    path("", include("analytics.urls")),
]
handler404 = views.not_found
