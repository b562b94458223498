import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("analytics", "0008_stored_messages"),
        ("studies", "0018_case_notes"),
        ("tenancy", "0010_stored_messages"),
    ]

    operations = [
        migrations.CreateModel(
            name="StudySummary",
            fields=[
                (
                    "study",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="summary",
                        serialize=False,
                        to="studies.study",
                    ),
                ),
                ("answer", models.JSONField(help_text="The verdict in one line. A seal must hide it.", null=True)),
                (
                    "version",
                    models.PositiveSmallIntegerField(default=0, help_text="Of the results that the answer is from."),
                ),
                ("judgments_done", models.IntegerField(default=0)),
                ("judgments_planned", models.IntegerField(default=0)),
                ("is_complete", models.BooleanField(default=False)),
                ("may_stop_early", models.BooleanField(default=False)),
                ("raters_needed", models.PositiveIntegerField(default=0)),
                ("disputes", models.PositiveIntegerField(default=0)),
                ("recent_judgments", models.PositiveIntegerField(default=0)),
                ("recent_since", models.DateTimeField(null=True)),
                ("last_judgment_at", models.DateTimeField(null=True)),
                ("currency", models.CharField(blank=True, max_length=3)),
                ("exponent", models.PositiveSmallIntegerField(default=0)),
                ("floor_per_ms", models.FloatField(default=0)),
                ("budget", models.BigIntegerField(null=True)),
                ("is_budget_spent", models.BooleanField(default=False)),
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
                "verbose_name_plural": "study summaries",
            },
        ),
    ]
