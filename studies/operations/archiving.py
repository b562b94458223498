"""Archiving studies and bringing them back, one at a time or several at once."""

from django.utils.translation import gettext as _
from rest_framework import serializers

from studies.lifecycle.archiving import set_all_archived, set_archived
from studies.models import Study
from studies.operations.base import StudyField, study_actions
from studies.operations.serializers import StudySerializer
from tenancy.models import Member
from tenancy.operations.actions import Actions, Button
from tenancy.operations.answers import Answer
from tenancy.operations.inputs import Input

organization_actions, actions = Actions(), study_actions()


class StudiesInput(Input):
    studies = serializers.ListField(child=StudyField(), allow_empty=False, max_length=500)


@actions.post("archive/", "archive-study", button=Button("archive-study", "study"), operation_id="archive_study")
def archive_study(member: Member, study: Study) -> Answer[StudySerializer]:
    """Takes a study that is not open off the console's list. Opening or resuming it brings it back."""
    study = set_archived(study, True, actor=str(member))
    return Answer(StudySerializer(study), _("The study is archived. Its results and links still work."))


@actions.post(
    "unarchive/", "unarchive-study", button=Button("unarchive-study", "study"), operation_id="unarchive_study"
)
def unarchive_study(member: Member, study: Study) -> Answer[StudySerializer]:
    study = set_archived(study, False, actor=str(member))
    return Answer(StudySerializer(study), _("The study is back in the list."))


@organization_actions.post("studies/archive/", "archive-studies", StudiesInput, operation_id="archive_studies")
def archive_studies(member: Member, studies: list[Study]) -> None:
    """Archives all of these studies or, if one is open, none."""
    set_all_archived(studies, True, actor=str(member))


@organization_actions.post("studies/unarchive/", "unarchive-studies", StudiesInput, operation_id="unarchive_studies")
def unarchive_studies(member: Member, studies: list[Study]) -> None:
    set_all_archived(studies, False, actor=str(member))
