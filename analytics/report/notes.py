"""The lead's own note on a study's results."""

from django.db import transaction
from django.utils import timezone

from analytics.models import Note
from studies.enrollment.names import scrub_for_record
from studies.models import Study
from studies.work import sealing
from tenancy.records import audit

LONGEST = 2000


def note_of(study: Study, member: str) -> Note | None:
    """A note speaks of the findings, so a seal refuses it."""
    sealing.require_unsealed(study, member)
    return Note.objects.filter(study=study).first()


@transaction.atomic
def write_note(study: Study, text: str, *, actor: str) -> Note | None:
    """Replaces the note, with raters' names masked. An empty text removes it."""
    sealing.require_unsealed(study, actor)
    text = text.strip() and scrub_for_record(study, text, "text", LONGEST)
    audit.record(study.organization_id, "report.note", study.pk, actor=actor)
    if not text:
        Note.objects.filter(study=study).delete()
        return None
    values = {"organization_id": study.organization_id, "text": text, "author": actor, "written_at": timezone.now()}
    return Note.objects.update_or_create(study=study, defaults=values)[0]
