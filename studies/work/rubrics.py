"""A study's rubric revisions: what raters were asked, and how that changed."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import QuerySet

from studies.models import Change, Study
from studies.protocol.wordings import RubricVersion, worded_alike
from studies.protocol.yaml_text import as_yaml, diff


@dataclass(frozen=True)
class Revision:
    number: int
    rubric_revision: str
    author: str
    created_at: datetime
    diff: list[str]  # Against the one before.


def record_revision(study: Study, *, actor: str) -> None:
    """Does nothing if the rubric is as it was. The caller holds the study's lock."""
    last, rubric_hash = study.rubric_revisions.order_by("number").last(), study.protocol.rubric_hash()
    if last is None or last.rubric_hash != rubric_hash:
        study.rubric_revisions.create(
            organization_id=study.organization_id,
            number=last.number + 1 if last else 1,
            rubric=study.protocol.rubric(),
            rubric_hash=rubric_hash,
            author=actor,
        )


def revisions_of(study: Study) -> list[Revision]:
    revisions, before = [], None
    for row in study.rubric_revisions.order_by("number"):
        # PostgreSQL does not keep the order of keys, so the schema restores it.
        text = as_yaml(study.protocol.model_validate({"title": "-", **row.rubric}).rubric())
        revisions.append(Revision(row.number, row.rubric_hash, row.author, row.created_at, diff(before or text, text)))
        before = text
    return revisions


def as_asked_now(study: Study) -> dict[str, set[str]]:
    """Returns, for each criterion, the revisions that ask what it asks now. Only their labels may be pooled."""
    rows = list(study.rubric_revisions.order_by("number"))
    corrections = _corrections(study.changes.all()) if len(rows) > 1 else set()
    versions = [
        RubricVersion(row.rubric_hash, row.rubric, (before.rubric_hash, row.rubric_hash) in corrections)
        for before, row in zip([*rows[:1], *rows], rows, strict=False)
    ]
    versions.append(RubricVersion(study.protocol.rubric_hash(), study.protocol.rubric(), is_correction=False))
    return {key: worded_alike(versions, key)[-1] for key in study.protocol.keys}


def corrections_in_any_study() -> set[tuple[str, str]]:
    return _corrections(Change.objects.all())


def same_but_for_corrections(rubric_hash: str, corrections: set[tuple[str, str]]) -> set[str]:
    """Returns this hash, and those that the corrections tie to it."""
    alike = {rubric_hash}
    while further := {one for pair in corrections if alike.intersection(pair) for one in pair} - alike:
        alike |= further
    return alike


def _corrections(changes: QuerySet[Change]) -> set[tuple[str, str]]:
    """Returns the rubric's hash before and after each correction."""
    details = changes.filter(kind=Change.Kind.AMENDMENT).values_list("details", flat=True)
    return {(row["correction"]["before"], row["correction"]["after"]) for row in details if "correction" in row}
