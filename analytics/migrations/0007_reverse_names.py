from django.db import migrations

from tenancy.migrations._related_names import SetRelatedNames


class Migration(migrations.Migration):
    dependencies = [("analytics", "0006_link_alert_decisions")]

    operations = [
        SetRelatedNames(
            fields={
                "alert.judgment": "alerts",
                "alert.rater": "alerts",
                "alert.sanction": "alerts",
                "alert.study": "alerts",
                "alertdecision.alert": "decisions",
                "alertdecision.sanction": "alert_decision",
                "sharedlink.study": "shared_links",
            }
        )
    ]
