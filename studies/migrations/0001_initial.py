import datetime
import uuid

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import tenancy.links


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("raters", "0001_initial"),
        ("tenancy", "0004_webhooks_and_erasure"),
    ]

    operations = [
        migrations.CreateModel(
            name="Case",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("prompt", models.JSONField()),
                ("materials", models.JSONField(default=dict)),
                ("layout", models.CharField(max_length=60)),
                ("prompt_digest", models.CharField(max_length=64)),
                ("key", models.CharField(max_length=200)),
                ("slices", models.JSONField(default=dict)),
                ("digest", models.CharField(max_length=64)),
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
        ),
        migrations.CreateModel(
            name="Gold",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("prompt", models.JSONField()),
                ("materials", models.JSONField(default=dict)),
                ("layout", models.CharField(max_length=60)),
                ("prompt_digest", models.CharField(max_length=64)),
                ("outputs", models.JSONField()),
                ("masked", models.JSONField(help_text="The outputs without names, if opening masked any.", null=True)),
                ("answers", models.JSONField()),
                ("explanation", models.TextField(blank=True)),
                (
                    "use",
                    models.CharField(
                        blank=True,
                        choices=[("training", "Training"), ("exam", "Exam"), ("hidden", "Hidden")],
                        help_text="If empty, opening deals it out.",
                        max_length=10,
                    ),
                ),
                ("digest", models.CharField(max_length=64)),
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
                "verbose_name_plural": "gold",
            },
        ),
        migrations.CreateModel(
            name="Participant",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("active_ms", models.BigIntegerField(default=0)),
                (
                    "accrued",
                    models.CharField(default="0", help_text="The pay for work, as an exact fraction.", max_length=80),
                ),
                ("earned", models.BigIntegerField(default=0, help_text="That, rounded up.")),
                ("posted", models.BigIntegerField(default=0, help_text="How much of that the ledger has.")),
                (
                    "topped_up",
                    models.BigIntegerField(default=0, help_text="To reach the hourly floor, or a platform's reward."),
                ),
                ("extras", models.BigIntegerField(default=0, help_text="Bonuses and corrections.")),
                (
                    "stage",
                    models.CharField(
                        choices=[
                            ("training", "Training"),
                            ("exam", "Exam"),
                            ("work", "Work"),
                            ("failed", "Failed"),
                            ("unexamined", "Unexamined"),
                            ("finished", "Finished"),
                        ],
                        max_length=10,
                    ),
                ),
                ("has_left", models.BooleanField(default=False)),
                ("consent_version", models.PositiveIntegerField(default=0)),
                ("demographics", models.JSONField(default=dict)),
                (
                    "member",
                    models.CharField(blank=True, help_text="Their address, if they are on the team.", max_length=254),
                ),
                ("block", models.PositiveIntegerField(help_text="Given with their first task.", null=True)),
                (
                    "rubric_hash",
                    models.CharField(help_text="The revision that they last answered under.", max_length=64),
                ),
                (
                    "queue",
                    models.JSONField(
                        default=list, help_text="The training or exam items to come, as [gold id, order]."
                    ),
                ),
                ("queue_size", models.PositiveIntegerField(default=0, help_text="With those already done.")),
                ("sitting", models.JSONField(default=list, help_text="This exam's answers so far, as [gold id, hit].")),
                (
                    "pending",
                    models.UUIDField(help_text="The task that they were last given, until it is answered.", null=True),
                ),
                (
                    "feedback_on",
                    models.UUIDField(help_text="The task whose feedback the rater has yet to read.", null=True),
                ),
                (
                    "seed",
                    models.CharField(default=tenancy.links.new_secret, help_text="Places the checks.", max_length=40),
                ),
                ("cursor", models.BigIntegerField(default=0, help_text="The position of the last slot leased.")),
                ("reserved", models.BigIntegerField(default=0, help_text="The most that their task could cost.")),
                (
                    "reserved_until",
                    models.DateTimeField(help_text="Until then, that is held in the budget.", null=True),
                ),
                ("excluded_batch", models.PositiveIntegerField(help_text="A late answer in it is surplus.", null=True)),
                ("gold_ran_out", models.BooleanField(default=False)),
                ("samples_owed", models.PositiveIntegerField(default=0, help_text="To senior review.")),
                (
                    "unwatched",
                    models.BooleanField(default=False, help_text="An answer has come that the rules must look at."),
                ),
                ("answered", models.PositiveIntegerField(default=0)),
                (
                    "worked",
                    models.PositiveIntegerField(default=0, help_text="Answers to work, and to the checks among it."),
                ),
                ("repeated", models.PositiveIntegerField(default=0)),
                ("skipped", models.PositiveIntegerField(default=0, help_text="For upsetting content.")),
                (
                    "exclusion",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="raters.sanction"
                    ),
                ),
                (
                    "invitation",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="raters.invitation"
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
                    "pause",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="raters.sanction"
                    ),
                ),
                (
                    "qualification",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="raters.examattempt",
                    ),
                ),
                (
                    "rater",
                    models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name="+", to="raters.rater"),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Study",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("title", models.CharField(max_length=200)),
                ("document", models.JSONField(verbose_name="protocol")),
                (
                    "state",
                    models.CharField(
                        choices=[("draft", "Draft"), ("open", "Open"), ("paused", "Paused"), ("closed", "Closed")],
                        default="draft",
                        max_length=10,
                    ),
                ),
                (
                    "revision",
                    models.PositiveIntegerField(default=0, help_text="Counts every change but a rater's answer."),
                ),
                (
                    "protocol_hash",
                    models.CharField(blank=True, help_text="With every amendment so far.", max_length=64),
                ),
                ("rubric_hash", models.CharField(blank=True, max_length=64)),
                ("terms_version", models.PositiveIntegerField(default=1, help_text="Of what raters consent to.")),
                ("frozen_plan", models.JSONField(default=dict)),
                (
                    "preregistration",
                    models.JSONField(default=dict, help_text="The protocol, checksums and hash of the opening."),
                ),
                ("pilot_round", models.PositiveSmallIntegerField(default=0, help_text="0 unless it is a pilot.")),
                ("sealed", models.BooleanField(default=False)),
                ("unsealed_at", models.DateTimeField(help_text="If that was done before closing.", null=True)),
                ("unsealing_reason", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("changed_at", models.DateTimeField(auto_now=True)),
                ("opened_at", models.DateTimeField(null=True)),
                ("closed_at", models.DateTimeField(null=True)),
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
                    "pilot_of",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="studies.study"
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "studies",
            },
        ),
        migrations.CreateModel(
            name="Slot",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("position", models.BigIntegerField(help_text="Random, and shared by a unit's slots.")),
                ("order", models.JSONField()),
                ("block", models.PositiveIntegerField(default=1)),
                (
                    "free_at",
                    models.DateTimeField(default=datetime.datetime(2000, 1, 1, 0, 0, tzinfo=datetime.UTC)),
                ),
                ("filled", models.BooleanField(default=False, help_text="Or, with no holder, no longer wanted.")),
                ("is_replacement", models.BooleanField(default=False, help_text="For an excluded judgment.")),
                (
                    "holder",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="studies.participant",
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
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="studies.study"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Retirement",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("author", models.CharField(max_length=254)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("reason", models.TextField()),
                (
                    "gold",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT, related_name="retirement", to="studies.gold"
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
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="studies.study"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.AddField(
            model_name="participant",
            name="study",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="studies.study"
            ),
        ),
        migrations.CreateModel(
            name="LabelUse",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("author", models.CharField(max_length=254)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "purpose",
                    models.CharField(
                        choices=[("training", "training a model"), ("judge_tuning", "tuning a judge")], max_length=20
                    ),
                ),
                ("artifact", models.CharField(max_length=200)),
                ("criterion", models.CharField(max_length=40)),
                ("pairs", models.PositiveIntegerField()),
                ("checksum", models.CharField(help_text="Of the file that was handed out.", max_length=64)),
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
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="studies.study"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Judgment",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "purpose",
                    models.CharField(
                        choices=[
                            ("training", "Training"),
                            ("exam", "Exam"),
                            ("work", "Work"),
                            ("hidden_gold", "Hidden Gold"),
                            ("repeat", "Repeat"),
                            ("review", "Review"),
                        ],
                        max_length=20,
                    ),
                ),
                ("protocol_hash", models.CharField(max_length=64)),
                ("rubric_hash", models.CharField(max_length=64)),
                ("interface_revision", models.PositiveSmallIntegerField()),
                ("order", models.JSONField()),
                ("outputs", models.JSONField(help_text="Output ids, in the order shown.")),
                ("systems", models.JSONField(help_text="Names, in the order shown.")),
                ("lengths", models.JSONField(help_text="The outputs' characters, in the order shown.")),
                ("population", models.CharField(max_length=10)),
                ("group", models.CharField(max_length=100)),
                ("qualification_id", models.UUIDField(null=True)),
                (
                    "block",
                    models.PositiveIntegerField(
                        default=1, help_text="A study in which any rater may see any unit is block 1."
                    ),
                ),
                ("batch", models.PositiveIntegerField(null=True)),
                ("position", models.PositiveIntegerField(null=True)),
                ("labels", models.JSONField(help_text="By criterion.")),
                (
                    "unclear",
                    models.JSONField(
                        default=list, help_text="The criteria that a pilot's rater was unsure how to apply."
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[("answered", "answered"), ("abstained", "abstained"), ("skipped", "skipped")],
                        max_length=10,
                    ),
                ),
                ("hit", models.BooleanField(help_text="For gold that was not skipped.", null=True)),
                (
                    "review",
                    models.CharField(
                        blank=True,
                        choices=[("sampled", "Sampled"), ("senior", "Senior")],
                        help_text="Its part in senior review.",
                        max_length=10,
                    ),
                ),
                ("late", models.BooleanField(help_text="It came after its lease had ended.")),
                (
                    "surplus",
                    models.BooleanField(
                        help_text="Paid, but left out of results: its slot was gone or the study closed."
                    ),
                ),
                ("too_fast", models.BooleanField(help_text="By the protocol’s rule.")),
                ("reported", models.BooleanField(help_text="The rater skipped it, and told the team.")),
                ("started_at", models.DateTimeField()),
                ("submitted_at", models.DateTimeField()),
                ("seconds", models.FloatField(help_text="Active time.")),
                (
                    "case",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="studies.case"
                    ),
                ),
                (
                    "gold",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="studies.gold"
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
                    "rater",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="raters.rater"
                    ),
                ),
                (
                    "slot",
                    models.OneToOneField(
                        null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="studies.slot"
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="studies.study",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="gold",
            name="study",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="studies.study"
            ),
        ),
        migrations.CreateModel(
            name="Exclusion",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("author", models.CharField(max_length=254)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("rule", models.CharField(blank=True, max_length=40)),
                (
                    "declared",
                    models.BooleanField(help_text="Whether the rule stood in the protocol when the study opened."),
                ),
                ("reason", models.TextField()),
                ("replaced", models.BooleanField(help_text="Whether its unit went to another rater.")),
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
                    "sanction",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="raters.sanction"
                    ),
                ),
                (
                    "judgment",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="studies.judgment",
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="studies.study"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Displacement",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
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
                    "judgment",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="studies.judgment"
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="studies.study"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.AddField(
            model_name="case",
            name="study",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="studies.study"
            ),
        ),
        migrations.CreateModel(
            name="Amendment",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("author", models.CharField(max_length=254)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("reason", models.TextField()),
                ("document", models.JSONField(verbose_name="protocol")),
                ("changes", models.JSONField(help_text="Each key, with its value before and after.")),
                ("protocol_hash", models.CharField(max_length=64)),
                ("judgments", models.PositiveIntegerField(help_text="Those that were in by then.")),
                ("sealed", models.BooleanField(help_text="Whether the results still were.")),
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
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="studies.study"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="System",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=200)),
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
                        related_name="+",
                        to="studies.study",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Output",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("content", models.JSONField()),
                (
                    "fields",
                    models.JSONField(
                        default=dict, help_text="Further columns, where they differ from the case's slices."
                    ),
                ),
                ("digest", models.CharField(max_length=64)),
                ("length", models.PositiveIntegerField(help_text="Characters that a rater sees.")),
                ("masked", models.JSONField(help_text="Without its maker's name, if it gives one.", null=True)),
                (
                    "case",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="outputs",
                        to="studies.case",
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
                    "system",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="studies.system"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Task",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                (
                    "purpose",
                    models.CharField(
                        choices=[
                            ("training", "Training"),
                            ("exam", "Exam"),
                            ("work", "Work"),
                            ("hidden_gold", "Hidden Gold"),
                            ("repeat", "Repeat"),
                            ("review", "Review"),
                        ],
                        max_length=20,
                    ),
                ),
                ("order", models.JSONField()),
                ("rubric_hash", models.CharField(help_text="The revision that its page last showed.", max_length=64)),
                (
                    "state",
                    models.CharField(
                        choices=[("open", "Open"), ("released", "Released"), ("answered", "Answered")],
                        default="open",
                        max_length=10,
                    ),
                ),
                ("served_at", models.DateTimeField()),
                ("leased_until", models.DateTimeField()),
                ("seconds", models.FloatField(help_text="The active time that its page has reported.", null=True)),
                (
                    "gold",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="studies.gold"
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
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="studies.participant"
                    ),
                ),
                (
                    "rater",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="raters.rater"
                    ),
                ),
                (
                    "slot",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="studies.slot"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="judgment",
            name="task",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.PROTECT, related_name="+", to="studies.task"
            ),
        ),
        migrations.CreateModel(
            name="Unit",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("outputs", models.JSONField(help_text="Output ids. A display order is a list of indexes into this.")),
                (
                    "passed_on",
                    models.PositiveSmallIntegerField(default=0, help_text="Abstentions that gave their slot back."),
                ),
                ("withdrawn", models.BooleanField(default=False, help_text="After a rater reported it.")),
                ("reviewed", models.BooleanField(default=False, help_text="Whether a reviewer has judged it.")),
                ("review_free_at", models.DateTimeField(help_text="Set while it waits for a reviewer.", null=True)),
                (
                    "case",
                    models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name="+", to="studies.case"),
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
                    "reviewer",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="studies.participant",
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="studies.study"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="task",
            name="unit",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="studies.unit"
            ),
        ),
        migrations.AddField(
            model_name="slot",
            name="unit",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="studies.unit"
            ),
        ),
        migrations.AddField(
            model_name="judgment",
            name="unit",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="studies.unit",
            ),
        ),
        migrations.CreateModel(
            name="Adjudication",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("author", models.CharField(max_length=254)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("systems", models.JSONField(help_text="Names, in the order shown.")),
                ("labels", models.JSONField(help_text="By criterion, as in a judgment.")),
                ("rubric_hash", models.CharField(max_length=64)),
                ("rule", models.CharField(help_text="The one that sent the unit to the queue.", max_length=20)),
                (
                    "cause",
                    models.CharField(
                        choices=[
                            ("unclear_rubric", "The rubric is unclear"),
                            ("several_right_answers", "There are several right answers"),
                            ("rater_error", "A rater made a mistake"),
                        ],
                        max_length=30,
                    ),
                ),
                ("evidence", models.TextField()),
                ("reason", models.TextField()),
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
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="studies.study"
                    ),
                ),
                (
                    "unit",
                    models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name="+", to="studies.unit"),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Rationale",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("criterion", models.CharField(max_length=40)),
                ("text", models.TextField(blank=True)),
                ("quote", models.TextField(blank=True)),
                (
                    "source",
                    models.CharField(
                        blank=True, help_text="Where the quote stands: prompt, first, context…", max_length=20
                    ),
                ),
                (
                    "judgment",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="rationales",
                        to="studies.judgment",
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
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("judgment", "criterion"), name="one_rationale_per_criterion")
                ],
            },
        ),
        migrations.CreateModel(
            name="Reading",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("criterion", models.CharField(max_length=40)),
                ("text", models.TextField()),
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
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="studies.participant",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("participant", "criterion"), name="one_reading_per_criterion")
                ],
            },
        ),
        migrations.CreateModel(
            name="RubricRevision",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("author", models.CharField(max_length=254)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("number", models.PositiveIntegerField()),
                ("rubric", models.JSONField()),
                ("rubric_hash", models.CharField(max_length=64)),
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
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="studies.study"
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("study", "number"), name="one_revision_per_number")],
            },
        ),
        migrations.CreateModel(
            name="Rating",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("criterion", models.CharField(max_length=40)),
                ("case", models.CharField(blank=True, max_length=200)),
                ("rater", models.CharField(blank=True, max_length=200)),
                ("group", models.CharField(blank=True, max_length=200)),
                (
                    "pseudonym",
                    models.CharField(blank=True, help_text="The rater, in results and bundles.", max_length=200),
                ),
                ("left", models.CharField(blank=True, max_length=200)),
                ("right", models.CharField(blank=True, max_length=200)),
                ("winner", models.CharField(blank=True, max_length=20)),
                ("system", models.CharField(blank=True, max_length=200)),
                ("item", models.CharField(blank=True, help_text="Of a checklist.", max_length=40)),
                ("label", models.CharField(blank=True, max_length=60)),
                ("slices", models.JSONField(default=dict, help_text="Its values of the fields that the design names.")),
                ("kind", models.CharField(max_length=10)),
                ("seconds", models.FloatField(null=True)),
                ("left_length", models.FloatField(null=True)),
                ("right_length", models.FloatField(null=True)),
                (
                    "ballot",
                    models.CharField(help_text="A digest of who was asked what, in which order.", max_length=32),
                ),
                ("repeat", models.PositiveIntegerField(help_text="Tells apart rows of one file that say the same.")),
                ("upload", models.PositiveIntegerField(help_text="The study's revision when the file came.")),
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
                        related_name="+",
                        to="studies.study",
                    ),
                ),
            ],
            options={
                "verbose_name": "imported rating",
                "indexes": [models.Index(fields=["study", "id"], name="ratings_by_study")],
                "constraints": [
                    models.UniqueConstraint(fields=("study", "ballot", "winner", "label", "repeat"), name="one_copy")
                ],
            },
        ),
        migrations.AddIndex(
            model_name="participant",
            index=models.Index(condition=models.Q(("unwatched", True)), fields=["id"], name="raters_to_watch"),
        ),
        migrations.AddConstraint(
            model_name="participant",
            constraint=models.UniqueConstraint(fields=("study", "rater"), name="one_participant_per_rater"),
        ),
        migrations.AddConstraint(
            model_name="gold",
            constraint=models.UniqueConstraint(fields=("study", "digest"), name="one_gold_per_unit"),
        ),
        migrations.AddConstraint(
            model_name="exclusion",
            constraint=models.UniqueConstraint(fields=("judgment", "sanction"), name="one_exclusion_per_sanction"),
        ),
        migrations.AddConstraint(
            model_name="case",
            constraint=models.UniqueConstraint(fields=("study", "key"), name="one_case_per_key"),
        ),
        migrations.AddConstraint(
            model_name="system",
            constraint=models.UniqueConstraint(fields=("study", "name"), name="one_system_per_name"),
        ),
        migrations.AddConstraint(
            model_name="output",
            constraint=models.UniqueConstraint(fields=("case", "system"), name="one_output_per_system"),
        ),
        migrations.AddIndex(
            model_name="unit",
            index=models.Index(
                condition=models.Q(("review_free_at__isnull", False)),
                fields=["study", "review_free_at"],
                name="to_review",
            ),
        ),
        migrations.AddIndex(
            model_name="task",
            index=models.Index(fields=["rater", "gold"], name="gold_shown"),
        ),
        migrations.AddConstraint(
            model_name="task",
            constraint=models.UniqueConstraint(
                condition=models.Q(("state", "open")), fields=("rater",), name="one_open_task"
            ),
        ),
        migrations.AddIndex(
            model_name="slot",
            index=models.Index(
                condition=models.Q(("filled", False)),
                fields=["study", "block", "position", "free_at", "id"],
                name="slots_owed",
            ),
        ),
        migrations.AddConstraint(
            model_name="slot",
            constraint=models.UniqueConstraint(fields=("unit", "holder"), name="one_slot_per_rater"),
        ),
        migrations.AddIndex(
            model_name="judgment",
            index=models.Index(fields=["study", "id"], name="judgments_by_study"),
        ),
        migrations.AddIndex(
            model_name="judgment",
            index=models.Index(fields=["unit", "rater"], name="units_judged"),
        ),
        migrations.AddIndex(
            model_name="judgment",
            index=models.Index(fields=["rater", "study", "id"], name="judgments_by_rater"),
        ),
    ]
