import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("analytics", "0011_growth"),
        ("raters", "0006_stored_messages"),
        ("studies", "0024_cases_by_prompt"),
        ("tenancy", "0010_stored_messages"),
    ]

    operations = [
        migrations.AlterField(
            model_name="alert",
            name="kind",
            field=models.CharField(
                choices=[
                    ("gold_drift", "Drift on hidden gold"),
                    ("too_fast", "Too fast"),
                    ("too_slow", "Very slow"),
                    ("one_sided", "All on one side"),
                    ("inconsistent", "Inconsistent on repeats"),
                    ("tiring", "Tiring within batches"),
                    ("review", "Differs from the reviewer"),
                    ("disagreement", "Differs from the others"),
                    ("duplicate", "Much like another rater"),
                    ("pasted_reasons", "Pasted reasons"),
                    ("repeated_reasons", "Repeated reasons"),
                    ("suspect_gold", "Gold that good raters miss"),
                    ("gold_ran_out", "Hidden gold ran out"),
                    ("reported", "An item was reported"),
                    ("judge_drift", "A judge and people drift apart"),
                    ("quality_drop", "Quality has dropped"),
                ],
                max_length=20,
            ),
        ),
        migrations.CreateModel(
            name="RaterSummary",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("quality", models.JSONField()),
                ("checks", models.PositiveIntegerField(help_text="Their answers to hidden gold that is not retired.")),
                ("checks_right", models.PositiveIntegerField()),
                ("repeats", models.PositiveIntegerField()),
                ("repeats_alike", models.PositiveIntegerField()),
                ("judgments", models.PositiveIntegerField(help_text="Those that count.")),
                ("median_seconds", models.FloatField()),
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
                        on_delete=django.db.models.deletion.PROTECT, related_name="summaries", to="raters.rater"
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="rater_summaries",
                        to="studies.study",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "rater summaries",
                "constraints": [models.UniqueConstraint(fields=("study", "rater"), name="one_summary_per_rater")],
            },
        ),
    ]
