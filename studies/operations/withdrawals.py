"""Withdrawing cases and systems from a study, or removing them from a draft."""

import json
from collections.abc import Mapping
from typing import Any

from django.http import QueryDict
from django.utils.translation import gettext as _
from rest_framework import serializers

from juryroom.core.counts import counted
from studies.lifecycle import withdrawals
from studies.lifecycle.withdrawals import Withdrawn
from studies.models import Study
from studies.operations.base import study_actions
from tenancy.models import Member
from tenancy.operations.actions import Button
from tenancy.operations.answers import Answer
from tenancy.operations.inputs import Input

actions = study_actions()


class WithdrawalInput(Input):
    reason = serializers.CharField(default="", allow_blank=True, help_text="A study that has opened needs one.")
    dry_run = serializers.BooleanField(default=False, help_text="Say what it would do, and change nothing.")

    @classmethod
    def from_form(cls, typed: QueryDict) -> Mapping[str, Any]:
        """The form has the names as one JSON list, as there may be more of them than a form may have fields."""
        fields: dict[str, Any] = typed.dict()
        for name in {"cases", "systems"} & fields.keys():
            try:
                fields[name] = json.loads(fields[name])
            except (ValueError, RecursionError):
                fields[name] = typed.getlist(name)
        return fields


class CaseWithdrawalInput(WithdrawalInput):
    cases = serializers.ListField(child=serializers.CharField(trim_whitespace=False), help_text="Their keys.")


class SystemWithdrawalInput(WithdrawalInput):
    systems = serializers.ListField(child=serializers.CharField(trim_whitespace=False), help_text="Their names.")


@actions.post("cases/withdraw/", "withdraw-cases", CaseWithdrawalInput, button=Button("withdraw-cases"))
def withdraw_cases(member: Member, study: Study, cases: list[str], **options: Any) -> Answer[Withdrawn]:
    """Takes cases out of the results for good, and cancels what they are owed. A draft simply loses them."""
    return _answer(withdrawals.withdraw_cases(study, cases, **options, actor=str(member)), "case")


@actions.post("systems/withdraw/", "withdraw-systems", SystemWithdrawalInput, button=Button("withdraw-systems"))
def withdraw_systems(member: Member, study: Study, systems: list[str], **options: Any) -> Answer[Withdrawn]:
    """Takes systems out of the results for good, and cancels what they are owed. A draft simply loses them."""
    return _answer(withdrawals.withdraw_systems(study, systems, **options, actor=str(member)), "system")


def _answer(outcome: Withdrawn, noun: str) -> Answer[Withdrawn]:
    if outcome.dry_run or not outcome.withdrawn:
        return Answer(outcome, _("Nothing was changed."))
    message = _("Removed {what}.") if outcome.removed else _("Withdrew {what}.")
    return Answer(outcome, message.format(what=counted(outcome.withdrawn, noun)))
