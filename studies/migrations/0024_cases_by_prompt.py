from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("studies", "0023_growth"),
        ("tenancy", "0010_stored_messages"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="case",
            index=models.Index(fields=["study", "prompt_digest"], name="cases_by_prompt"),
        ),
    ]
