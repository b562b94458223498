"""Adds the columns. The studies' migration `pay_exponents` works out the exponents, because it needs the protocols."""

from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

from tenancy.append_only import append_only

EXPONENT = "The decimals of a minor unit: 2 for cents."


def keep_payees(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    """Earlier details were not stored, so a payout keeps those that its file has at the upgrade."""
    rater = apps.get_model("raters", "Rater")._base_manager.filter(pk=models.OuterRef("rater"))
    apps.get_model("raters", "PayoutLine")._base_manager.update(
        **{field: models.Subquery(rater.values(field)) for field in ("name", "email", "paypal")}
    )


def note_first_downloads(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    downloads = apps.get_model("tenancy", "AuditEntry")._base_manager.filter(action="payout.download")
    first_downloads = {entry.subject: entry for entry in downloads.order_by("-pk")}
    payouts = apps.get_model("raters", "Payout")._base_manager
    downloaded = [payout for payout in payouts.all() if str(payout.pk) in first_downloads]
    for payout in downloaded:
        entry = first_downloads[str(payout.pk)]
        payout.downloaded_by, payout.downloaded_at = entry.actor, entry.created_at
    payouts.bulk_update(downloaded, ["downloaded_by", "downloaded_at"], batch_size=200)


class Migration(migrations.Migration):
    dependencies = [("raters", "0003_recipes")]

    operations = [
        migrations.AddField(
            "ledgerentry",
            "exponent",
            models.PositiveSmallIntegerField(default=2, help_text=EXPONENT),
            preserve_default=False,
        ),
        migrations.AlterField(
            "ledgerentry",
            "kind",
            models.CharField(
                choices=[
                    ("task", "Tasks"),
                    ("skip", "Tasks passed on"),
                    ("time", "Time between tasks"),
                    ("floor", "Top-up to the hourly floor"),
                    ("reward", "Top-up to Prolific’s reward"),
                    ("rounding", "Rounded up for PayPal"),
                    ("bonus", "Bonus"),
                    ("correction", "Correction"),
                ],
                max_length=20,
            ),
        ),
        append_only("raters_ledgerentry"),
        migrations.AddField(
            "payout",
            "exponent",
            models.PositiveSmallIntegerField(default=2, help_text=EXPONENT),
            preserve_default=False,
        ),
        migrations.AddField(
            "payout",
            "downloaded_by",
            models.CharField(blank=True, help_text="Who first took a file of it.", max_length=254),
        ),
        migrations.AddField("payout", "downloaded_at", models.DateTimeField(null=True)),
        migrations.AddField("payoutline", "name", models.TextField(blank=True)),
        migrations.AddField("payoutline", "email", models.EmailField(blank=True, max_length=254)),
        migrations.AddField("payoutline", "paypal", models.EmailField(blank=True, max_length=254)),
        migrations.RemoveConstraint("payoutline", "lines_pay_something"),
        migrations.AddConstraint(
            "payoutline", models.CheckConstraint(condition=~models.Q(minor_units=0), name="lines_settle_something")
        ),
        migrations.AddField(
            "prolificsubmission",
            "reduced_reward",
            models.BigIntegerField(
                help_text="What a screen-out or a partial approval paid, in minor units, once that is known.", null=True
            ),
        ),
        migrations.RunPython(keep_payees, migrations.RunPython.noop),
        migrations.RunPython(note_first_downloads, migrations.RunPython.noop),
    ]
