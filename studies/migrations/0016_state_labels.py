from django.db import migrations, models

STATES = [(state, state) for state in ("draft", "open", "paused", "closed")]


class Migration(migrations.Migration):
    dependencies = [("studies", "0015_written_answers")]

    operations = [
        migrations.AlterField("study", "state", models.CharField(choices=STATES, default="draft", max_length=10)),
    ]
