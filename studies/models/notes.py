"""What the team notes on a case. A case goes by its key, as one with only imported ratings has no row."""

from django.db import models
from django.utils import timezone

from studies.models.material import Study
from tenancy.models.scoping import Owned


class CaseNote(Owned):
    study = models.ForeignKey(Study, models.CASCADE, db_index=False)
    case = models.CharField(max_length=200)
    author = models.CharField(max_length=254)
    created_at = models.DateTimeField(default=timezone.now)
    written_blind = models.BooleanField(help_text="Under the seal. Any other note may tell of results or systems.")

    class Meta:
        abstract = True


class CaseTag(CaseNote):
    name = models.CharField(max_length=40)

    class Meta:
        default_related_name = "case_tags"
        constraints = [models.UniqueConstraint(fields=["study", "case", "name"], name="one_tag_per_name")]

    def __str__(self) -> str:
        return self.name


class CaseComment(CaseNote):
    text = models.TextField()

    class Meta:
        default_related_name = "case_comments"
        indexes = [models.Index(fields=["study", "case"], name="comments_by_case")]

    def __str__(self) -> str:
        return self.text
