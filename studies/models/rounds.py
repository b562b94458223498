"""The rounds of a study with several looks, and what each look decided. The database refuses to change either."""

from django.db import models
from django.utils import timezone

from juryroom.core.messages import Message, Text
from studies.models.material import Study
from tenancy.models.scoping import Owned


class Step(Owned):
    study = models.ForeignKey(Study, models.PROTECT, related_name="%(class)ss", db_index=False)
    number = models.PositiveSmallIntegerField()
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        abstract = True
        constraints = [models.UniqueConstraint(fields=["study", "number"], name="one_%(class)s_per_number")]

    def __str__(self) -> str:
        return f"{type(self).__name__} {self.number}"


class Round(Step):
    slots = models.PositiveIntegerField()
    last_unit = models.BigIntegerField(help_text="Units up to this one belong to it, or to an earlier round.")
    comparisons = models.JSONField(null=True, help_text="The pairs that it was spent on, if a look chose them.")


class Look(Step):
    outcome = models.CharField(max_length=20)
    judgments = models.PositiveIntegerField(help_text="Those that it went by.")
    alpha = models.FloatField(help_text="Its own level, among all the looks.")
    summary = models.TextField()  # In English.
    summary_message = models.JSONField(null=True, help_text="Its code and parameters. Older looks have none.")

    @property
    def worded_summary(self) -> Text:
        return Message.from_json(self.summary_message) if self.summary_message else self.summary
