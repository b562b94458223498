from django.db import migrations

from tenancy.append_only import append_only

TABLES = ("judgment", "adjudication", "exclusion", "displacement", "retirement", "amendment", "labeluse")


class Migration(migrations.Migration):
    dependencies = [("studies", "0001_initial")]

    operations = [append_only(f"studies_{table}") for table in TABLES]
