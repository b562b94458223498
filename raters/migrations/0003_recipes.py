from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("raters", "0002_append_only_ledger"),
    ]

    operations = [
        migrations.AddField(
            model_name="consent",
            name="recipes",
            field=models.JSONField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="payout",
            name="recipes",
            field=models.JSONField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="sanction",
            name="recipes",
            field=models.JSONField(editable=False, null=True),
        ),
    ]
