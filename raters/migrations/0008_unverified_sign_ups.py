from typing import Any

from django.db import migrations


def mark_unverified(apps: Any, editor: Any) -> None:
    """Without a mail server, an address that was typed on the public page was never confirmed."""
    sign_ups = apps.get_model("raters", "Invitation")._base_manager.filter(source="sign_up")
    sign_ups.filter(rater__email_confirmed=False).exclude(rater__email="").update(unverified=True)


class Migration(migrations.Migration):
    dependencies = [("raters", "0007_workforce")]

    operations = [migrations.RunPython(mark_unverified, migrations.RunPython.noop)]
