from django.db import models
from django.utils import timezone

from studies.models import Study
from tenancy.scoping import Owned


class Results(Owned):
    """A study's latest results, and the lease of whichever worker is computing the next."""

    study = models.OneToOneField(Study, models.CASCADE, primary_key=True, related_name="results")
    documents = models.JSONField(default=dict, help_text="By source: live, imported or both.")
    # What the documents include. These are counts and not the highest id, because ids commit out of order.
    revision = models.IntegerField(default=-1)
    judgments = models.PositiveIntegerField(default=0)
    version = models.PositiveSmallIntegerField(default=0)
    computed_at = models.DateTimeField(null=True)
    lease_until = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name_plural = "results"

    def __str__(self) -> str:
        return f"Results of {self.study}"
