"""How far each system that joined a leaderboard has come in being placed."""

from django.db import models

from studies.models.material import Study, System
from tenancy.models.scoping import Owned


class Placement(Owned):
    class Outcome(models.TextChoices):
        SETTLED = "settled"  # It is told apart from every rival that it could still meet.
        SPENT = "spent"  # Its allowance is used up, or it has met its close rivals on every case.
        LEFT = "left"  # It was retired or withdrawn.

    study = models.ForeignKey(Study, models.PROTECT, related_name="placements")
    system = models.OneToOneField(System, models.PROTECT, related_name="placement")
    addition = models.PositiveIntegerField(help_text="The number of the change by which it joined.")
    baseline = models.CharField(max_length=200, blank=True, help_text="If its addition named one.")
    allowance = models.PositiveIntegerField(help_text="The most new units that it may get.")
    to_come = models.PositiveIntegerField(help_text="The most judgments that its further steps may ask for.")
    steps = models.JSONField(default=list, help_text="What each step asked for, and when.")
    outcome = models.CharField(max_length=10, choices=Outcome, blank=True, help_text="Empty while steps may come.")

    def __str__(self) -> str:
        return f"placement-{self.pk}"

    @property
    def units_left(self) -> int:
        return self.allowance - sum(step["units"] for step in self.steps)
