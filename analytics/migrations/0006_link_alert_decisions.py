from typing import Any

from django.db import migrations

IMPOSED_BY = {"pause": "pause", "exclude_batch": "answers"}


def link_decisions(apps: Any, editor: Any) -> None:
    """An alert held one decision, so a lead's overwrote the rule's. That is the rule's latest before the alert."""
    alerts, sanctions = apps.get_model("analytics", "Alert").objects, apps.get_model("raters", "Sanction").objects
    links = apps.get_model("analytics", "AlertDecision").objects
    for alert in alerts.filter(sanction__isnull=False).order_by("created_at"):
        by_the_rule = sanctions.filter(
            rater=alert.rater_id,
            study_id=alert.study_id,
            kind=IMPOSED_BY.get(alert.action, ""),
            author=f"rules.{alert.kind}",
            created_at__lte=alert.created_at,
        )
        for sanction_id in (*by_the_rule.order_by("-created_at").values_list("pk", flat=True)[:1], alert.sanction_id):
            links.get_or_create(
                sanction_id=sanction_id, defaults={"alert": alert, "organization_id": alert.organization_id}
            )


class Migration(migrations.Migration):
    dependencies = [("analytics", "0005_alert_decisions")]

    operations = [migrations.RunPython(link_decisions, migrations.RunPython.noop)]
