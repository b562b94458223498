from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("analytics", "0010_notes_and_examples"),
    ]

    operations = [
        migrations.AddField(
            model_name="alert",
            name="cases",
            field=models.JSONField(blank=True, default=list, help_text="The keys of those behind a drop in quality."),
        ),
        migrations.AddField(
            model_name="studysummary",
            name="first_due_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="studysummary",
            name="oldest_waiting_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="studysummary",
            name="units_waiting",
            field=models.PositiveIntegerField(null=True),
        ),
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
                    ("suspect_gold", "Gold that good raters miss"),
                    ("gold_ran_out", "Hidden gold ran out"),
                    ("reported", "An item was reported"),
                    ("judge_drift", "A judge and people drift apart"),
                    ("quality_drop", "Quality has dropped"),
                ],
                max_length=20,
            ),
        ),
    ]
