import uuid

from django.db import models

from raters.models.pay import Payout
from raters.models.people import Invitation
from tenancy.models.scoping import Owned


class ProlificStudy(Owned):
    """Ties one of our studies to one of Prolific's."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    study_id = models.UUIDField(unique=True)
    remote_id = models.CharField(max_length=40)
    encrypted_token = models.TextField()
    codes = models.JSONField(help_text="Completion codes, by ending.")
    reward = models.BigIntegerField(help_text="What an approval pays, in minor units.")
    secure = models.BooleanField(help_text="Whether Prolific signs its links.")
    synced_at = models.DateTimeField(null=True)

    class Meta:
        verbose_name_plural = "Prolific studies"
        constraints = [models.UniqueConstraint(fields=["organization", "remote_id"], name="one_study_per_remote_id")]

    def __str__(self) -> str:
        return self.remote_id


class ProlificSubmission(Owned):
    study = models.ForeignKey(ProlificStudy, models.PROTECT, related_name="submissions")
    invitation = models.ForeignKey(Invitation, models.PROTECT, related_name="prolific_submissions")
    remote_id = models.CharField(max_length=40, blank=True)
    status = models.CharField(max_length=40, default="ACTIVE")
    reduced_reward = models.BigIntegerField(
        null=True, help_text="What a screen-out or a partial approval paid, in minor units, once that is known."
    )
    reward = models.ForeignKey(Payout, models.PROTECT, null=True, related_name="prolific_submissions")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["study", "remote_id"], condition=~models.Q(remote_id=""), name="one_submission_per_id"
            )
        ]

    def __str__(self) -> str:
        return f"Submission {self.pk}"
