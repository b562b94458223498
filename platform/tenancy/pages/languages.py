"""Which language a page is in: the one chosen by its link, else the browser's. The API is always in English."""

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase
from django.middleware.locale import LocaleMiddleware
from django.utils import translation

A_YEAR = 365 * 24 * 3600


class ChosenLanguage(LocaleMiddleware):
    def process_request(self, request: HttpRequest) -> None:
        if request.path.startswith("/api/"):
            translation.activate(settings.LANGUAGE_CODE)
        else:
            translation.activate(_language_in_query(request) or translation.get_language_from_request(request))

    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        if chosen := _language_in_query(request):
            response.set_cookie(settings.LANGUAGE_COOKIE_NAME, chosen, max_age=A_YEAR, samesite="Lax")
        response = super().process_response(request, response)
        translation.deactivate()
        return response


def _language_in_query(request: HttpRequest) -> str | None:
    return code if (code := request.GET.get("language")) in dict(settings.LANGUAGES) else None
