from django.db import migrations

from juryroom.core.database.message_fields import MessageField, TextToMessageField


class Migration(migrations.Migration):
    dependencies = [("analytics", "0007_reverse_names")]

    operations = [
        migrations.RemoveField("alert", "recipes"),
        TextToMessageField("alert", "message", MessageField()),
        migrations.AlterField("alert", "chart", MessageField()),
        TextToMessageField("alert", "note", MessageField(blank=True, default=str)),
    ]
