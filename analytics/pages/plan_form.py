"""The form beside a study's plan. It takes percentages where the API takes shares."""

from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from analytics.operations.planning import PlanQuery
from analytics.planning.study_plan import Asked
from analytics.planning.types import StudyPlan
from juryroom.core.errors import Refusal
from juryroom.core.typed_numbers import read_number
from studies.models import Study
from studies.protocol.forms.base import Criterion
from tenancy.pages.number_fields import PercentField, WholeNumberField

MOST_OFFERED = 50
FURTHER = ("like", "seconds", "load_skew", "cluster_size")


class NumberField(forms.FloatField):
    widget = forms.TextInput(attrs={"inputmode": "decimal"})

    def to_python(self, value: Any) -> Any:
        try:
            return super().to_python(read_number(value or ""))
        except Refusal as refusal:
            raise forms.ValidationError(str(refusal)) from None


class PlanForm(forms.Form):
    win_rate = PercentField(
        label=_("Smallest win rate worth finding"),
        help_text=_("50% is a draw. A tie counts half."),
        min_value=0.5,
        required=False,
    )
    difference: forms.Field = NumberField(
        label=_("Smallest lead worth finding"),
        help_text=_("In the scale’s points."),
        required=False,
        **PlanQuery.limits_of("difference"),
    )
    power = PercentField(label=_("Chance of finding it"), required=False, is_large=True, **PlanQuery.limits_of("power"))
    raters = WholeNumberField(label=_("Raters whom you expect"), required=False, **PlanQuery.limits_of("raters"))
    like = forms.ChoiceField(label=_("Answers will be like those of"), required=False)
    seconds = NumberField(label=_("Seconds for a task"), required=False, **PlanQuery.limits_of("seconds"))
    load_skew = NumberField(
        label=_("How unevenly raters share the work"),
        help_text=_("0 if all do the same amount. 1 if the second does half as much as the busiest, and so on."),
        required=False,
        **PlanQuery.limits_of("load_skew"),
    )
    cluster_size = NumberField(
        label=_("Cases that belong together"),
        help_text=_("Such as the turns of one conversation. By default it is counted in this study’s cases."),
        required=False,
        **PlanQuery.limits_of("cluster_size"),
    )

    def __init__(self, study: Study, criterion: Criterion, data: QueryDict) -> None:
        super().__init__(data)
        self.criterion = criterion
        if not (criterion.compares or criterion.is_in_points):
            label = self.fields["difference"].label
            self.fields["difference"] = PercentField(label=label, help_text=_("In percentage points."), required=False)
        del self.fields["difference" if criterion.compares else "win_rate"]
        others = Study.objects.exclude(pk=study.pk).order_by("-created_at").values_list("pk", "title")[:MOST_OFFERED]
        self.fields["like"].choices = [("", _("This study, or its pilot")), *others]  # type: ignore[attr-defined]

    def asked(self) -> Asked:
        given = {name: value for name, value in self.cleaned_data.items() if value not in (None, "")}
        return Asked(criterion=self.criterion.key, **given)

    def show_defaults(self, plan: StudyPlan) -> None:
        """Puts what the plan went by into each empty field, as its placeholder."""
        assumed = {assumption.name: assumption.value for assumption in plan.needed.assumptions}
        used = {
            "win_rate": plan.needed.win_rate,
            "difference": plan.needed.difference,
            "power": plan.target,
            "raters": plan.design.raters,
            "seconds": plan.seconds,
            "load_skew": assumed.get("load_skew"),
            "cluster_size": assumed.get("cluster_size", 1),
        }
        for name, field in self.fields.items():
            if (value := used.get(name)) is not None:
                shown = 100 * value if isinstance(field, PercentField) else value
                field.widget.attrs["placeholder"] = f"{round(shown, 2):g}"

    def main(self) -> list[forms.BoundField]:
        return [field for field in self if field.name not in FURTHER]

    def further(self) -> list[forms.BoundField]:
        return [field for field in self if field.name in FURTHER]

    def further_is_set(self) -> bool:
        return any(self.data.get(name) for name in FURTHER)
