import uuid

from rest_framework.generics import get_object_or_404

from studies.models import Study


def study_or_404(study_id: uuid.UUID | str) -> Study:
    """Callers are within their member's organization, so another's study is simply not found."""
    return get_object_or_404(Study, pk=study_id)
