"""Writing the lead's note, in the console and by the API."""

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from rest_framework import serializers

from analytics.report import notes
from studies.models import Study
from studies.operations.base import study_actions
from studies.operations.editables import study_row
from studies.work.access import study_or_404
from tenancy.guards.edits import Editable
from tenancy.models import Member
from tenancy.operations.answers import Done
from tenancy.operations.inputs import Input

actions = study_actions()
NOTE = Editable(
    "note",
    {"text": str},
    load=lambda member, study_id: notes.note_of(study_or_404(study_id), str(member)),
    lock=study_row,
    labels={"text": gettext_lazy("Your note")},
)


class LeadsNoteInput(Input):
    text = serializers.CharField(allow_blank=True, help_text="Plain text. An empty one removes the note.")


@actions.add("note/edit/", LeadsNoteInput, edits=NOTE)
def edit_note(member: Member, study: Study, text: str) -> Done:
    """Replaces the note. It stands in the report, also for the links that exist."""
    note = notes.write_note(study, text, actor=str(member))
    return Done(_("The note is saved.") if note else _("The note is removed."))
