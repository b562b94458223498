from django.db import migrations, models

from juryroom.core.database.message_fields import MessageField, TextToMessageField, VerbatimDecoder

STATES = [(state, state) for state in ("prepared", "sending", "unknown", "paid", "cancelled")]


class Migration(migrations.Migration):
    dependencies = [("raters", "0005_reverse_names")]

    operations = [
        migrations.RemoveField("consent", "recipes"),
        migrations.RemoveField("payout", "recipes"),
        migrations.RemoveField("sanction", "recipes"),
        migrations.AlterField("consent", "terms", MessageField(decoder=VerbatimDecoder)),
        TextToMessageField("payout", "note", MessageField(blank=True, default=str)),
        migrations.AlterField("payout", "state", models.CharField(choices=STATES, default="prepared", max_length=10)),
        TextToMessageField("sanction", "reason", MessageField()),
        TextToMessageField("sanction", "lifting_reason", MessageField(blank=True, default=str)),
    ]
