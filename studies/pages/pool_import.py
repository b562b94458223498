"""Importing people in the console: a file, a preview of what it would do, and then the import."""

from dataclasses import asdict
from typing import Any

from django import forms
from django.contrib import messages
from django.core import signing
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from juryroom.core.errors import Refusal
from raters.models import Rater
from raters.pool.invitations import Invitee
from studies.pages.raters import InviteForm
from studies.workforce import importing
from tenancy.models import Role
from tenancy.pages.access import MemberRequest, member_page, refusals_as_messages

MOST_SHOWN = 200
SALT = "people to import"


class ImportForm(forms.Form):
    file = forms.FileField(
        label=gettext_lazy("The list"),
        help_text=gettext_lazy(
            "A spreadsheet or a CSV file with the column “email” or “name”. It may also have “team”, “population”, "
            "“languages”, “paypal” and “weekly hours”."
        ),
    )
    population = forms.ChoiceField(
        label=gettext_lazy("Who are they, where the list does not say?"),
        choices=[("", gettext_lazy("As the pool knows them, or else colleagues")), *Rater.KINDS_OF_PEOPLE],
        required=False,
    )
    team = forms.CharField(label=gettext_lazy("A team for all of them (optional)"), required=False, max_length=100)
    encoding = InviteForm.base_fields["encoding"]


@member_page(Role.MANAGER)
def import_page(request: MemberRequest) -> HttpResponse:
    form = (
        ImportForm(request.POST, request.FILES) if "file" in request.FILES or "team" in request.POST else ImportForm()
    )
    with refusals_as_messages(request):
        if "people" in request.POST:
            return _store(request)
        if form.is_valid():
            return _preview(request, form.cleaned_data)
    return render(request, "studies/pool_import.html", {"form": form}, status=400 if request.method == "POST" else 200)


def _preview(request: MemberRequest, fields: dict[str, Any]) -> HttpResponse:
    """The page carries the list that was read, so nothing is stored before the manager agrees."""
    everyone, notes = importing.read_people(fields["file"], fields["encoding"])
    options = {"population": fields["population"], "team": fields["team"]}
    imported = importing.import_people(
        request.organization.pk, everyone, **options, dry_run=True, notes=notes, actor=str(request.member)
    )
    carried = {"options": options, "people": [(line, asdict(person)) for line, person in everyone]}
    # Those who need a look come first.
    entries = sorted(imported.people, key=lambda entry: not (entry.kept or entry.changes))[:MOST_SHOWN]
    context = {
        "imported": imported,
        "entries": [(entry, Rater.Population(entry.population).label) for entry in entries],
        "not_shown": len(imported.people) - len(entries),
        "differs": any(entry.kept for entry in imported.people),
        "people": signing.dumps(carried, salt=SALT, compress=True),
    }
    return render(request, "studies/pool_import.html", context)


def _store(request: MemberRequest) -> HttpResponse:
    try:
        carried = signing.loads(request.POST["people"], salt=SALT)
    except signing.BadSignature:
        raise Refusal(_("That preview can no longer be read. Choose the file again.")) from None
    everyone = [(line, Invitee(**person)) for line, person in carried["people"]]
    options = carried["options"] | {"overwrite": "overwrite" in request.POST}
    imported = importing.import_people(request.organization.pk, everyone, **options, actor=str(request.member))
    done = _("The list is imported. New: {added:,}. Updated: {updated:,}. Unchanged: {unchanged:,}.")
    messages.success(request, done.format(**vars(imported)))
    for note in imported.notes:
        messages.warning(request, note)
    return redirect("pool", request.organization.slug)
