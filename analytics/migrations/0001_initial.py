import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("studies", "0001_initial"),
        ("tenancy", "0003_apitoken"),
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
    ]
