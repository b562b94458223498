"""Creating and editing a study, up to the moment that it opens."""

from contextlib import suppress
from typing import Any

from django.db import IntegrityError, transaction

from juryroom.core.errors import Conflict
from juryroom.core.fingerprint import fingerprint
from juryroom.core.messages import Message
from studies.lifecycle.blinding.refresh import refresh_study, request_refresh
from studies.models import Slot, Study, Unit
from studies.protocol.checks import patched, validate_protocol
from studies.protocol.schema import Design, Protocol
from studies.work.locking import change_study, lock_study
from studies.work.rubrics import record_revision
from tenancy.records import audit


@transaction.atomic
def create_study(organization_id: int, protocol: Protocol, *, actor: str, **fields: Any) -> Study:
    study = Study(organization_id=organization_id, **fields)
    set_protocol(study, protocol)
    study.save()
    record_revision(study, actor=actor)
    audit.record(organization_id, "study.create", study.pk, actor=actor, title=study.title)
    return study


def create_once(organization_id: int, protocol: Protocol, key: str, *, actor: str, **fields: Any) -> tuple[Study, bool]:
    """Creates a study, or returns the one that this idempotency key created. Also says whether the study is new."""
    marks = {"creation_key": fingerprint(key), "created_as": _creation_digest(protocol)}
    with suppress(IntegrityError):
        return create_study(organization_id, protocol, actor=actor, **marks, **fields), True
    study = Study.objects.get(creation_key=marks["creation_key"])
    if study.created_as != marks["created_as"]:
        raise Conflict(Message("That Idempotency-Key has created a study with another protocol. Use a new one."))
    if (study.protocol.analysis.candidate, study.protocol.analysis.baseline) != (
        protocol.analysis.candidate,
        protocol.analysis.baseline,
    ):
        raise Conflict(
            Message("The study that this created has since been given another candidate or baseline. Use a new key.")
        )
    return study, False


def _creation_digest(protocol: Protocol) -> str:
    """Hashes the protocol. Newer keys are left out at their defaults, as stored digests were made without them."""
    document = protocol.document()
    for key in ("mask_terms", "reasoning", "ongoing"):
        if document["design"][key] == Design.model_fields[key].default:
            del document["design"][key]
    if not protocol.public_title:
        del document["public_title"]
    return fingerprint(document)


def discard_slots(draft: Study) -> None:
    """Deletes the slots and units that an interrupted opening left behind."""
    for model in (Slot, Unit):
        while batch := list(model.objects.filter(study=draft).values_list("pk", flat=True)[:5000]):
            model.objects.filter(pk__in=batch).delete()


def require_draft(study: Study) -> None:
    if not study.is_draft:
        raise Conflict(
            Message(
                "The study is {state}, so its protocol and files are frozen. Amend it, make an addition, or clone it.",
                state=Message(study.state),
            )
        )


def edit_protocol(study: Study, patch: Any, *, replace: bool = False, actor: str) -> Study:
    with change_study(study, "study.edit", actor=actor) as study:
        require_draft(study)
        before, blinding_rules = study.protocol.by_key, study.protocol.design.blinding_rules
        set_protocol(study, validate_protocol(patch if replace else patched(study.document, patch)))
        record_revision(study, actor=actor)
        for key in study.ratings.values_list("criterion", flat=True).distinct():
            if key not in study.protocol.keys or study.protocol.by_key[key].answers() != before[key].answers():
                raise Conflict(
                    Message(
                        "Imported ratings use the criterion “{key}”. "
                        "Keep it and its answers, or remove the ratings first.",
                        key=key,
                    )
                )
        if study.protocol.design.blinding_rules != blinding_rules:
            request_refresh(study, actor=actor)
    return study


@transaction.atomic
def blind_if_stale(study: Study, *, actor: str) -> Study:
    """Blinds a draft again if it needs it, and returns a fresh copy. A study that has opened is left as it is."""
    study = lock_study(study)
    if study.is_draft and study.blinding_is_stale:
        with change_study(study, "study.blind", actor=actor) as study:
            refresh_study(study)
    return study


def set_protocol(study: Study, protocol: Protocol) -> None:
    study.title, study.document = protocol.title, protocol.document()
    study.protocol = study.with_stored_exponent(protocol)
    if study.is_draft:
        study.sealed = protocol.analysis.sealed
