"""Checking and correcting what is masked and hidden, in the console and by the API."""

from django.core.paginator import Paginator
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from rest_framework import serializers
from typing_extensions import TypedDict

from studies.lifecycle.blinding import decisions, passages
from studies.lifecycle.blinding.passages import KINDS, Kind
from studies.models import AddedMask, Study
from studies.operations.base import study_actions
from studies.work import sealing
from tenancy.models import Member
from tenancy.operations.answers import Done
from tenancy.operations.inputs import Input

actions = study_actions()


class PassageInput(Input):
    output = serializers.CharField(max_length=100, help_text="As the list of masks gives it.")
    start = serializers.IntegerField(min_value=0, max_value=2**31 - 1)
    end = serializers.IntegerField(min_value=1, max_value=2**31 - 1)
    kind = serializers.ChoiceField(KINDS, default="masked")


class MaskInput(Input):
    text = serializers.CharField(max_length=500, help_text="The words to mask.")
    output = serializers.CharField(default="", allow_blank=True, max_length=100, help_text="Only in this output.")
    case = serializers.CharField(default="", allow_blank=True, max_length=200, help_text="Only in this case.")
    system = serializers.CharField(default="", allow_blank=True, max_length=200, help_text="Only in its outputs.")


class AddedMaskInput(Input):
    text = serializers.CharField(max_length=500, help_text="The words, as they were added.")
    case = serializers.CharField(default="", allow_blank=True, max_length=200, help_text="If it was only for a case.")
    system = serializers.CharField(default="", allow_blank=True, max_length=200, help_text="If it was only for one.")


class MaskedOutputs(TypedDict):
    outputs: int


@actions.add("masks/add/", MaskInput)
def add_mask(member: Member, study: Study, text: str, output: str, case: str, system: str) -> Done[MaskedOutputs]:
    """Masks these words in a draft's outputs and gold: wherever they stand, or only in an output, case or system."""
    count = decisions.add_mask(study, text, output=output, case=case, system=system, actor=str(member))
    return Done(
        ngettext("“{text}” is masked in {count:,} output.", "“{text}” is masked in {count:,} outputs.", count).format(
            count=count, text=text
        ),
        {"outputs": count},
    )


@actions.add("masks/remove/", AddedMaskInput)
def remove_mask(member: Member, study: Study, text: str, case: str, system: str) -> Done:
    """Takes back a mask that was added to a draft, in all of its outputs and gold."""
    decisions.remove_mask(study, text, case=case, system=system, actor=str(member))
    return Done(_("There is no added mask for “{text}” any more.").format(text=text))


@actions.add("masks/undo/", PassageInput)
def undo_mask(member: Member, study: Study, output: str, start: int, end: int, kind: Kind) -> Done:
    """Has raters see a masked or hidden passage of a draft as it was written."""
    decisions.undo_passage(study, output, kind, (start, end), actor=str(member))
    return Done(_("Raters will see that passage as it was written."))


@actions.add("masks/redo/", PassageInput)
def redo_mask(member: Member, study: Study, output: str, start: int, end: int, kind: Kind) -> Done:
    """Masks or hides a passage again after it was undone."""
    decisions.redo_passage(study, output, kind, (start, end), actor=str(member))
    return Done(_("Raters will not see that passage."))


def added_masks(study: Study) -> list[AddedMask]:
    return list(study.added_masks.order_by("pk"))


def paginate_outputs(study: Study, kind: Kind, member: Member, size: int) -> "Paginator[str]":
    # The list ties texts to systems. A draft's seal has no judgments to protect yet.
    if not study.is_draft:
        sealing.require_unsealed(study, str(member))
    return Paginator(passages.ids_with_passages(study, kind), size)
