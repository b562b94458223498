"""Creating and editing a study, up to the moment that it opens."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import transaction

from raters.invitations import withdraw_invitations
from studies.models import Rating, Slot, Study, Unit
from studies.protocol import Protocol, patched, validate_protocol
from tenancy import audit
from tenancy.refusals import Conflict


@transaction.atomic
def create_study(organization_id: int, protocol: Protocol, *, actor: str) -> Study:
    study = Study.objects.create(organization_id=organization_id, title=protocol.title, document=protocol.document())
    audit.record(organization_id, "study.create", study.pk, actor=actor, title=study.title)
    return study


def locked(study: Study) -> Study:
    """A fresh copy. The lock still lets judgments that point at the study be stored."""
    return Study.objects.select_for_update(no_key=True).get(pk=study.pk)


@contextmanager
def changing(study: Study, action: str, *, actor: str, **details: Any) -> Iterator[Study]:
    """One whole, audited change to a study, after which its results are computed again."""
    with transaction.atomic():
        study = locked(study)
        study.revision += 1
        yield study
        study.save()
        audit.record(study.organization_id, action, study.pk, actor=actor, **details)


def discard_slots(draft: Study) -> None:
    """Those that an interrupted opening left behind."""
    for model in (Slot, Unit):
        while batch := list(model.objects.filter(study=draft).values_list("pk", flat=True)[:5000]):
            model.objects.filter(pk__in=batch).delete()


def require_draft(study: Study) -> None:
    if not study.is_draft:
        raise Conflict(f"The study is {study.state}, so its protocol and files are frozen. Create a new study.")


def edit_protocol(study: Study, patch: Any, *, replace: bool = False, actor: str) -> Study:
    with changing(study, "study.edit", actor=actor) as study:
        require_draft(study)
        set_protocol(study, validate_protocol(patch if replace else patched(study.document, patch)))
        if orphan := Rating.objects.filter(study=study).exclude(criterion__in=study.protocol.keys).first():
            raise Conflict(
                f"Imported votes use the criterion “{orphan.criterion}”. Keep it, or remove the votes first."
            )
    return study


def set_protocol(study: Study, protocol: Protocol) -> None:
    study.title, study.document, study.protocol = protocol.title, protocol.document(), protocol


@transaction.atomic
def delete_draft(study: Study, *, actor: str) -> None:
    study = locked(study)
    if not study.is_draft:
        raise Conflict("Only a draft can be deleted. A study that was opened is evidence.")
    audit.record(study.organization_id, "study.delete", study.pk, actor=actor, title=study.title)
    withdraw_invitations(study.pk)
    discard_slots(study)
    study.delete()
