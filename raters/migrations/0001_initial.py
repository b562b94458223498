import uuid

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import tenancy.links


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("tenancy", "0004_webhooks_and_erasure"),
    ]

    operations = [
        migrations.CreateModel(
            name="Rater",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("pseudonym", models.CharField(max_length=40)),
                (
                    "population",
                    models.CharField(
                        choices=[
                            ("internal", "Colleagues"),
                            ("expert", "Experts"),
                            ("crowd", "Crowd workers"),
                            ("users", "Real users"),
                            ("simulated", "Simulated raters"),
                        ],
                        default="internal",
                        max_length=10,
                    ),
                ),
                ("languages", models.JSONField(default=list)),
                ("is_reviewer", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("name", models.CharField(blank=True, max_length=100)),
                ("email", models.EmailField(blank=True, max_length=254)),
                (
                    "email_confirmed",
                    models.BooleanField(default=False, help_text="A manager gave it, or the link went only there."),
                ),
                ("paypal", models.EmailField(blank=True, max_length=254)),
                ("prolific_id", models.CharField(blank=True, max_length=40)),
                (
                    "contact_days",
                    models.PositiveIntegerField(
                        help_text="How long their last consent said these are kept.", null=True
                    ),
                ),
                (
                    "active_at",
                    models.DateTimeField(
                        default=django.utils.timezone.now, help_text="When they were last invited, or answered."
                    ),
                ),
                ("erasure_asked_at", models.DateTimeField(null=True)),
                ("erased_at", models.DateTimeField(null=True)),
                ("batch", models.PositiveIntegerField(default=1)),
                ("batch_answers", models.PositiveIntegerField(default=0)),
                (
                    "batch_size",
                    models.PositiveIntegerField(help_text="The strictest among this batch's studies.", null=True),
                ),
                ("break_minutes", models.FloatField(default=0)),
                (
                    "break_study",
                    models.UUIDField(help_text="The study that requires that break, and so pays for it.", null=True),
                ),
                ("last_answer_at", models.DateTimeField(null=True)),
                ("day_started_at", models.DateTimeField(null=True)),
                ("day_seconds", models.FloatField(default=0)),
                (
                    "day_hours",
                    models.FloatField(default=0, help_text="The strictest limit among this day's studies, or 0."),
                ),
                (
                    "counted_until",
                    models.DateTimeField(help_text="Time before this is never counted again.", null=True),
                ),
                (
                    "organization",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="tenancy.organization",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Invitation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("study_id", models.UUIDField()),
                ("nonce", models.CharField(max_length=40)),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("revoked", models.BooleanField(default=False)),
                (
                    "source",
                    models.CharField(
                        choices=[("invited", "Invited"), ("sign_up", "Sign Up"), ("prolific", "Prolific")],
                        default="invited",
                        max_length=10,
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[("admitted", "Admitted"), ("waiting", "Waiting"), ("declined", "Declined")],
                        default="admitted",
                        max_length=10,
                    ),
                ),
                (
                    "mail",
                    models.CharField(
                        blank=True,
                        choices=[("queued", "Queued"), ("sent", "Sent"), ("failed", "Failed")],
                        max_length=10,
                    ),
                ),
                (
                    "group",
                    models.CharField(
                        blank=True, help_text="Results are also given by this, or by population.", max_length=100
                    ),
                ),
                ("screening", models.JSONField(default=dict)),
                (
                    "form_digest",
                    models.CharField(
                        blank=True, help_text="Recognizes a sign-up form that is sent twice.", max_length=64
                    ),
                ),
                (
                    "place_until",
                    models.DateTimeField(
                        help_text="Until then, someone who signed up counts in the quotas.", null=True
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "organization",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="tenancy.organization",
                    ),
                ),
                (
                    "rater",
                    models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name="+", to="raters.rater"),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Payout",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("study_id", models.UUIDField(help_text="If it is for one study only.", null=True)),
                (
                    "method",
                    models.CharField(
                        choices=[
                            ("file", "By file"),
                            ("prolific_reward", "Prolific reward"),
                            ("prolific_bonus", "Prolific bonus"),
                        ],
                        default="file",
                        max_length=20,
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("prepared", "Prepared"),
                            ("sending", "Sending"),
                            ("unknown", "Unknown"),
                            ("paid", "Paid"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="prepared",
                        max_length=10,
                    ),
                ),
                ("currency", models.CharField(max_length=3)),
                ("minor_units", models.BigIntegerField()),
                ("raters", models.PositiveIntegerField()),
                (
                    "reference",
                    models.CharField(blank=True, help_text="The payment service's id for it.", max_length=100),
                ),
                ("note", models.TextField(blank=True)),
                ("author", models.CharField(max_length=254)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("changed_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "organization",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="tenancy.organization",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="ProlificStudy",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("study_id", models.UUIDField(unique=True)),
                ("remote_id", models.CharField(max_length=40)),
                ("encrypted_token", models.TextField()),
                ("codes", models.JSONField(help_text="Completion codes, by ending.")),
                ("reward", models.BigIntegerField(help_text="What an approval pays, in minor units.")),
                ("secure", models.BooleanField(help_text="Whether Prolific signs its links.")),
                ("synced_at", models.DateTimeField(null=True)),
                (
                    "organization",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="tenancy.organization",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "Prolific studies",
            },
        ),
        migrations.CreateModel(
            name="ProlificSubmission",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("remote_id", models.CharField(blank=True, max_length=40)),
                ("status", models.CharField(default="ACTIVE", max_length=40)),
                (
                    "invitation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="raters.invitation"
                    ),
                ),
                (
                    "organization",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="tenancy.organization",
                    ),
                ),
                (
                    "reward",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="raters.payout"
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="raters.prolificstudy"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Sanction",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("study_id", models.UUIDField(db_index=True)),
                ("rubric_hash", models.CharField(max_length=64)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("pause", "Paused"),
                            ("exclusion", "Excluded from the study"),
                            ("answers", "Answers left out of the results"),
                            ("revocation", "Qualification revoked"),
                        ],
                        max_length=10,
                    ),
                ),
                ("reason", models.TextField()),
                ("author", models.CharField(max_length=254)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("retrained_at", models.DateTimeField(help_text="When retraining ended a pause.", null=True)),
                ("lifted_at", models.DateTimeField(null=True)),
                ("lifted_by", models.CharField(blank=True, max_length=254)),
                ("lifting_reason", models.TextField(blank=True)),
                (
                    "organization",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="tenancy.organization",
                    ),
                ),
                (
                    "rater",
                    models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name="+", to="raters.rater"),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="PayoutLine",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("study_id", models.UUIDField(db_index=True)),
                ("minor_units", models.BigIntegerField()),
                (
                    "organization",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="tenancy.organization",
                    ),
                ),
                (
                    "payout",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="raters.payout",
                    ),
                ),
                (
                    "rater",
                    models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name="+", to="raters.rater"),
                ),
            ],
        ),
        migrations.CreateModel(
            name="LedgerEntry",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("study_id", models.UUIDField()),
                ("judgment_id", models.BigIntegerField(null=True, unique=True)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("task", "Tasks"),
                            ("skip", "Tasks passed on"),
                            ("time", "Time between tasks"),
                            ("floor", "Top-up to the hourly floor"),
                            ("reward", "Top-up to Prolific’s reward"),
                            ("bonus", "Bonus"),
                            ("correction", "Correction"),
                        ],
                        max_length=20,
                    ),
                ),
                ("minor_units", models.BigIntegerField()),
                ("currency", models.CharField(max_length=3)),
                ("note", models.CharField(blank=True, max_length=400)),
                (
                    "key",
                    models.CharField(blank=True, help_text="A request that repeats it adds nothing.", max_length=100),
                ),
                ("created_at", models.DateTimeField()),
                (
                    "organization",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="tenancy.organization",
                    ),
                ),
                (
                    "rater",
                    models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name="+", to="raters.rater"),
                ),
            ],
            options={
                "verbose_name_plural": "ledger entries",
            },
        ),
        migrations.CreateModel(
            name="ExamAttempt",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("study_id", models.UUIDField()),
                ("rubric_hash", models.CharField(max_length=64)),
                ("number", models.PositiveSmallIntegerField()),
                ("hits", models.PositiveSmallIntegerField()),
                ("items", models.PositiveSmallIntegerField()),
                ("missed", models.JSONField(default=list, help_text="The ids of those items.")),
                ("passed", models.BooleanField()),
                ("finished_at", models.DateTimeField()),
                ("expires_at", models.DateTimeField()),
                (
                    "organization",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="tenancy.organization",
                    ),
                ),
                (
                    "revocation",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="raters.sanction"
                    ),
                ),
                (
                    "rater",
                    models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name="+", to="raters.rater"),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Credential",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100)),
                ("verified_by", models.CharField(max_length=254)),
                ("verified_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "organization",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="tenancy.organization",
                    ),
                ),
                (
                    "rater",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="raters.rater"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Consent",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("study_id", models.UUIDField()),
                ("version", models.PositiveIntegerField()),
                ("terms", models.JSONField()),
                ("given_at", models.DateTimeField()),
                (
                    "organization",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="tenancy.organization",
                    ),
                ),
                (
                    "rater",
                    models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name="+", to="raters.rater"),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SignUpPage",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("study_id", models.UUIDField(unique=True)),
                ("key", models.CharField(default=tenancy.links.new_secret, max_length=40, unique=True)),
                (
                    "organization",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="tenancy.organization",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="TurnedAway",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("study_id", models.UUIDField()),
                ("digest", models.CharField(max_length=64)),
                (
                    "organization",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="tenancy.organization",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Appeal",
            fields=[
                (
                    "sanction",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        related_name="appeal",
                        serialize=False,
                        to="raters.sanction",
                    ),
                ),
                ("text", models.TextField(blank=True)),
                (
                    "state",
                    models.CharField(
                        choices=[("open", "Open"), ("upheld", "Upheld"), ("refused", "Refused")],
                        default="open",
                        max_length=10,
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("decision", models.TextField(blank=True)),
                ("decided_by", models.CharField(blank=True, max_length=254)),
                ("decided_at", models.DateTimeField(null=True)),
                (
                    "organization",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="tenancy.organization",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.AddConstraint(
            model_name="prolificstudy",
            constraint=models.UniqueConstraint(fields=("organization", "remote_id"), name="one_study_per_remote_id"),
        ),
        migrations.AddConstraint(
            model_name="prolificsubmission",
            constraint=models.UniqueConstraint(
                condition=models.Q(("remote_id", ""), _negated=True),
                fields=("study", "remote_id"),
                name="one_submission_per_id",
            ),
        ),
        migrations.AddConstraint(
            model_name="rater",
            constraint=models.UniqueConstraint(fields=("organization", "pseudonym"), name="one_rater_per_pseudonym"),
        ),
        migrations.AddConstraint(
            model_name="rater",
            constraint=models.UniqueConstraint(
                condition=models.Q(("email_confirmed", True)),
                fields=("organization", "email"),
                name="one_rater_per_address",
            ),
        ),
        migrations.AddConstraint(
            model_name="rater",
            constraint=models.UniqueConstraint(
                condition=models.Q(("prolific_id", ""), _negated=True),
                fields=("organization", "prolific_id"),
                name="one_rater_per_prolific_id",
            ),
        ),
        migrations.AddConstraint(
            model_name="payoutline",
            constraint=models.UniqueConstraint(fields=("payout", "rater", "study_id"), name="one_line_per_study"),
        ),
        migrations.AddConstraint(
            model_name="payoutline",
            constraint=models.CheckConstraint(condition=models.Q(("minor_units__gt", 0)), name="lines_pay_something"),
        ),
        migrations.AddIndex(
            model_name="ledgerentry",
            index=models.Index(fields=["study_id", "id"], name="ledger_by_study"),
        ),
        migrations.AddConstraint(
            model_name="ledgerentry",
            constraint=models.UniqueConstraint(
                condition=models.Q(("key", ""), _negated=True), fields=("rater", "study_id", "key"), name="one_per_key"
            ),
        ),
        migrations.AddConstraint(
            model_name="invitation",
            constraint=models.UniqueConstraint(fields=("study_id", "rater"), name="one_invitation_per_study"),
        ),
        migrations.AddConstraint(
            model_name="examattempt",
            constraint=models.UniqueConstraint(fields=("study_id", "rater", "number"), name="one_score_per_attempt"),
        ),
        migrations.AddConstraint(
            model_name="credential",
            constraint=models.UniqueConstraint(fields=("rater", "name"), name="one_credential_per_name"),
        ),
        migrations.AddConstraint(
            model_name="consent",
            constraint=models.UniqueConstraint(fields=("study_id", "rater", "version"), name="one_consent_per_version"),
        ),
        migrations.AddConstraint(
            model_name="turnedaway",
            constraint=models.UniqueConstraint(fields=("study_id", "digest"), name="turned_away_once"),
        ),
    ]
