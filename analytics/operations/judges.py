"""What a lead can do with a judge, in the console and by the API."""

import uuid
from decimal import Decimal

from django.urls import reverse
from rest_framework import serializers

from analytics.judges import disagreements, runs
from analytics.judges.workload import SCOPES
from juryroom.core.wording import say
from studies.exchange import label_uses
from studies.judges import roster
from studies.models import DisagreementTag, Judge
from studies.operations.editables import DISAGREEMENT_TAG
from studies.work.access import study_or_404
from tenancy.api.base import Input
from tenancy.models import Job, Member
from tenancy.operations.actions import Actions, Done

actions = Actions()
ONE = "studies/<uuid:study_id>/judges/<str:judge>/"


class RunInput(Input):
    scope = serializers.ChoiceField(SCOPES, default="sample", help_text="People's sample, or every case.")
    cap = serializers.DecimalField(
        13, 6, min_value=Decimal(0), default=None, allow_null=True, help_text="The most that it may spend, in dollars."
    )
    refer = serializers.IntegerField(
        min_value=0,
        max_value=10**6,
        default=None,
        allow_null=True,
        help_text="The most units that it may send to people. By default, as many as are in their sample.",
    )


class VariantInput(Input):
    variant = serializers.ChoiceField(list(roster.VARIANTS))


class TuningInput(Input):
    judge = serializers.CharField(max_length=200, help_text="The one that you mean to tune.")


class TagInput(Input):
    cause = serializers.ChoiceField(DisagreementTag.Cause.choices)
    note = serializers.CharField(default="", allow_blank=True, max_length=2000)


@actions.add(f"{ONE}run/", RunInput)
def run_judge(
    member: Member, study_id: uuid.UUID, judge: str, scope: str, cap: Decimal | None, refer: int | None
) -> Job:
    """Asks what this version has not yet been asked. The job's `result` has its counts and spending so far."""
    return runs.start_run(_judge(study_id, judge), scope, cap, refer, actor=str(member))


@actions.add(f"{ONE}stop/")
def stop_judge(member: Member, study_id: uuid.UUID, judge: str) -> Done:
    """Its labels so far are kept."""
    runs.stop_run(_judge(study_id, judge), actor=str(member))
    return Done(say("The run is stopped."))


@actions.add(f"{ONE}variants/", VariantInput)
def add_variant(member: Member, study_id: uuid.UUID, judge: str, variant: str) -> Done:
    """A copy of the judge with one thing left out."""
    made = roster.add_variant(_judge(study_id, judge), variant, actor=str(member))
    page = reverse("judge", args=[member.organization.slug, study_id, made.name])
    return Done(say("{judge} is added. Run it, to compare the two.", judge=made), {"name": made.name}, page)


@actions.add(f"{ONE}afresh/")
def start_afresh(member: Member, study_id: uuid.UUID, judge: str) -> Done:
    """A new version with the same settings and no labels, as when the model behind its name has changed."""
    made = roster.change_judge(_judge(study_id, judge), {}, afresh=True, actor=str(member))
    return Done(
        say("This is version {version}. Run it, for a new verdict.", version=made.version), {"version": made.version}
    )


@actions.add(f"{ONE}remove/")
def remove_judge(member: Member, study_id: uuid.UUID, judge: str) -> Done:
    """It leaves the results. Its labels stay on record."""
    roster.remove_judge(_judge(study_id, judge), actor=str(member))
    return Done(
        say("{judge} is removed.", judge=judge), page=reverse("judges", args=[member.organization.slug, study_id])
    )


@actions.add("studies/<uuid:study_id>/disagreements/open/", TuningInput)
def open_tuning_cases(member: Member, study_id: uuid.UUID, judge: str) -> Done:
    """Lists the disagreements on a third of the cases. A judge that is saved after this is certified on the others."""
    label_uses.open_tuning_cases(study_or_404(study_id), judge, actor=str(member))
    return Done(say("The tuning cases are open."))


@actions.add("studies/<uuid:study_id>/disagreements/<slug:disagreement>/tag/", TagInput, edits=DISAGREEMENT_TAG)
def tag_disagreement(member: Member, study_id: uuid.UUID, disagreement: str, cause: str, note: str) -> Done:
    """Says why the judge and people parted."""
    disagreements.tag(study_or_404(study_id), disagreement, cause, note, actor=str(member))
    return Done(say("The cause is saved."))


def _judge(study_id: uuid.UUID, name: str) -> Judge:
    return roster.judge_or_404(study_or_404(study_id), name)
