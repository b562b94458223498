"""What the operations on a study share."""

from typing import Any

from rest_framework import serializers

from studies.models import Study
from studies.work.access import study_or_404
from tenancy.operations.actions import Actions
from tenancy.operations.inputs import Query


def study_actions() -> Actions:
    """Returns a group of operations under a study's address. Each gets the study after the member."""
    return Actions("studies/<uuid:study_id>/", study_id=study_or_404)


class StudyField(serializers.UUIDField):
    def to_internal_value(self, data: Any) -> Study:  # type: ignore[override]
        return study_or_404(super().to_internal_value(data))


class StudyQuery(Query):
    study = StudyField(default=None)
