import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

from tenancy.append_only import append_only


class Migration(migrations.Migration):
    dependencies = [
        ("studies", "0022_placement"),
        ("tenancy", "0010_stored_messages"),
    ]

    operations = [
        migrations.AddField(
            model_name="case",
            name="withdrawal",
            field=models.PositiveIntegerField(default=0, help_text="The number of the change that withdrew it, or 0."),
        ),
        migrations.AddField(
            model_name="judge",
            name="daily_cap",
            field=models.BigIntegerField(help_text="If it labels new cases, in billionths of a dollar.", null=True),
        ),
        migrations.AddField(
            model_name="judge",
            name="queued_through",
            field=models.PositiveIntegerField(default=0, help_text="The last change whose new cases it has taken."),
        ),
        migrations.AddField(
            model_name="judge",
            name="referred_until",
            field=models.DateTimeField(help_text="Its daily doubts before this have gone to people.", null=True),
        ),
        migrations.AddField(
            model_name="judgelabel",
            name="daily",
            field=models.BooleanField(
                default=False, help_text="Whether it was asked as a new case, so a doubt is referred."
            ),
        ),
        migrations.AddField(
            model_name="langfuseproject",
            name="next_pull_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="langfuseproject",
            name="pulled_until",
            field=models.DateTimeField(help_text="When the last pull that succeeded began.", null=True),
        ),
        migrations.AddField(
            model_name="langfuseproject",
            name="schedule",
            field=models.JSONField(default=dict, help_text="Which traces an ongoing study pulls, and how often."),
        ),
        migrations.AddField(
            model_name="system",
            name="withdrawal",
            field=models.PositiveIntegerField(default=0, help_text="The number of the change that withdrew it, or 0."),
        ),
        migrations.AddField(
            model_name="unit",
            name="judged_again",
            field=models.BooleanField(default=False, help_text="A rewording handed its work to a new unit."),
        ),
        migrations.AddField(
            model_name="unit",
            name="withdrawal",
            field=models.PositiveIntegerField(default=0, help_text="The number of the change that withdrew it, or 0."),
        ),
        migrations.AlterField(
            model_name="unit",
            name="withdrawn",
            field=models.BooleanField(
                default=False, help_text="No further rater gets it. By default, it was reported."
            ),
        ),
        migrations.CreateModel(
            name="GateRecord",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("author", models.CharField(max_length=254)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("changes", models.PositiveIntegerField(help_text="How many the study had had by then.")),
                ("status", models.CharField(max_length=10)),
                ("judgments", models.PositiveIntegerField()),
                (
                    "organization",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="tenancy.organization",
                    ),
                ),
                ("study", models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to="studies.study")),
            ],
            options={
                "default_related_name": "gate_records",
            },
        ),
        append_only("studies_gaterecord"),
    ]
