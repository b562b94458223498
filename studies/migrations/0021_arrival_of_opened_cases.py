from django.db import migrations

ARRIVED_AT_THE_OPENING = (
    "UPDATE studies_case SET arrived_at = (SELECT opened_at FROM studies_study WHERE id = studies_case.study_id)"
)


class Migration(migrations.Migration):
    dependencies = [("studies", "0020_changes")]

    operations = [migrations.RunSQL(ARRIVED_AT_THE_OPENING, migrations.RunSQL.noop)]
