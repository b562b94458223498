import uuid

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

from tenancy.append_only import append_only


class Migration(migrations.Migration):
    dependencies = [
        ("raters", "0007_workforce"),
        ("studies", "0024_cases_by_prompt"),
        ("tenancy", "0010_stored_messages"),
    ]

    operations = [
        migrations.AddField(
            model_name="participant",
            name="clarifications_seen",
            field=models.PositiveIntegerField(default=0, help_text="How many stood on a page that they answered."),
        ),
        migrations.AddField(
            model_name="participant",
            name="has_unread_answer",
            field=models.BooleanField(default=False, help_text="To a question of theirs."),
        ),
        migrations.AddField(
            model_name="participant",
            name="agreed_to_paste_check",
            field=models.BooleanField(default=False, help_text="Their consent said that pasting is noted."),
        ),
        migrations.AddField(
            model_name="participant",
            name="last_answer_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="participant",
            name="last_fields",
            field=models.JSONField(default=dict, help_text="What its form sent, to fill the form in again."),
        ),
        migrations.AddField(
            model_name="participant",
            name="last_task",
            field=models.UUIDField(help_text="The task whose answer they can still take back.", null=True),
        ),
        migrations.AddField(
            model_name="participant",
            name="taken_back",
            field=models.UUIDField(help_text="The task that shows its item again, once they have.", null=True),
        ),
        migrations.AddField(
            model_name="rationale",
            name="pasted",
            field=models.BooleanField(default=False, help_text="Most of its text was pasted from elsewhere."),
        ),
        migrations.AlterField(
            model_name="task",
            name="state",
            field=models.CharField(
                choices=[
                    ("open", "Open"),
                    ("released", "Released"),
                    ("answered", "Answered"),
                    ("taken_back", "Taken Back"),
                ],
                default="open",
                max_length=10,
            ),
        ),
        migrations.CreateModel(
            name="Announcement",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("text", models.TextField()),
                ("author", models.CharField(max_length=254)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "organization",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="tenancy.organization",
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="announcements",
                        to="studies.study",
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="announcements",
                        to="raters.team",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Clarification",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("author", models.CharField(max_length=254)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("text", models.TextField()),
                ("judgments", models.PositiveIntegerField(help_text="Those that were in by then.")),
                (
                    "organization",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="tenancy.organization",
                    ),
                ),
                ("study", models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to="studies.study")),
            ],
            options={
                "abstract": False,
                "default_related_name": "%(class)ss",
            },
        ),
        migrations.CreateModel(
            name="Staffing",
            fields=[
                (
                    "study",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="staffing",
                        serialize=False,
                        to="studies.study",
                    ),
                ),
                ("priority", models.SmallIntegerField(default=0)),
                ("due_at", models.DateTimeField(null=True)),
                (
                    "pressing_place",
                    models.PositiveIntegerField(
                        help_text="If it goes ahead of its priority, to be on time.", null=True
                    ),
                ),
                ("likely_finish_at", models.DateTimeField(null=True)),
                (
                    "organization",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="tenancy.organization",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Supersession",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "earlier",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT, related_name="supersession", to="studies.judgment"
                    ),
                ),
                (
                    "later",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT, related_name="supersedes", to="studies.judgment"
                    ),
                ),
                (
                    "organization",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="tenancy.organization",
                    ),
                ),
                (
                    "slot",
                    models.ForeignKey(
                        help_text="If it took one over.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="supersessions",
                        to="studies.slot",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Question",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("text", models.TextField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("answer", models.TextField(blank=True)),
                ("answered_by", models.CharField(blank=True, max_length=254)),
                ("answered_at", models.DateTimeField(null=True)),
                (
                    "clarification",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="questions",
                        to="studies.clarification",
                    ),
                ),
                (
                    "organization",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="tenancy.organization",
                    ),
                ),
                (
                    "participant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="questions", to="studies.participant"
                    ),
                ),
                (
                    "task",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="questions", to="studies.task"
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(
                        condition=models.Q(("answered_at", None)), fields=["organization"], name="open_questions"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="StaffedTeam",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "group",
                    models.CharField(
                        help_text="The team's name in the results, which judgments record.", max_length=100
                    ),
                ),
                (
                    "organization",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="tenancy.organization",
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="staffed_teams",
                        to="studies.study",
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="staffed_studies", to="raters.team"
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("study", "team"), name="staffed_once")],
            },
        ),
        append_only("studies_supersession"),
        append_only("studies_clarification"),
    ]
