"""Locking a study, and changing it under that lock."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction

from studies.models import Study
from tenancy.records import audit


def lock_study(study: Study) -> Study:
    """Returns a fresh, locked copy. The lock still lets judgments that point at the study be stored."""
    return Study.objects.select_for_update(no_key=True).get(pk=study.pk)


@contextmanager
def change_study(study: Study, action: str, *, actor: str, **details: object) -> Iterator[Study]:
    """Makes one whole, audited change to a study, after which its results are computed again."""
    with transaction.atomic():
        study = lock_study(study)
        study.revision += 1
        yield study
        study.save()
        audit.record(study.organization_id, action, study.pk, actor=actor, **details)
