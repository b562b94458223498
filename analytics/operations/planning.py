"""Asking for a study's plan."""

import math
from typing import Any

from django.http import QueryDict
from django.utils.translation import gettext as _
from rest_framework import serializers

from analytics.planning.inputs import LIMITS, MOST_RATERS
from analytics.planning.study_plan import Asked, plan_of_study
from analytics.planning.types import StudyPlan
from juryroom.core.errors import Refusal
from studies.models import Study
from studies.operations.base import study_actions
from tenancy.models import Member
from tenancy.operations.inputs import Query

actions = study_actions()


def _number(name: str, help_text: str = "") -> serializers.Field:
    least, most = LIMITS[name]
    return serializers.FloatField(required=False, min_value=least, max_value=most, help_text=help_text)


class PlanQuery(Query):
    criterion = serializers.CharField(required=False, help_text="By default the primary one.")
    win_rate = _number("win_rate", "A tie counts half.")
    difference = _number("difference", "In a margin's terms.")
    power = _number("power")
    raters = serializers.IntegerField(required=False, min_value=1, max_value=MOST_RATERS)
    seconds = _number("seconds", "For one task.")
    load_skew = _number("load_skew", "0 for even loads, 1 if the k-th busiest does 1/k.")
    cluster_size = _number("cluster_size", "By default that of the study's cases.")
    cluster_share = _number("cluster_share", "Of the variance: a whole cluster favouring one system.")
    like = serializers.UUIDField(required=False, help_text="A study to take the likeness of answers from.")

    def to_internal_value(self, data: QueryDict) -> dict[str, Any]:
        """A field that was left empty takes its default."""
        values = super().to_internal_value({name: text for name, text in data.items() if str(text).strip()})
        if any(isinstance(value, float) and math.isnan(value) for value in values.values()):
            raise Refusal(_("Give plain numbers."))
        return values


@actions.get("plan/", "plan", PlanQuery)
def plan_study(member: Member, study: Study, **asked: Any) -> StudyPlan:
    """The power of the study's design, the size that it would take, and what is still needed."""
    return plan_of_study(study, str(member), Asked(**asked))
