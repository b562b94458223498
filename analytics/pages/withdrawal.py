"""The page that says what a withdrawal will do, and asks for its reason."""

import json
import uuid

from django.contrib import messages
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse

from analytics.browsing.query import listing_for
from juryroom.core.errors import Refusal
from studies.lifecycle.withdrawals import withdraw_cases, withdraw_systems
from studies.work import sealing
from studies.work.access import study_or_404
from tenancy.models import Role
from tenancy.pages.access import MemberRequest, member_page

MOST_NAMED = 12


@member_page(Role.MANAGER)
def withdrawal_page(request: MemberRequest, study_id: uuid.UUID) -> HttpResponse:
    """Takes `systems`, or `cases` as the Cases list posts its selection. It changes nothing."""
    study, asked, member = study_or_404(study_id), request.POST or request.GET, str(request.member)
    field, withdraw = ("systems", withdraw_systems) if "of_systems" in asked else ("cases", withdraw_cases)
    back_to = "cases" if field == "cases" else "study" if study.is_draft else "changes"
    back = reverse(back_to, args=[request.organization.slug, study.pk])
    try:
        names = [name.replace("\0", "") for name in asked.getlist(field)]
        if "all_matching" in asked:
            sealing.require_done_rating(study, member)
            names = listing_for(study, QueryDict(asked.get("list", ""))).case_keys()
        names = list(dict.fromkeys(names))
        preview = withdraw(study, names, reason="", dry_run=True, actor=member)
    except Refusal as refusal:
        for problem in refusal.problems:
            messages.error(request, str(problem.message))
        return redirect(back)
    context = {
        "study": study,
        "tab": back_to if back_to != "study" else "overview",
        "field": field,
        "noun": field.removesuffix("s"),
        "names": names[:MOST_NAMED],
        "more": len(names[MOST_NAMED:]),
        "chosen": json.dumps(names, ensure_ascii=False),
        "preview": preview,
        "back": back,
    }
    return render(request, "analytics/withdrawal.html", context)
