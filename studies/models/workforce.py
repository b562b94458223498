"""Who staffs a study, and what its raters and its team say to each other."""

import uuid

from django.db import models
from django.utils import timezone

from raters.models import Team
from studies.models.material import Study
from studies.models.record import Entry
from studies.models.work import Participant, Task
from tenancy.models.scoping import Owned


class Staffing(Owned):
    """How urgent a study is. It is no part of the protocol, since it changes nothing that raters are asked."""

    study = models.OneToOneField(Study, models.CASCADE, primary_key=True, related_name="staffing")
    priority = models.SmallIntegerField(default=0)
    due_at = models.DateTimeField(null=True)
    # The worker's latest forecast.
    pressing_place = models.PositiveIntegerField(
        null=True, help_text="If it goes ahead of its priority, to be on time."
    )
    likely_finish_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"Staffing of {self.study_id}"


class StaffedTeam(Owned):
    study = models.ForeignKey(Study, models.CASCADE, related_name="staffed_teams", db_index=False)
    team = models.ForeignKey(Team, models.CASCADE, related_name="staffed_studies")
    group = models.CharField(max_length=100, help_text="The team's name in the results, which judgments record.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "team"], name="staffed_once")]

    def __str__(self) -> str:
        return f"{self.team} on {self.study_id}"


class Clarification(Entry):
    """Says to all of a study's raters how to read its rubric. It is a condition of the study, and never changes."""

    text = models.TextField()
    judgments = models.PositiveIntegerField(help_text="Those that were in by then.")


class Announcement(Owned):
    """News for the raters of one study, or for the members of one team."""

    study = models.ForeignKey(Study, models.CASCADE, null=True, related_name="announcements")
    team = models.ForeignKey(Team, models.CASCADE, null=True, related_name="announcements")
    text = models.TextField()
    author = models.CharField(max_length=254)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Announcement {self.pk}"


class Question(Owned):
    """What a rater asked on a task's page, and the answer that they read at home."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    participant = models.ForeignKey(Participant, models.PROTECT, related_name="questions")
    task = models.ForeignKey(Task, models.PROTECT, related_name="questions")
    text = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)
    answer = models.TextField(blank=True)
    answered_by = models.CharField(max_length=254, blank=True)
    answered_at = models.DateTimeField(null=True)
    clarification = models.ForeignKey(Clarification, models.PROTECT, null=True, related_name="questions")

    class Meta:
        indexes = [models.Index(fields=["organization"], condition=models.Q(answered_at=None), name="open_questions")]

    def __str__(self) -> str:
        return f"Question of {self.participant}"
