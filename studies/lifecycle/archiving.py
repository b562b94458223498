"""Putting studies out of sight. An archived study keeps its pages, results, links and pay."""

from collections.abc import Iterable

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from juryroom.core.errors import Conflict
from studies.models import Study
from studies.work.locking import lock_study
from tenancy.records import audit


@transaction.atomic
def set_archived(study: Study, archived: bool, *, actor: str) -> Study:
    """Archives a study or brings it back. No evidence changes, so its results are not computed again."""
    study = lock_study(study)
    if archived and study.is_open:
        raise Conflict(_("“{title}” is open to raters. Pause or close it before you archive it.").format(title=study))
    if archived != bool(study.archived_at):
        study.archived_at = timezone.now() if archived else None
        study.save(update_fields=["archived_at"])
        audit.record(study.organization_id, "study.archive" if archived else "study.unarchive", study.pk, actor=actor)
    return study


@transaction.atomic
def set_all_archived(studies: Iterable[Study], archived: bool, *, actor: str) -> list[Study]:
    """Changes all of them or none. They are locked in the order of their ids, so two such calls cannot deadlock."""
    return [set_archived(study, archived, actor=actor) for study in sorted(set(studies), key=lambda study: study.pk)]
