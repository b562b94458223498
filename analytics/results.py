"""Keeping each study's stored results up with its evidence, and serving them."""

from datetime import timedelta
from typing import Any

from django.db.models import F, OuterRef, Q, QuerySet, Subquery, Sum
from django.db.models.functions import Coalesce
from django.utils import timezone

from analytics.document.build import VERSION
from analytics.models import Results
from analytics.monitoring.inbox import update_flags
from analytics.study.answers import IMPORTED, LIVE
from analytics.study.document import sources_in, study_documents
from analytics.study.sealed import sealed_view
from studies.dossier import dossier_of
from studies.models import Participant, Study
from studies.sealing import seal_on
from tenancy.refusals import Refusal

LEASE = timedelta(seconds=60)
# After computing, a study rests this many times as long as it took, so that a busy one cannot hog the workers.
REST_FACTOR = 3


def _with_answers() -> QuerySet[Study]:
    answers = Participant.objects.filter(study=OuterRef("pk")).values("study").annotate(count=Sum("answered"))
    return Study.objects.annotate(answers=Coalesce(Subquery(answers.values("count")), 0))


def behind() -> QuerySet[Study]:
    """The studies whose stored results, if any, lack something."""
    level = Q(results__revision=F("revision"), results__judgments=F("answers"), results__version=VERSION)
    return _with_answers().filter(Q(results__isnull=True) | ~level)


def unattended() -> QuerySet[Study]:
    return behind().filter(Q(results__isnull=True) | Q(results__lease_until__lte=timezone.now()))


def bring_up_to_date(study_id: str) -> None:
    """Safe to run twice. If it dies, the lease runs out and a sweep starts it again."""
    # The counts are read before the rows, so results can hold more than they claim but never less.
    study = behind().filter(pk=study_id).first()
    if study is None:
        return
    Results.objects.get_or_create(organization_id=study.organization_id, study=study)
    stored, started = Results.objects.filter(study=study), timezone.now()
    if not stored.filter(lease_until__lte=started).update(lease_until=started + LEASE):
        return
    documents, answers = study_documents(dossier_of(study)), study.answers  # type: ignore[attr-defined]
    update_flags(study, documents[LIVE])
    finished = timezone.now()
    stored.filter(Q(computed_at__isnull=True) | Q(computed_at__lte=started)).update(
        documents=documents,
        revision=study.revision,
        judgments=answers,
        version=VERSION,
        computed_at=started,
        lease_until=finished + (finished - started) * REST_FACTOR,
    )


def is_current(study: Study) -> bool:
    return not behind().filter(pk=study.pk).exists()


def served_results(study: Study, member: str, source: str | None = None) -> dict[str, Any]:
    """By default the live judgments or, while there are none, the imported ratings."""
    if source not in (None, LIVE, IMPORTED):
        raise Refusal(f"The source is {LIVE} or {IMPORTED}.")
    # Asked first: a worker that finishes in between then makes the answer too cautious, and never too bold.
    current = is_current(study)
    stored = Results.objects.filter(study=study, version=VERSION).first()
    documents = stored.documents if stored else {}
    sources, seal = sources_in(documents), seal_on(study, member)
    source = source or next(iter(sources), LIVE)
    document = documents.get(source, {"criteria": {}, "raters": [], "caveats": []})
    document = sealed_view(document) if seal else document
    # PostgreSQL does not keep the order of keys.
    criteria = {key: document["criteria"][key] for key in study.protocol.keys if key in document["criteria"]}
    return {
        "current": current,
        "computed_at": stored.computed_at if stored else None,
        "sealed": bool(seal),
        "seal": seal,
        "source": source,
        "sources": sources,
        "protocol_hash": study.protocol_hash or None,
        **document,
        "criteria": criteria,
    }
