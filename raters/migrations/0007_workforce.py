import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("raters", "0006_stored_messages"),
        ("tenancy", "0010_stored_messages"),
    ]

    operations = [
        migrations.CreateModel(
            name="Team",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100)),
                ("key", models.CharField(help_text="The name, whatever its letter case and spacing.", max_length=100)),
            ],
        ),
        migrations.CreateModel(
            name="TeamMember",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
            ],
        ),
        migrations.AddField(
            model_name="invitation",
            name="browser",
            field=models.CharField(
                blank=True, help_text="A digest of the cookie that their sign-up left.", max_length=64
            ),
        ),
        migrations.AddField(
            model_name="invitation",
            name="told_at",
            field=models.DateTimeField(
                default=django.utils.timezone.now, help_text="They know of the work until then.", null=True
            ),
        ),
        migrations.AddField(
            model_name="invitation",
            name="unverified",
            field=models.BooleanField(default=False, help_text="They signed up, and nothing confirmed who they are."),
        ),
        migrations.AddField(
            model_name="rater",
            name="mail_language",
            field=models.CharField(default="en", help_text="That of the last consent they read.", max_length=10),
        ),
        migrations.AddField(
            model_name="rater",
            name="next_work_mail_at",
            field=models.DateTimeField(help_text="No mail about new work is sent before this.", null=True),
        ),
        migrations.AddField(
            model_name="rater",
            name="wants_work_mail",
            field=models.BooleanField(default=True),
        ),
        migrations.AddField(
            model_name="rater",
            name="week_before_seconds",
            field=models.FloatField(default=0),
        ),
        migrations.AddField(
            model_name="rater",
            name="week_began",
            field=models.DateField(help_text="The Monday of the last week in which they worked.", null=True),
        ),
        migrations.AddField(
            model_name="rater",
            name="week_seconds",
            field=models.FloatField(default=0),
        ),
        migrations.AddField(
            model_name="rater",
            name="weekly_hours",
            field=models.FloatField(help_text="How much they say that they can work.", null=True),
        ),
        migrations.AlterField(
            model_name="invitation",
            name="source",
            field=models.CharField(
                choices=[("invited", "Invited"), ("sign_up", "Sign Up"), ("prolific", "Prolific"), ("team", "Team")],
                default="invited",
                max_length=10,
            ),
        ),
        migrations.AlterField(
            model_name="invitation",
            name="state",
            field=models.CharField(
                choices=[
                    ("admitted", "Admitted"),
                    ("waiting", "Waiting"),
                    ("declined", "Declined"),
                    ("unstaffed", "Unstaffed"),
                ],
                default="admitted",
                max_length=10,
            ),
        ),
        migrations.AddIndex(
            model_name="invitation",
            index=models.Index(
                condition=models.Q(("browser", ""), _negated=True), fields=["browser"], name="sign_ups_by_browser"
            ),
        ),
        migrations.AddField(
            model_name="team",
            name="organization",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="tenancy.organization"
            ),
        ),
        migrations.AddField(
            model_name="teammember",
            name="organization",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="tenancy.organization"
            ),
        ),
        migrations.AddField(
            model_name="teammember",
            name="rater",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="memberships", to="raters.rater"
            ),
        ),
        migrations.AddField(
            model_name="teammember",
            name="team",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="members", to="raters.team"
            ),
        ),
        migrations.AddConstraint(
            model_name="team",
            constraint=models.UniqueConstraint(fields=("organization", "key"), name="one_team_per_name"),
        ),
        migrations.AddConstraint(
            model_name="teammember",
            constraint=models.UniqueConstraint(fields=("team", "rater"), name="in_a_team_once"),
        ),
    ]
