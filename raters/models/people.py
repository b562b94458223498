"""The pool, and the ways into a study."""

import uuid

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from juryroom.core.database.message_fields import MessageField, VerbatimDecoder
from tenancy.links import new_secret
from tenancy.models.scoping import Owned


class Rater(Owned):
    class Population(models.TextChoices):
        INTERNAL = "internal", _("Colleagues")
        EXPERT = "expert", _("Experts")
        CROWD = "crowd", _("Crowd workers")
        USERS = "users", _("Real users")
        SIMULATED = "simulated", _("Simulated raters")

    KINDS_OF_PEOPLE = [(value, label) for value, label in Population.choices if value != "simulated"]

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    pseudonym = models.CharField(max_length=40)
    population = models.CharField(max_length=10, choices=Population, default=Population.INTERNAL)
    languages = models.JSONField(default=list)
    is_reviewer = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)

    # Contact details. Only managers see them, and they are erased in time.
    name = models.CharField(max_length=100, blank=True)
    email = models.EmailField(blank=True)
    email_confirmed = models.BooleanField(default=False, help_text="A manager gave it, or the link went only there.")
    paypal = models.EmailField(blank=True)
    prolific_id = models.CharField(max_length=40, blank=True)
    contact_days = models.PositiveIntegerField(null=True, help_text="How long their last consent said these are kept.")
    active_at = models.DateTimeField(default=timezone.now, help_text="When they were last invited, or answered.")
    erasure_asked_at = models.DateTimeField(null=True)
    erased_at = models.DateTimeField(null=True)

    # Rest and time belong to the person, so they hold across studies, tabs and devices.
    batch = models.PositiveIntegerField(default=1)
    batch_answers = models.PositiveIntegerField(default=0)
    batch_size = models.PositiveIntegerField(null=True, help_text="The strictest among this batch's studies.")
    break_minutes = models.FloatField(default=0)
    break_study = models.UUIDField(null=True, help_text="The study that requires that break, and so pays for it.")
    last_answer_at = models.DateTimeField(null=True)
    day_started_at = models.DateTimeField(null=True)
    day_seconds = models.FloatField(default=0)
    day_hours = models.FloatField(default=0, help_text="The strictest limit among this day's studies, or 0.")
    counted_until = models.DateTimeField(null=True, help_text="Time before this is never counted again.")

    weekly_hours = models.FloatField(null=True, help_text="How much they say that they can work.")
    week_began = models.DateField(null=True, help_text="The Monday of the last week in which they worked.")
    week_seconds = models.FloatField(default=0)
    week_before_seconds = models.FloatField(default=0)

    wants_work_mail = models.BooleanField(default=True)
    next_work_mail_at = models.DateTimeField(null=True, help_text="No mail about new work is sent before this.")
    mail_language = models.CharField(max_length=10, default="en", help_text="That of the last consent they read.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["organization", "pseudonym"], name="one_rater_per_pseudonym"),
            models.UniqueConstraint(
                fields=["organization", "email"], condition=models.Q(email_confirmed=True), name="one_rater_per_address"
            ),
            models.UniqueConstraint(
                fields=["organization", "prolific_id"],
                condition=~models.Q(prolific_id=""),
                name="one_rater_per_prolific_id",
            ),
        ]

    def __str__(self) -> str:
        return self.pseudonym


class Credential(Owned):
    """It exists only once a manager has verified it."""

    rater = models.ForeignKey(Rater, models.PROTECT, related_name="credentials", db_index=False)
    name = models.CharField(max_length=100)
    verified_by = models.CharField(max_length=254)
    verified_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["rater", "name"], name="one_credential_per_name")]

    def __str__(self) -> str:
        return self.name


class Team(Owned):
    """A named set of raters in the pool."""

    name = models.CharField(max_length=100)
    key = models.CharField(max_length=100, help_text="The name, whatever its letter case and spacing.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["organization", "key"], name="one_team_per_name")]

    def __str__(self) -> str:
        return self.name


class TeamMember(Owned):
    team = models.ForeignKey(Team, models.CASCADE, related_name="members", db_index=False)
    rater = models.ForeignKey(Rater, models.PROTECT, related_name="memberships")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["team", "rater"], name="in_a_team_once")]

    def __str__(self) -> str:
        return f"{self.rater} in {self.team}"


class Invitation(Owned):
    """One rater's personal link to one study."""

    class Source(models.TextChoices):
        INVITED = "invited"
        SIGN_UP = "sign_up"
        PROLIFIC = "prolific"
        TEAM = "team"

    class State(models.TextChoices):
        ADMITTED = "admitted"
        WAITING = "waiting"
        DECLINED = "declined"
        UNSTAFFED = "unstaffed"  # They came through a team, and are no longer in any that staffs the study.

    class Mail(models.TextChoices):
        QUEUED = "queued"
        SENT = "sent"
        FAILED = "failed"

    rater = models.ForeignKey(Rater, models.PROTECT, related_name="invitations")
    study_id = models.UUIDField()
    nonce = models.CharField(max_length=40)
    digest = models.CharField(max_length=64, unique=True)
    revoked = models.BooleanField(default=False)
    source = models.CharField(max_length=10, choices=Source, default=Source.INVITED)
    state = models.CharField(max_length=10, choices=State, default=State.ADMITTED)
    mail = models.CharField(max_length=10, choices=Mail, blank=True)
    group = models.CharField(max_length=100, blank=True, help_text="Results are also given by this, or by population.")
    screening = models.JSONField(default=dict)
    form_digest = models.CharField(max_length=64, blank=True, help_text="Recognizes a sign-up form that is sent twice.")
    place_until = models.DateTimeField(null=True, help_text="Until then, someone who signed up counts in the quotas.")
    unverified = models.BooleanField(default=False, help_text="They signed up, and nothing confirmed who they are.")
    browser = models.CharField(max_length=64, blank=True, help_text="A digest of the cookie that their sign-up left.")
    told_at = models.DateTimeField(null=True, default=timezone.now, help_text="They know of the work until then.")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study_id", "rater"], name="one_invitation_per_study")]
        indexes = [models.Index(fields=["browser"], condition=~models.Q(browser=""), name="sign_ups_by_browser")]

    def __str__(self) -> str:
        return f"Invitation of {self.rater}"

    @property
    def opens_other_studies(self) -> bool:
        """Whoever holds an unverified link, or one from Prolific, has not shown that the whole record is theirs."""
        return not self.unverified and self.source != self.Source.PROLIFIC


class SignUpPage(Owned):
    """A study's public page. Its address is not the study's id, so that it can be replaced."""

    study_id = models.UUIDField(unique=True)
    key = models.CharField(max_length=40, unique=True, default=new_secret)

    def __str__(self) -> str:
        return f"Sign-up page of {self.study_id}"


class TurnedAway(Owned):
    """A keyed digest of someone who may not try other screening answers, or join again once they are erased."""

    study_id = models.UUIDField()
    digest = models.CharField(max_length=64)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study_id", "digest"], name="turned_away_once")]

    def __str__(self) -> str:
        return self.digest


class Consent(Owned):
    rater = models.ForeignKey(Rater, models.PROTECT, related_name="consents")
    study_id = models.UUIDField()
    version = models.PositiveIntegerField()
    terms = MessageField(decoder=VerbatimDecoder)
    given_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study_id", "rater", "version"], name="one_consent_per_version")]

    def __str__(self) -> str:
        return f"Consent of {self.rater}"
