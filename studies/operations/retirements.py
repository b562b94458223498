"""Retiring a leaderboard's systems, and bringing them back."""

from django.utils.translation import gettext as _
from rest_framework import serializers

from juryroom.core.messages import listed
from studies.lifecycle.retirements import Retired, set_retired
from studies.models import Study
from studies.operations.base import study_actions
from tenancy.models import Member
from tenancy.operations.actions import Button
from tenancy.operations.answers import Answer
from tenancy.operations.inputs import Input

actions = study_actions()


class RetirementInput(Input):
    systems = serializers.ListField(child=serializers.CharField(), allow_empty=False, max_length=1000)
    reason = serializers.CharField(default="", allow_blank=True)
    dry_run = serializers.BooleanField(default=False, help_text="Say what it would do, and change nothing.")


@actions.post("systems/retire/", "retire-systems", RetirementInput, button=Button("retire-systems", "results"))
def retire_systems(member: Member, study: Study, systems: list[str], reason: str, dry_run: bool) -> Answer[Retired]:
    """They get no new work, and stand apart on the board. Their judgments still count."""
    outcome = set_retired(study, systems, retire=True, reason=reason, dry_run=dry_run, actor=str(member))
    return Answer(outcome, _("Retired {systems}.").format(systems=listed(systems)))


@actions.post("systems/return/", "return-systems", RetirementInput, button=Button("return-systems", "results"))
def return_systems(member: Member, study: Study, systems: list[str], reason: str, dry_run: bool) -> Answer[Retired]:
    """Brings retired systems back onto the board."""
    outcome = set_retired(study, systems, retire=False, reason=reason, dry_run=dry_run, actor=str(member))
    return Answer(outcome, _("Brought back {systems}.").format(systems=listed(systems)))
