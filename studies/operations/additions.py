"""Adding to a study that has opened."""

import io
from typing import Any

from rest_framework import serializers

from studies.exchange import additions
from studies.exchange.uploads import intake
from studies.formats.arrivals import MOST_PRIORITY
from studies.models import Study
from studies.operations.base import study_actions
from studies.operations.files import UploadInput
from tenancy.models import Member
from tenancy.operations.answers import Created

actions = study_actions()


class AdditionInput(UploadInput):
    file = serializers.ListField(child=serializers.FileField(allow_empty_file=True), required=False)
    outputs = serializers.ListField(
        child=serializers.DictField(), required=False, help_text="Rows, in place of a file."
    )
    reason = serializers.CharField(default="", allow_blank=True, help_text="A closed study needs one.")
    priority = serializers.IntegerField(default=0, min_value=-MOST_PRIORITY, max_value=MOST_PRIORITY)
    due = serializers.DateTimeField(default=None, allow_null=True)
    baseline = serializers.CharField(
        default="",
        allow_blank=True,
        max_length=200,
        help_text="On a leaderboard, a system that entrants must meet.",
    )
    dry_run = serializers.BooleanField(default=False, help_text="Say what it would ask for, and change nothing.")


@actions.post("additions/", "additions", AdditionInput)
def add_to_study(
    member: Member, study: Study, encoding: str, system: str, **fields: Any
) -> Created[additions.Added] | additions.Added:
    """Adds cases, outputs and systems to an opened study. Sent again, it adds nothing."""
    files, mapping, rows = fields.pop("file", []), fields.pop("map", []), fields.pop("outputs", [])
    uploads = [intake.Upload(file.name, file.size, encoding, mapping, system) for file in files]
    source = rows or intake.open_tables(uploads, [io.BytesIO(file.read()) for file in files])
    added = additions.add_outputs(study, source, **fields, actor=str(member))
    return Created(added) if added.number else added
