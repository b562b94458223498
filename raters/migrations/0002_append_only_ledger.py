from django.db import migrations

from tenancy.append_only import append_only


class Migration(migrations.Migration):
    dependencies = [("raters", "0001_initial")]

    operations = [append_only("raters_ledgerentry")]
