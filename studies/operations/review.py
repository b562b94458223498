"""Adjudicating disputed units, and excluding judgments."""

import re
from collections.abc import Mapping
from typing import Any

from django.http import QueryDict
from django.utils import timezone
from django.utils.translation import gettext as _
from rest_framework import serializers
from typing_extensions import TypedDict

from juryroom.core.counts import counted
from juryroom.core.errors import Refusal
from studies.models import Adjudication, Study
from studies.operations.base import study_actions
from studies.operations.lifecycle import JSON_ONLY
from studies.operations.serializers import AdjudicatedSerializer
from studies.review import adjudication, exclusions, standing
from tenancy.models import Member
from tenancy.operations.actions import Button
from tenancy.operations.answers import Created, Done
from tenancy.operations.inputs import ReasonInput

actions = study_actions()


class AdjudicationInput(ReasonInput):
    unit = serializers.CharField()
    labels = serializers.DictField(help_text="By criterion, about the outputs in the queue's order.")
    cause = serializers.ChoiceField(Adjudication.Cause.choices)
    evidence = serializers.CharField()


class ExclusionInput(ReasonInput):
    rater = serializers.CharField(default="", help_text="A pseudonym.")
    case = serializers.CharField(default="", help_text="A case's key, for all its judgments, later ones too.")
    judgments = serializers.ListField(child=serializers.IntegerField(min_value=0, max_value=2**62), required=False)
    rule = serializers.CharField(default="", allow_blank=True, help_text="A key under `rules.exclude`.")
    ask_again = serializers.BooleanField(
        default=None,
        allow_null=True,
        help_text="Whether a running study asks other raters instead, whose answers then count. "
        "By default it does, except for a case.",
    )

    @classmethod
    def from_form(cls, typed: QueryDict) -> Mapping[str, Any]:
        """The form has the judgments' ids in one text, and sends the fields that were left empty too."""
        ids = typed.get("judgments", "").replace(",", " ").split()
        if not all(re.fullmatch("[0-9]{1,18}", judgment_id) for judgment_id in ids):
            raise Refusal(_("Give the judgments by their ids, as in judgments.csv, such as 12, 40."))
        return {name: typed[name] for name in typed if typed[name]} | {"judgments": ids}


class ReinstatingInput(ReasonInput):
    case = serializers.CharField(help_text="A case's key.")


class Reinstated(TypedDict):
    reinstated: int


class Excluded(TypedDict):
    excluded: int
    replaced: int


@actions.post("adjudications/", "adjudications", AdjudicationInput, view_options=JSON_ONLY)
def adjudicate(member: Member, study: Study, unit: str, **ruling: Any) -> Created[AdjudicatedSerializer]:
    """The answer names no system, so that the adjudicator stays blind."""
    return Created(AdjudicatedSerializer(adjudication.adjudicate(study, unit, **ruling, actor=str(member))))


@actions.post("exclusions/", "exclusions", ExclusionInput, button=Button("exclude", route="review/exclude/"))
def exclude(member: Member, study: Study, **fields: Any) -> Created[Excluded]:
    """Excludes some judgments, all of a case's, or all of a rater's. Their pay stays."""
    added = exclusions.exclude(study, **fields, actor=str(member))
    replaced = sum(exclusion.replaced for exclusion in added)
    message = (
        _("{judgments} excluded, and {replaced:,} offered to other raters.") if replaced else _("{judgments} excluded.")
    )
    if not added:
        message = _("No judgment was left to exclude.")
    return Created(
        Excluded(excluded=len(added), replaced=replaced),
        message.format(judgments=counted(len(added), "judgment"), replaced=replaced),
    )


@actions.add("exclusions/reinstate/", ReinstatingInput)
def reinstate_case(member: Member, study: Study, case: str, reason: str) -> Done[Reinstated]:
    """Lifts every exclusion that concerns only this case. The raters read the reason."""
    count = standing.reinstate_case(study, case, reason, timezone.now(), actor=str(member))
    message = _("{judgments} reinstated.") if count else _("No judgment was left to reinstate.")
    return Done(message.format(judgments=counted(count, "judgment")), {"reinstated": count})
