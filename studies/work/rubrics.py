"""A study's rubric revisions: what raters were asked, and how that changed."""

from dataclasses import dataclass
from datetime import datetime

from studies.models import Study
from studies.protocol.schema import wording_of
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
    """Returns, for each criterion, the revisions that worded it as it is now. Only their labels may be pooled."""
    now, rows = study.protocol.rubric(), list(study.rubric_revisions.all())
    return {
        key: {row.rubric_hash for row in rows if wording_of(row.rubric, key) == wording_of(now, key)}
        for key in study.protocol.keys
    }
