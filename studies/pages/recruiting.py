"""The pages that strangers reach: a study's public sign-up, and the entry from Prolific."""

import uuid
from collections.abc import Sequence
from typing import Any
from urllib.parse import urlsplit

from django import forms
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect, QueryDict
from django.shortcuts import render
from django.utils import timezone
from django.utils.functional import Promise
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_GET, require_http_methods
from django_scopes import scopes_disabled

from juryroom.core.errors import Conflict, Refusal
from juryroom.core.messages import listed
from raters.models import ProlificStudy, SignUpPage
from raters.pool.invitations import invitation_url
from raters.prolific import entry
from raters.terms.language_names import language_name
from studies.enrollment import consent, sign_up
from studies.models import Study
from studies.protocol.rater_rules import Recruit
from studies.work import eligibility
from studies.work.journey import Step
from tenancy import links
from tenancy.guards.rate_limits import PROLIFIC_ENTRIES, SIGN_UPS, client_ip
from tenancy.models.scoping import within
from tenancy.pages.languages import A_YEAR

BROWSER_COOKIE = "juryroom_sign_up"
YES_NO = [("Yes", gettext_lazy("Yes")), ("No", gettext_lazy("No"))]


class SignUpForm(forms.Form):
    form_key = forms.CharField(widget=forms.HiddenInput, min_length=40, max_length=40, initial=links.new_secret)
    name = forms.CharField(label=gettext_lazy("Your name (optional)"), required=False, max_length=100)
    email = forms.CharField(label=gettext_lazy("Your e-mail address"), required=False, widget=forms.EmailInput)
    earlier_link = forms.CharField(
        label=gettext_lazy("Your link to an earlier study"),
        required=False,
        help_text=gettext_lazy("With it, you keep your history and your qualifications, and need give no address."),
    )

    def __init__(self, recruit: Recruit, data: QueryDict | None) -> None:
        super().__init__(data, label_suffix="")
        self.recruit = recruit
        questions: dict[str, tuple[str, Sequence[tuple[str, str | Promise]]]] = {
            f"language.{code}": (_("Are you fluent in {language}?").format(language=language_name(code)), YES_NO)
            for code in recruit.languages
        }
        questions |= {
            f"screening.{asked.key}": (asked.question, [(option, option) for option in asked.options])
            for asked in recruit.screening
        }
        for name, (label, options) in questions.items():
            self.fields[name] = forms.ChoiceField(label=label, choices=options, widget=forms.RadioSelect)
        self.questions = [self[name] for name in questions]

    def application(self, browser: str) -> sign_up.Application:
        data = self.cleaned_data
        return sign_up.Application(
            **{name: data[name] for name in ("form_key", "name", "email", "earlier_link")},
            browser=browser,
            languages=[code for code in self.recruit.languages if data[f"language.{code}"] == "Yes"],
            screening={asked.key: data[f"screening.{asked.key}"] for asked in self.recruit.screening},
        )


# It acts for nobody who is signed in, so a forged form could do no more than its forger.
@csrf_exempt
@never_cache
@require_http_methods(["GET", "POST"])
def public_page(request: HttpRequest, key: str) -> HttpResponse:
    # The key is what picks the organization.
    with scopes_disabled():
        page = SignUpPage.objects.filter(key=key).first()
    if page is None:
        return _turn_away(request, _("This sign-up page does not exist, or has closed."), 404)
    with within(page.organization_id):
        # It is set with the form already, so that several tabs that were opened at once share it.
        browser = request.COOKIES.get(BROWSER_COOKIE) or links.new_secret()
        response = _handle_sign_up(request, Study.objects.get(pk=page.study_id), browser)
    secure = request.is_secure()
    response.set_cookie(BROWSER_COOKIE, browser, A_YEAR, path="/s/", secure=secure, httponly=True, samesite="Lax")
    return response


@never_cache
@require_GET
def prolific_entry(request: HttpRequest, key: uuid.UUID) -> HttpResponse:
    with scopes_disabled():
        connection = ProlificStudy.objects.filter(pk=key).first()
    if connection is None:
        return _turn_away(request, _("This link does not work. Please return the study on Prolific."), 404)
    PROLIFIC_ENTRIES.spend(client_ip(request))
    try:
        with within(connection.organization_id):
            url = invitation_url(entry.enter(connection, request.GET))
    except Conflict:
        return _turn_away(request, _("Prolific cannot confirm your link just now. Reload this page in a minute."), 503)
    except Refusal as refusal:
        return _turn_away(request, str(refusal), 403)
    if url is None:
        return _turn_away(
            request, _("The organizers have withdrawn your link. Please return the study on Prolific."), 403
        )
    return HttpResponseRedirect(urlsplit(url).path, status=303)


def _handle_sign_up(request: HttpRequest, study: Study, browser: str) -> HttpResponse:
    recruit, now, posted = study.protocol.recruit, timezone.now(), request.method == "POST"
    if not posted and (reason := sign_up.reason_closed(study, now)):
        return _turn_away(request, reason, 200)
    if posted:
        SIGN_UPS.spend(client_ip(request))
    form = SignUpForm(recruit, request.POST if posted else None)
    context: dict[str, Any] = {"organization": study.organization.name, "form": form, "approval": recruit.approval}
    if form.is_valid():
        application = form.application(browser)
        is_known = sign_up.browser_has_signed_up(application)
        try:
            url = sign_up.sign_up(study, application, now)
        except Conflict as conflict:
            return _turn_away(request, str(conflict), 409)
        except Refusal as refusal:
            form.add_error(refusal.problems[0].field, str(refusal.problems[0].message))
        else:
            return render(request, "rater/signed_up.html", context | {"url": url, "is_known": is_known})
    context["terms"] = [term for term in consent.consent_terms(study) if term[0] in consent.BEFORE_SIGNING_UP]
    context["needs"] = listed(list(dict.fromkeys(eligibility.requirements(recruit).values())))
    return render(request, "rater/sign_up.html", context, status=400 if posted else 200)


def _turn_away(request: HttpRequest, message: str, status: int) -> HttpResponse:
    return render(
        request, "rater/notice.html", {"step": Step("stopped", "turned_away"), "message": message}, status=status
    )
