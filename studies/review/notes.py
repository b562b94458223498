"""The team's tags and comments on cases. They are no evidence: no result, report or rater's page reads them."""

from collections import defaultdict
from collections.abc import Collection
from typing import TypeVar

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from juryroom.core.chunks import batched
from juryroom.core.errors import Conflict, Problem, Refusal
from juryroom.core.natural_order import natural_key
from studies.enrollment.names import name_scrubber, scrub_for_record
from studies.models import CaseComment, CaseTag, Study
from studies.work import sealing
from studies.work.locking import lock_study
from tenancy.records import audit

LONGEST_TAG, MOST_TAGS, KEYS_AT_ONCE = 40, 200, 500
Note = TypeVar("Note", CaseTag, CaseComment)


def tag_names(study: Study) -> list[str]:
    """Lists the tags in use. A seal hides those that name a system."""
    names = _readable(study, study.case_tags.all()).values_list("name", flat=True).distinct()
    hide_names = sealing.system_name_hider(study)
    return sorted((name for name in names if hide_names(name) == name), key=natural_key)


def tags_of(study: Study) -> QuerySet[CaseTag]:
    tags = _readable(study, study.case_tags.all())
    return tags.filter(name__in=tag_names(study)) if study.sealed else tags


def tags_by_case(study: Study, cases: Collection[str]) -> dict[str, list[str]]:
    by_case = defaultdict(list)
    for case, name in tags_of(study).filter(case__in=cases).values_list("case", "name"):
        by_case[case].append(name)
    return {case: sorted(names, key=natural_key) for case, names in by_case.items()}


def comments_of(study: Study) -> QuerySet[CaseComment]:
    """Returns the comments that may be read now. Pass them through `without_names` to show them."""
    return _readable(study, study.case_comments.order_by("pk"))


def without_names(study: Study, comments: list[CaseComment]) -> list[CaseComment]:
    """Masks the raters' names that were given since and, under a seal, the systems' names."""
    scrub, hide_names = name_scrubber(study), sealing.system_name_hider(study)
    for comment in comments:
        comment.text = hide_names(scrub(comment.text))
    return comments


def _readable(study: Study, notes: QuerySet[Note]) -> QuerySet[Note]:
    """A draft can be sealed after someone has read it with its systems' names, and noted what they saw."""
    return notes.filter(written_blind=True) if study.sealed else notes


@transaction.atomic
def add_tag(study: Study, cases: Collection[str], name: str, *, actor: str) -> int:
    """Tags the cases, and returns how many of them did not have the tag."""
    study, name = lock_study(study), _tidy_tag(study, name)
    _require_cases(study, cases, actor)
    if sealing.without_system_names(study, name) != name:
        raise Refusal(Problem(_("While the study is sealed, a tag cannot name a system."), field="tag"))
    if name not in (in_use := tag_names(study)) and len(in_use) >= MOST_TAGS:
        raise Refusal(Problem(_("A study can have at most {most} different tags.").format(most=MOST_TAGS), field="tag"))
    new = set(cases) - set(tags_of(study).filter(name=name).values_list("case", flat=True))
    fields = {"organization_id": study.organization_id, "study": study, "author": actor, "written_blind": study.sealed}
    for keys in batched(sorted(new), KEYS_AT_ONCE):
        study.case_tags.filter(name=name, case__in=keys).delete()  # One that the seal hides.
        CaseTag.objects.bulk_create(CaseTag(**fields, case=key, name=name) for key in keys)
    audit.record(study.organization_id, "case.tag", study.pk, actor=actor, cases=len(new))
    return len(new)


@transaction.atomic
def remove_tag(study: Study, cases: Collection[str], name: str, *, actor: str) -> int:
    """Takes the tag off the cases, and returns how many of them had it."""
    _require_cases(study, cases, actor)
    tags = tags_of(study).filter(name=_tidy_tag(study, name))
    removed = sum(tags.filter(case__in=keys).delete()[0] for keys in batched(cases, KEYS_AT_ONCE))
    audit.record(study.organization_id, "case.untag", study.pk, actor=actor, cases=removed)
    return removed


@transaction.atomic
def add_comment(study: Study, case: str, text: str, *, actor: str) -> CaseComment:
    _require_cases(study, [case], actor)
    comment = CaseComment.objects.create(
        organization_id=study.organization_id,
        study=study,
        case=case,
        author=actor,
        written_blind=study.sealed,
        text=scrub_for_record(study, text, "text"),
    )
    audit.record(study.organization_id, "case.comment", study.pk, actor=actor, case=case)
    return comment


@transaction.atomic
def remove_comment(study: Study, comment: CaseComment, *, actor: str) -> None:
    if comment.author != actor:
        raise Conflict(_("Only its author can remove a comment."))
    comment.delete()
    audit.record(study.organization_id, "case.uncomment", study.pk, actor=actor, case=comment.case)


def forget_removed_cases(study: Study) -> None:
    """Deletes the notes on cases that are gone, as a later upload may give their keys to other cases."""
    for notes in (study.case_tags, study.case_comments):
        notes.exclude(case__in=study.cases.values("key")).exclude(case__in=study.ratings.values("case")).delete()


def _tidy_tag(study: Study, name: str) -> str:
    """Spells a tag as it is already in use, so that “Unclear” and “unclear” are one."""
    name = " ".join(name.split())
    known = {known.casefold(): known for known in tag_names(study)}
    return known.get(name.casefold()) or name_scrubber(study)(name)[:LONGEST_TAG]


def _require_cases(study: Study, cases: Collection[str], actor: str) -> None:
    # To learn which cases there are would tell a rater which of their tasks are hidden gold.
    sealing.require_done_rating(study, actor)
    if not cases:
        raise Refusal(Problem(_("Choose at least one case."), field="cases"))
    for keys in batched(cases, KEYS_AT_ONCE):
        unknown = set(keys) - set(study.cases.filter(key__in=keys).values_list("key", flat=True))
        if unknown and not study.sealed:
            unknown -= set(study.ratings.filter(case__in=unknown).values_list("case", flat=True).distinct())
        if unknown:
            raise Refusal(_("This study has no case “{case}”.").format(case=min(unknown)))
