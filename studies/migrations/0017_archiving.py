from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("studies", "0016_state_labels")]

    operations = [migrations.AddField("study", "archived_at", models.DateTimeField(null=True))]
