"""A study's raters in the console: their links, their standing and their pay."""

import uuid
from urllib.parse import urlsplit

from django import forms
from django.conf import settings
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from raters.invitations import MAX_AT_ONCE, invitation_url
from raters.models import Rater
from studies.access import study_or_404
from studies.inviting import invite
from studies.models import Study
from studies.progress import invitations_to, standings
from tenancy.models import Role
from tenancy.pages.access import MemberRequest, member_page, refusals_as_messages

PER_PAGE = 200
PEOPLE = [choice for choice in Rater.Population.choices if choice[0] != Rater.Population.SIMULATED]


class InviteForm(forms.Form):
    names = forms.CharField(
        label="Names, one per line",
        required=False,
        widget=forms.Textarea(attrs={"rows": 5}),
        help_text="Only managers see them. Results and downloads carry pseudonyms.",
    )
    count = forms.IntegerField(label="Or this many unnamed links", required=False, min_value=1, max_value=MAX_AT_ONCE)
    population = forms.ChoiceField(label="Who are they?", choices=PEOPLE, required=False)
    group = forms.CharField(label="Group", required=False, max_length=100, help_text="Results are also given by group.")

    def everyone(self) -> list[str]:
        names = [name.strip() for name in self.cleaned_data["names"].splitlines() if name.strip()]
        return names + [""] * ((self.cleaned_data["count"] or 0) - len(names))


@member_page(Role.VIEWER)
def raters(request: MemberRequest, study_id: uuid.UUID) -> HttpResponse:
    study = study_or_404(study_id)
    return _raters_page(request, study, InviteForm(initial={"population": study.protocol.population.raters}))


@member_page(Role.MANAGER)
@require_POST
def make_links(request: MemberRequest, study_id: uuid.UUID) -> HttpResponse:
    study, form = study_or_404(study_id), InviteForm(request.POST)
    if form.is_valid():
        with refusals_as_messages(request):
            page = invitations_to(study).count() // PER_PAGE + 1
            population, group = form.cleaned_data["population"], form.cleaned_data["group"]
            invite(study, form.everyone(), population, group, actor=str(request.member))
            return redirect(reverse("raters", args=[request.organization.slug, study.pk], query={"page": page}))
    return _raters_page(request, study, form)


@member_page(Role.MANAGER)
@require_POST
def rate_it_yourself(request: MemberRequest, study_id: uuid.UUID) -> HttpResponse:
    """Always the same link for one member, so that nobody counts as two raters."""
    study, name = study_or_404(study_id), str(request.member)[:100]
    with refusals_as_messages(request):
        own = invite(study, [name], Rater.Population.INTERNAL, actor=name)[0]
        if url := invitation_url(own):
            return redirect(urlsplit(url).path)
    return redirect("raters", request.organization.slug, study.pk)


def _raters_page(request: MemberRequest, study: Study, form: InviteForm) -> HttpResponse:
    page = Paginator(invitations_to(study), PER_PAGE).get_page(request.GET.get("page"))
    context = {
        "study": study,
        "tab": "raters",
        "page": page,
        "standings": standings(study, page, reveal=request.member.can_manage),
        "form": form,
        "needed": study.plan.raters_needed(study.protocol) or study.protocol.design.judgments_per_unit,
        "links_are_local": settings.SITE_IS_LOCAL,
    }
    return render(request, "studies/raters.html", context)
