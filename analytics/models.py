import uuid

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from juryroom.core.database.message_fields import MessageField
from juryroom.core.messages import Text, in_english
from raters.models import Rater, Sanction
from raters.terms.money import format_money, major_units
from studies.models import Judgment, Study
from tenancy.background import webhooks
from tenancy.models.scoping import Owned


class Results(Owned):
    """A study's latest results, and the lease of whichever worker is computing the next."""

    study = models.OneToOneField(Study, models.CASCADE, primary_key=True, related_name="results")
    documents = models.JSONField(default=dict, help_text="By source: live, imported or both.")
    # What the documents include. These are counts and not the highest id, because ids commit out of order.
    revision = models.IntegerField(default=-1)
    judgments = models.PositiveIntegerField(default=0)
    version = models.PositiveSmallIntegerField(default=0)
    finished = models.BooleanField(default=False, help_text="Whether that has been announced.")
    computed_at = models.DateTimeField(null=True)
    lease_until = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name_plural = "results"

    def __str__(self) -> str:
        return f"Results of {self.study}"


class StudySummary(Owned):
    """What the list of studies shows of one. It is stored with its results, and is as recent as they are."""

    study = models.OneToOneField(Study, models.CASCADE, primary_key=True, related_name="summary")
    answer = models.JSONField(null=True, help_text="The verdict in one line. A seal must hide it.")
    version = models.PositiveSmallIntegerField(default=0, help_text="Of the results that the answer is from.")
    judgments_done = models.IntegerField(default=0)
    judgments_planned = models.IntegerField(default=0)
    is_complete = models.BooleanField(default=False)
    may_stop_early = models.BooleanField(default=False)
    raters_needed = models.PositiveIntegerField(default=0)
    disputes = models.PositiveIntegerField(default=0)
    # The backlog, if the study keeps growing.
    units_waiting = models.PositiveIntegerField(null=True)
    oldest_waiting_at = models.DateTimeField(null=True)
    first_due_at = models.DateTimeField(null=True)
    # The recent pace.
    recent_judgments = models.PositiveIntegerField(default=0)
    recent_since = models.DateTimeField(null=True)
    last_judgment_at = models.DateTimeField(null=True)
    # The terms of pay, if any, in minor units.
    currency = models.CharField(max_length=3, blank=True)
    exponent = models.PositiveSmallIntegerField(default=0)
    floor_per_ms = models.FloatField(default=0)
    budget = models.BigIntegerField(null=True)
    is_budget_spent = models.BooleanField(default=False)

    class Meta:
        verbose_name_plural = "study summaries"

    def __str__(self) -> str:
        return f"Summary of {self.study_id}"

    @property
    def judgments_left(self) -> int:
        return self.judgments_planned - self.judgments_done

    @property
    def share_done(self) -> float:
        return self.judgments_done / self.judgments_planned if self.judgments_planned else 0

    def money(self, minor_units: int) -> str:
        return format_money(major_units(minor_units, self.exponent), self.currency)


class RaterSummary(Owned):
    """One rater's entry in a study's results. It is stored with them, so that pages about raters read no results."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="rater_summaries", db_index=False)
    rater = models.ForeignKey(Rater, models.PROTECT, related_name="summaries")
    quality = models.JSONField()
    checks = models.PositiveIntegerField(help_text="Their answers to hidden gold that is not retired.")
    checks_right = models.PositiveIntegerField()
    repeats = models.PositiveIntegerField()
    repeats_alike = models.PositiveIntegerField()
    judgments = models.PositiveIntegerField(help_text="Those that count.")
    median_seconds = models.FloatField()

    class Meta:
        verbose_name_plural = "rater summaries"
        constraints = [models.UniqueConstraint(fields=["study", "rater"], name="one_summary_per_rater")]

    def __str__(self) -> str:
        return f"Summary of {self.rater_id} in {self.study_id}"


class Alert(Owned):
    """Something about a rater, an item, a judge or a system's quality that a lead should look at, with the evidence."""

    class Kind(models.TextChoices):
        GOLD_DRIFT = "gold_drift", _("Drift on hidden gold")
        TOO_FAST = "too_fast", _("Too fast")
        TOO_SLOW = "too_slow", _("Very slow")
        ONE_SIDED = "one_sided", _("All on one side")
        INCONSISTENT = "inconsistent", _("Inconsistent on repeats")
        TIRING = "tiring", _("Tiring within batches")
        REVIEW = "review", _("Differs from the reviewer")
        DISAGREEMENT = "disagreement", _("Differs from the others")
        DUPLICATE = "duplicate", _("Much like another rater")
        PASTED_REASONS = "pasted_reasons", _("Pasted reasons")
        REPEATED_REASONS = "repeated_reasons", _("Repeated reasons")
        SUSPECT_GOLD = "suspect_gold", _("Gold that good raters miss")
        GOLD_RAN_OUT = "gold_ran_out", _("Hidden gold ran out")
        REPORTED = "reported", _("An item was reported")
        JUDGE_DRIFT = "judge_drift", _("A judge and people drift apart")
        QUALITY_DROP = "quality_drop", _("Quality has dropped")

    class State(models.TextChoices):
        OPEN = "open"
        CLOSED = "closed"
        WITHDRAWN = "withdrawn"  # Its evidence is gone.

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    study = models.ForeignKey(Study, models.CASCADE, related_name="alerts", db_index=False)
    rater = models.ForeignKey(Rater, models.PROTECT, null=True, related_name="alerts")
    kind = models.CharField(max_length=20, choices=Kind)
    subject = models.CharField(max_length=60, blank=True)
    number = models.PositiveIntegerField(default=1, help_text="Above 1, an earlier alert on this was closed.")
    message = MessageField()
    chart = MessageField()
    cases = models.JSONField(default=list, blank=True, help_text="The keys of those behind a drop in quality.")
    faults = models.FloatField(null=True, help_text="The hasty answers, misses or disagreements that it rests on.")
    observed = models.PositiveIntegerField(null=True, help_text="For a flag from the results, out of how many.")
    # An alarm rests on the rater's judgments with ids in this range. A flag from the results has none.
    since = models.BigIntegerField(default=0)
    through = models.BigIntegerField(default=0)
    batch = models.PositiveIntegerField(null=True)
    judgment = models.ForeignKey(Judgment, models.PROTECT, null=True, related_name="alerts")
    action = models.CharField(max_length=20, default="flag", help_text="What the declared rule did.")
    # The latest of its decisions.
    sanction = models.ForeignKey(Sanction, models.PROTECT, null=True, related_name="alerts")
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    note = MessageField(default=str, blank=True)
    closed_by = models.CharField(max_length=254, blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    closed_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["study", "kind", "subject", "number"], name="one_alert_per_number")
        ]
        indexes = [models.Index(fields=["organization"], condition=models.Q(state="open"), name="open_alerts")]

    def __str__(self) -> str:
        return self.get_kind_display()

    @property
    def may_pause(self) -> bool:
        """Only what a rater does by themselves can: never how they compare with others."""
        return self.kind in (self.Kind.GOLD_DRIFT, self.Kind.TOO_FAST, self.Kind.ONE_SIDED, self.Kind.INCONSISTENT)

    def announce(self) -> None:
        about = {"alert": str(self.pk), "study": str(self.study_id), "kind": self.kind, "action": self.action}
        if self.kind == self.Kind.QUALITY_DROP:
            webhooks.announce("quality.alert", about | {"message": in_english(self.message), "cases": self.cases})
        else:
            webhooks.announce("rater.alert", about | {"rater": self.rater and self.rater.pseudonym})

    def add_decision(self, sanction: Sanction) -> None:
        AlertDecision.objects.create(organization_id=self.organization_id, alert=self, sanction=sanction)
        self.sanction = sanction
        self.save()

    def close(self, state: State, note: Text, actor: str) -> None:
        self.state, self.note, self.closed_by, self.closed_at = state, note, actor, timezone.now()
        self.save()


class AlertDecision(Owned):
    """A pause or an exclusion that a rule or a lead decided on an alert. Each is lifted by itself."""

    alert = models.ForeignKey(Alert, models.CASCADE, related_name="decisions")
    sanction = models.OneToOneField(Sanction, models.PROTECT, related_name="alert_decision")

    def __str__(self) -> str:
        return f"Decision on alert {self.alert_id}"


class SharedLink(Owned):
    """Shows a study's report to whoever holds its secret. Revoking it deletes it."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    study = models.ForeignKey(Study, models.CASCADE, related_name="shared_links")
    digest = models.CharField(max_length=64, unique=True)
    name = models.CharField(max_length=100, blank=True, help_text="Whom it is for. Only the team sees this.")
    source = models.CharField(max_length=10, blank=True, help_text="If empty, the one that the results begin with.")
    author = models.CharField(max_length=254)
    created_at = models.DateTimeField(default=timezone.now)
    opened_on = models.DateField(null=True, help_text="The last day on which it was.")
    examples = models.JSONField(default=list, blank=True, help_text="Those that its maker chose, without their texts.")

    def __str__(self) -> str:
        return self.name or str(self.pk)


class Note(Owned):
    """What the lead says about a study's results. It stands in the report."""

    study = models.OneToOneField(Study, models.CASCADE, primary_key=True, related_name="note")
    text = models.TextField()
    author = models.CharField(max_length=254)
    written_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Note on {self.study}"
