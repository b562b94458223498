import uuid

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("tenancy", "0003_apitoken"),
    ]

    operations = [
        migrations.CreateModel(
            name="Rater",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("pseudonym", models.CharField(max_length=40)),
                (
                    "name",
                    models.CharField(
                        blank=True, help_text="For managers only. No export of judgments has it.", max_length=100
                    ),
                ),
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
                (
                    "group",
                    models.CharField(
                        blank=True, help_text="Results are also given by this, or by population.", max_length=100
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("batch", models.PositiveIntegerField(default=1)),
                ("batch_answers", models.PositiveIntegerField(default=0)),
                ("last_answer_at", models.DateTimeField(null=True)),
                ("day_started_at", models.DateTimeField(null=True)),
                ("day_seconds", models.FloatField(default=0)),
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
            name="LedgerEntry",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("study_id", models.UUIDField()),
                ("judgment_id", models.BigIntegerField(null=True, unique=True)),
                ("kind", models.CharField(choices=[("task", "Task"), ("skip", "Skip")], max_length=20)),
                ("minor_units", models.BigIntegerField()),
                ("currency", models.CharField(max_length=3)),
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
            name="Invitation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("study_id", models.UUIDField()),
                ("nonce", models.CharField(max_length=40)),
                ("digest", models.CharField(max_length=64, unique=True)),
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
            name="ExamAttempt",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("study_id", models.UUIDField()),
                ("rubric_hash", models.CharField(max_length=64)),
                ("number", models.PositiveSmallIntegerField()),
                ("hits", models.PositiveSmallIntegerField()),
                ("items", models.PositiveSmallIntegerField()),
                ("passed", models.BooleanField()),
                ("finished_at", models.DateTimeField()),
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
            name="Consent",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("study_id", models.UUIDField()),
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
        migrations.AddConstraint(
            model_name="rater",
            constraint=models.UniqueConstraint(fields=("organization", "pseudonym"), name="one_rater_per_pseudonym"),
        ),
        migrations.AddIndex(
            model_name="ledgerentry",
            index=models.Index(fields=["study_id", "id"], name="ledger_by_study"),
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
            model_name="consent",
            constraint=models.UniqueConstraint(fields=("study_id", "rater"), name="one_consent_per_study"),
        ),
    ]
