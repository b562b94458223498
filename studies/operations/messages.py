"""Answering raters' questions, clarifying a rubric, and announcements."""

import uuid

from django.utils.translation import gettext as _
from rest_framework import serializers
from rest_framework.generics import get_object_or_404

from juryroom.core.errors import Refusal
from raters.pool.teams import find_teams
from studies.models import Announcement, Clarification, Question, Study
from studies.operations.base import StudyField, StudyQuery
from studies.work.access import study_or_404
from studies.workforce import messages
from tenancy.models import Member, Role
from tenancy.operations.actions import Actions, Button
from tenancy.operations.answers import Created, Done, Page
from tenancy.operations.inputs import Input

actions = Actions(study_id=study_or_404)


class TextInput(Input):
    text = serializers.CharField(allow_blank=True)


class AnswerInput(TextInput):
    for_all = serializers.BooleanField(default=False, help_text="Also send it to every rater, as a clarification.")


class AnnouncementInput(TextInput):
    study = StudyField(default=None, allow_null=True)
    team = serializers.CharField(default="", allow_blank=True, help_text="Its name. Give this or `study`.")


class QuestionQuery(StudyQuery):
    state = serializers.ChoiceField(["open", "answered"], default="open")


class QuestionSerializer(serializers.ModelSerializer):
    study = serializers.UUIDField(source="participant.study_id")
    rater = serializers.CharField(source="participant.rater")
    clarification = serializers.IntegerField(source="clarification_id", allow_null=True)

    class Meta:
        model = Question
        exclude = ["organization", "participant", "task"]


class ClarificationSerializer(serializers.ModelSerializer):
    class Meta:
        model = Clarification
        exclude = ["organization", "study"]


class AnnouncementSerializer(serializers.ModelSerializer):
    study = serializers.UUIDField(source="study_id", allow_null=True)
    team = serializers.CharField(allow_null=True)

    class Meta:
        model = Announcement
        exclude = ["organization"]


@actions.get("questions/", "questions", QuestionQuery, Role.MANAGER)
def list_questions(member: Member, study: Study | None, state: str) -> Page[QuestionSerializer]:
    questions = Question.objects.filter(answered_at__isnull=state == "open").select_related("participant__rater")
    return Page(questions.filter(participant__study=study) if study else questions, "created_at")


@actions.add("questions/<uuid:question_id>/answer/", AnswerInput)
def answer_question(member: Member, question_id: uuid.UUID, text: str, for_all: bool) -> Done:
    """The rater reads it at home, with any system's name masked. Nobody else sees their question."""
    messages.answer(get_object_or_404(Question, pk=question_id), text, for_all=for_all, actor=str(member))
    return Done(
        _("Your answer is sent, and all of the study’s raters get it as a clarification.")
        if for_all
        else _("Your answer is sent.")
    )


@actions.get("studies/<uuid:study_id>/clarifications/", "clarifications")
def list_clarifications(member: Member, study: Study) -> Page[ClarificationSerializer]:
    return Page(study.clarifications.all())


@actions.post("studies/<uuid:study_id>/clarifications/", "clarifications", TextInput, button=Button("clarify"))
def clarify(member: Member, study: Study, text: str) -> Created[ClarificationSerializer]:
    """Adds to the instructions of every rater. It is dated, stands in the report, and cannot be withdrawn."""
    sent = messages.clarify(study, text, actor=str(member))
    return Created(ClarificationSerializer(sent), _("The clarification is now part of the instructions."))


@actions.get("announcements/", "announcements", role=Role.MANAGER)
def list_announcements(member: Member) -> Page[AnnouncementSerializer]:
    return Page(Announcement.objects.select_related("team"))


@actions.post("announcements/", "announcements", AnnouncementInput, button=Button("announce"))
def announce(member: Member, text: str, study: Study | None, team: str) -> Created[AnnouncementSerializer]:
    """Puts a message on the home of a study's raters, or of a team's members."""
    if bool(study) == bool(team):
        raise Refusal(_("Name either a study or a team."))
    sent = messages.announce(study or find_teams([team], "team")[0], text, actor=str(member))
    return Created(AnnouncementSerializer(sent), _("The announcement is on their home pages."))


@actions.add("announcements/<int:announcement_id>/withdraw/")
def withdraw_announcement(member: Member, announcement_id: int) -> Done:
    messages.withdraw_announcement(get_object_or_404(Announcement, pk=announcement_id), actor=str(member))
    return Done(_("The announcement is withdrawn."))
