"""A rater's own page: their statement, decisions and appeals, their data, and erasure."""

from typing import Any

from django.db import transaction
from django.http import HttpRequest, HttpResponse, HttpResponseBase, HttpResponseRedirect
from django.shortcuts import render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from juryroom.core.errors import Refusal
from raters.models import Consent, Invitation, Rater
from raters.pay import payouts
from raters.pool import mail, people
from raters.work import exams, sanctions
from studies.enrollment import own_data, paying, privacy
from studies.enrollment.names import public_title
from studies.models import Participant, Study
from studies.pages.rater_link import link_of, rater_page
from studies.work import participants
from studies.work.journey import Step

SAVED = {
    "erasure": gettext_lazy("You have left every study. You will be erased as soon as you have been paid."),
    "appeal": gettext_lazy("Your appeal has been sent. The answer will appear here."),
    "paypal": gettext_lazy("Your PayPal address is saved."),
}


@rater_page
def account(request: HttpRequest, invitation: Invitation, participant: Participant | None) -> HttpResponse:
    rater, problem = invitation.rater, ""
    if request.method == "POST":
        try:
            if "erase" in request.POST:
                return _erase(request, rater)
            return HttpResponseRedirect(f"{request.path}?saved={_save_change(request, rater)}", status=303)
        except Refusal as refusal:
            problem = str(refusal.problems[0].message)
    return render(
        request,
        "rater/account.html",
        _account_context(request, invitation)
        | {"problem": problem, "participant": participant and participants.fresh(participant)},
        status=400 if problem else 200,
    )


@rater_page
def download_own_data(
    request: HttpRequest, invitation: Invitation, participant: Participant | None
) -> HttpResponseBase:
    return own_data.download(invitation.rater, actor=str(invitation.rater))


def _erase(request: HttpRequest, rater: Rater) -> HttpResponse:
    if request.POST["erase"] != "yes":
        raise Refusal(_("Nothing was erased. To be erased, tick “I understand” first."))
    if not privacy.ask_for_erasure(rater, timezone.now(), actor=str(rater)):
        return HttpResponseRedirect(f"{request.path}?saved=erasure", status=303)
    context = {"step": Step("stopped", "erased"), "mailed": bool(rater.email) and mail.can_send()}
    return render(request, "rater/notice.html", context)


@transaction.atomic
def _save_change(request: HttpRequest, rater: Rater) -> str:
    """Saves a PayPal address or an appeal, and returns the key in SAVED of the message that confirms it."""
    if "paypal" in request.POST:
        people.edit_rater(rater, {"paypal": request.POST["paypal"]}, actor=str(rater))
        return "paypal"
    for sanction in sanctions.sanctions_of(rater):
        if str(sanction.pk) == request.POST.get("decision"):
            sanctions.appeal(sanction, request.POST.get("appeal", ""))
            return "appeal"
    return ""


def _account_context(request: HttpRequest, invitation: Invitation) -> dict[str, Any]:
    rater, now = invitation.rater, timezone.now()
    consents = list(Consent.objects.filter(rater=rater).order_by("-given_at", "-version"))
    studies = Study.objects.filter(participants__rater=rater).defer("preregistration", "first_plan")
    seen = studies if invitation.opens_other_studies else studies.filter(pk=invitation.study_id)
    names = {study.pk: public_title(study) for study in seen}
    statements = [entry for entry in paying.statements_for(rater) if entry[0].study_id in names]
    statements.sort(key=lambda entry: entry[0].study_id != invitation.study_id)
    decisions = [sanction for sanction in sanctions.sanctions_of(rater) if sanction.study_id in names]
    attempts = [entry for entry in exams.attempts_with_standing(rater, now) if entry[0].study_id in names]
    return {
        "link": link_of(request),
        "rater": rater,
        "can_be_mailed": bool(rater.email) and mail.can_send(),
        "saved": SAVED.get(request.GET.get("saved", "")),
        "typed": request.POST,
        "statements": [(names[work.study_id], work.active_ms / 1000, statement) for work, statement in statements],
        "asks_for_paypal": statements and invitation.source != Invitation.Source.PROLIFIC,
        "pays_an_earlier_address": payouts.has_payment_to_an_earlier_address(rater),
        "sanctions": [(names[sanction.study_id], sanction) for sanction in decisions],
        "qualifications": [
            (names[attempt.study_id], attempt, status) for attempt, status in attempts if attempt.passed
        ],
        "consents": [consent for consent in consents if consent.study_id == invitation.study_id],
    }
