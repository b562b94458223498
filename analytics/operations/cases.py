"""Tags and comments on cases."""

from collections.abc import Mapping
from typing import Any

from django.http import QueryDict
from django.utils.translation import gettext as _
from rest_framework import serializers
from rest_framework.generics import get_object_or_404
from typing_extensions import TypedDict

from analytics.browsing.query import listing_for
from juryroom.core.counts import counted
from juryroom.core.errors import Refusal
from studies.models import CaseComment, CaseTag, Study
from studies.operations.base import study_actions
from studies.review import notes
from studies.work import sealing
from tenancy.models import Member
from tenancy.operations.actions import Button
from tenancy.operations.answers import Created, Done, Page
from tenancy.operations.inputs import Input, Query

actions = study_actions()


class CaseQuery(Query):
    case = serializers.CharField(default="", help_text="A case's key. By default, all cases.")


class CaseTagInput(Input):
    tag = serializers.CharField(max_length=notes.LONGEST_TAG)
    cases = serializers.ListField(child=serializers.CharField(), default=list, help_text="Their keys.")
    matching = serializers.CharField(
        default=None,
        allow_blank=True,
        help_text="In place of `cases`, a query of the Cases list, such as `source=live&units=disputed`.",
    )

    @classmethod
    def from_form(cls, typed: QueryDict) -> Mapping[str, Any]:
        if not typed.get("tag", "").strip():
            raise Refusal(_("Type the tag’s name."))
        if "all_matching" in typed:
            return {"tag": typed["tag"], "matching": typed.get("list", "")}
        return {"tag": typed["tag"], "cases": typed.getlist("cases")}


class CommentInput(Input):
    case = serializers.CharField(help_text="Its key.")
    text = serializers.CharField()


class CaseTagSerializer(serializers.ModelSerializer):
    tag = serializers.CharField(source="name")

    class Meta:
        model = CaseTag
        fields = ["case", "tag", "author", "created_at"]


class CaseCommentSerializer(serializers.ModelSerializer):
    class Meta:
        model = CaseComment
        fields = ["id", "case", "text", "author", "created_at"]


class CasesChanged(TypedDict):
    changed: int


@actions.get("tags/", "case-tags", CaseQuery)
def list_tags(member: Member, study: Study, case: str) -> Page[CaseTagSerializer]:
    """A row for each tag on each case."""
    sealing.require_done_rating(study, str(member))
    tags = notes.tags_of(study)
    return Page(tags.filter(case=case) if case else tags)


@actions.add("tags/add/", CaseTagInput)
def tag_cases(member: Member, study: Study, tag: str, **chosen: Any) -> Done[CasesChanged]:
    """Answers with the number of cases that did not have the tag yet."""
    count = notes.add_tag(study, _chosen_cases(study, **chosen), tag, actor=str(member))
    message = _("The tag is added to {cases}.") if count else _("No case needed the tag, so nothing changed.")
    return Done(message.format(cases=counted(count, "case")), {"changed": count})


@actions.add("tags/remove/", CaseTagInput)
def untag_cases(member: Member, study: Study, tag: str, **chosen: Any) -> Done[CasesChanged]:
    """Answers with the number of cases that had the tag."""
    count = notes.remove_tag(study, _chosen_cases(study, **chosen), tag, actor=str(member))
    message = _("The tag is removed from {cases}.") if count else _("No case had the tag, so nothing changed.")
    return Done(message.format(cases=counted(count, "case")), {"changed": count})


def _chosen_cases(study: Study, cases: list[str], matching: str | None) -> list[str]:
    if matching is None:
        return cases
    if cases:
        raise Refusal("Give either `cases` or `matching`.")
    return listing_for(study, QueryDict(matching)).case_keys()


@actions.get("comments/", "case-comments", CaseQuery)
def list_comments(member: Member, study: Study, case: str) -> Page[CaseCommentSerializer]:
    sealing.require_done_rating(study, str(member))
    comments = notes.comments_of(study)
    return Page(comments.filter(case=case) if case else comments, prepare=lambda rows: notes.without_names(study, rows))


@actions.post("comments/", "case-comments", CommentInput, button=Button("add-comment"))
def add_comment(member: Member, study: Study, case: str, text: str) -> Created[CaseCommentSerializer]:
    """Raters' names in the text are masked."""
    comment = notes.add_comment(study, case, text, actor=str(member))
    return Created(CaseCommentSerializer(notes.without_names(study, [comment])[0]))


@actions.add("comments/<int:comment_id>/remove/")
def remove_comment(member: Member, study: Study, comment_id: int) -> Done:
    """Only its author can."""
    notes.remove_comment(study, get_object_or_404(notes.comments_of(study), pk=comment_id), actor=str(member))
    return Done(_("The comment is removed."))
