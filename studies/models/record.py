"""What the team did to a study. Each is a further row, and the database refuses to change those about evidence."""

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from raters.models import Sanction
from studies.models.evidence import Judgment
from studies.models.material import Case, Gold, Study
from studies.models.work import Slot, Unit
from tenancy.models.scoping import Owned


class Entry(Owned):
    study = models.ForeignKey(Study, models.PROTECT)
    author = models.CharField(max_length=254)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        abstract = True
        default_related_name = "%(class)ss"

    def __str__(self) -> str:
        return f"{self._meta.verbose_name} {self.pk}"


class RubricRevision(Entry):
    number = models.PositiveIntegerField()
    rubric = models.JSONField()
    rubric_hash = models.CharField(max_length=64)

    class Meta:
        default_related_name = "rubric_revisions"
        constraints = [models.UniqueConstraint(fields=["study", "number"], name="one_revision_per_number")]


class Amendment(Entry):
    reason = models.TextField()
    document = models.JSONField("protocol")
    changes = models.JSONField(help_text="Each key, with its value before and after.")
    protocol_hash = models.CharField(max_length=64)
    judgments = models.PositiveIntegerField(help_text="Those that were in by then.")
    sealed = models.BooleanField(help_text="Whether the results still were.")


class Change(Entry):
    """One link in the chain of all that was done to a study's protocol and material since it opened."""

    class Kind(models.TextChoices):
        ADDITION = "addition"
        AMENDMENT = "amendment"
        WITHDRAWAL = "withdrawal"
        RETIREMENT = "retirement"

    number = models.PositiveIntegerField(help_text="From 1.")
    kind = models.CharField(max_length=20, choices=Kind)
    reason = models.TextField(blank=True)
    details = models.JSONField()
    protocol_hash = models.CharField(max_length=64, help_text="Of the hash before it, its kind and its details.")
    judgments = models.PositiveIntegerField(help_text="Those that were in by then.")
    sealed = models.BooleanField(help_text="Whether the results still were.")
    slots = models.PositiveIntegerField(default=0, help_text="The judgments that it asked for.")
    last_unit = models.BigIntegerField(default=0, help_text="The units up to this id were there before it.")
    reopened = models.BooleanField(default=False)

    class Meta(Entry.Meta):
        constraints = [models.UniqueConstraint(fields=["study", "number"], name="one_change_per_number")]


class GateRecord(Entry):
    """A final answer that the release gate gave."""

    changes = models.PositiveIntegerField(help_text="How many the study had had by then.")
    status = models.CharField(max_length=10)
    judgments = models.PositiveIntegerField()

    class Meta:
        default_related_name = "gate_records"


class Adjudication(Entry):
    """A ruling on a disputed unit. The latest on a unit stands."""

    class Cause(models.TextChoices):
        UNCLEAR_RUBRIC = "unclear_rubric", _("The rubric is unclear")
        SEVERAL_RIGHT_ANSWERS = "several_right_answers", _("There are several right answers")
        RATER_ERROR = "rater_error", _("A rater made a mistake")

    unit = models.ForeignKey(Unit, models.PROTECT, related_name="adjudications")
    systems = models.JSONField(help_text="Names, in the order shown.")
    labels = models.JSONField(help_text="By criterion, as in a judgment.")
    rubric_hash = models.CharField(max_length=64)
    rule = models.CharField(max_length=20, help_text="The one that sent the unit to the queue.")
    cause = models.CharField(max_length=30, choices=Cause)
    evidence = models.TextField()
    reason = models.TextField()


class Exclusion(Entry):
    """Leaves a judgment out of the results until its sanction is lifted."""

    judgment = models.ForeignKey(Judgment, models.PROTECT, db_index=False)
    sanction = models.ForeignKey(Sanction, models.PROTECT)
    rule = models.CharField(max_length=40, blank=True)
    declared = models.BooleanField(help_text="Whether the rule stood in the protocol when the study opened.")
    reason = models.TextField()
    replaced = models.BooleanField(help_text="Whether its unit went to another rater.")

    class Meta(Entry.Meta):
        constraints = [models.UniqueConstraint(fields=["judgment", "sanction"], name="one_exclusion_per_sanction")]


class ExcludedCase(Entry):
    """Gives each later judgment on a case an exclusion of its own. Reinstating the case deletes this row."""

    case = models.OneToOneField(Case, models.PROTECT, related_name="exclusion")
    rule = models.CharField(max_length=40, blank=True)
    declared = models.BooleanField(help_text="Whether the rule stood in the protocol when the study opened.")
    reason = models.TextField()
    reason_for_raters = models.TextField(help_text="With the systems' names masked.")

    class Meta:
        default_related_name = "excluded_cases"


class Displacement(Entry):
    """Makes a replacement surplus, because the judgment that it replaced has come back."""

    judgment = models.OneToOneField(Judgment, models.PROTECT, related_name="displacement")


class Reinstatement(Entry):
    """Makes an answer count that was stored as surplus, because the decision that made it so was lifted."""

    judgment = models.OneToOneField(Judgment, models.PROTECT, related_name="reinstatement")
    slot = models.OneToOneField(Slot, models.PROTECT, null=True, related_name="reinstatement")


class Retirement(Entry):
    """A gold item that is no longer shown, and no longer counts against anyone."""

    gold = models.OneToOneField(Gold, models.PROTECT, related_name="retirement")
    reason = models.TextField()


class LabelUse(Entry):
    class Purpose(models.TextChoices):
        TRAINING = "training", _("training a model")
        JUDGE_TUNING = "judge_tuning", _("tuning a judge")

    purpose = models.CharField(max_length=20, choices=Purpose)
    artifact = models.CharField(max_length=200)
    criterion = models.CharField(max_length=40)
    pairs = models.PositiveIntegerField()
    checksum = models.CharField(max_length=64, help_text="Of the file that was handed out.")

    class Meta:
        default_related_name = "label_uses"
