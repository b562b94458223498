import uuid

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("raters", "0001_initial"),
        ("studies", "0001_initial"),
        ("tenancy", "0004_webhooks_and_erasure"),
    ]

    operations = [
        migrations.CreateModel(
            name="Results",
            fields=[
                (
                    "study",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="results",
                        serialize=False,
                        to="studies.study",
                    ),
                ),
                ("documents", models.JSONField(default=dict, help_text="By source: live, imported or both.")),
                ("revision", models.IntegerField(default=-1)),
                ("judgments", models.PositiveIntegerField(default=0)),
                ("version", models.PositiveSmallIntegerField(default=0)),
                ("finished", models.BooleanField(default=False, help_text="Whether that has been announced.")),
                ("computed_at", models.DateTimeField(null=True)),
                ("lease_until", models.DateTimeField(default=django.utils.timezone.now)),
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
                "verbose_name_plural": "results",
            },
        ),
        migrations.CreateModel(
            name="Alert",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("gold_drift", "Drift on hidden gold"),
                            ("too_fast", "Too fast"),
                            ("too_slow", "Very slow"),
                            ("one_sided", "All on one side"),
                            ("inconsistent", "Inconsistent on repeats"),
                            ("tiring", "Tiring within batches"),
                            ("review", "Differs from the reviewer"),
                            ("disagreement", "Differs from the others"),
                            ("suspect_gold", "Gold that good raters miss"),
                            ("gold_ran_out", "Hidden gold ran out"),
                            ("reported", "An item was reported"),
                        ],
                        max_length=20,
                    ),
                ),
                ("subject", models.CharField(blank=True, max_length=60)),
                ("message", models.TextField()),
                ("chart", models.JSONField()),
                ("since", models.BigIntegerField(default=0)),
                ("through", models.BigIntegerField(default=0)),
                ("batch", models.PositiveIntegerField(null=True)),
                ("action", models.CharField(default="flag", help_text="What the declared rule did.", max_length=20)),
                (
                    "state",
                    models.CharField(
                        choices=[("open", "Open"), ("closed", "Closed"), ("withdrawn", "Withdrawn")],
                        default="open",
                        max_length=10,
                    ),
                ),
                ("note", models.TextField(blank=True)),
                ("closed_by", models.CharField(blank=True, max_length=254)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("closed_at", models.DateTimeField(null=True)),
                (
                    "judgment",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="studies.judgment"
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
                    "rater",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="raters.rater"
                    ),
                ),
                (
                    "sanction",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="raters.sanction"
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="studies.study",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(condition=models.Q(("state", "open")), fields=["organization"], name="open_alerts")
                ],
                "constraints": [
                    models.UniqueConstraint(fields=("study", "kind", "subject"), name="one_alert_per_subject")
                ],
            },
        ),
    ]
