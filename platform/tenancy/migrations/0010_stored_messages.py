from django.db import migrations

from juryroom.core.database.message_fields import MessageField, TextToMessageField


class Migration(migrations.Migration):
    dependencies = [("tenancy", "0009_reverse_names")]

    operations = [
        migrations.RemoveField("job", "recipes"),
        migrations.RemoveField("delivery", "recipes"),
        TextToMessageField("job", "title", MessageField()),
        migrations.AlterField("job", "result", MessageField(null=True)),
        migrations.AlterField("job", "errors", MessageField(default=list)),
        TextToMessageField("delivery", "outcome", MessageField(blank=True, default=str)),
    ]
