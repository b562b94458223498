"""Reading a study's stored results, and telling whether they include all of its evidence."""

from collections.abc import Iterator
from datetime import datetime
from functools import cache

from django.db.migrations.recorder import MigrationRecorder
from django.db.models import F, OuterRef, Q, QuerySet, Subquery, Sum, TextField
from django.db.models.functions import Cast, Coalesce
from django.utils.translation import gettext as _
from pydantic_core import from_json

from analytics.models import Results
from analytics.results.from_ratings import VERSION
from analytics.results.study.answers import IMPORTED, LIVE
from analytics.results.types.served import (
    PendingResults,
    ServedImportedResults,
    ServedLiveResults,
    ServedResults,
    ServedSealedResults,
)
from juryroom.core.errors import Refusal
from studies.models import Participant, Study
from studies.work.sealing import seal_on

# Each has an entry for every two systems, every two raters or every unit.
LONG_LISTS = {"differences", "pairs", "cohen_kappa", "weighted_kappa_linear", "weighted_kappa_quadratic", "units"}


def studies_with_answer_counts() -> QuerySet[Study]:
    answers = Participant.objects.filter(study=OuterRef("pk")).values("study").annotate(count=Sum("answered"))
    return Study.objects.annotate(answers=Coalesce(Subquery(answers.values("count")), 0))


def outdated_studies() -> QuerySet[Study]:
    """Returns the studies whose stored results, if any, lack something."""
    level = Q(results__revision=F("revision"), results__judgments=F("answers"), results__version=VERSION)
    return studies_with_answer_counts().filter(Q(results__isnull=True) | ~level)


def behind_since() -> Iterator[tuple[Study, datetime]]:
    """Yields each study whose results lack something, and when the oldest such thing came."""
    stored = {"computed": F("results__revision"), "computed_by": F("results__version")}
    upgraded_at = cache(lambda: MigrationRecorder.Migration.objects.latest("applied").applied)
    for study in outdated_studies().annotate(included=Coalesce("results__judgments", 0), **stored):
        newest_first = study.judgments.order_by("-pk").values_list("submitted_at", flat=True)
        missing = study.answers - study.included  # type: ignore[attr-defined]
        moments = list(newest_first[missing - 1 : missing]) if missing > 0 else []
        if study.computed != study.revision:  # type: ignore[attr-defined]
            moments.append(study.changed_at)
        if not moments and study.computed_by != VERSION:  # type: ignore[attr-defined]
            # They lack no evidence. An upgrade or a restore outdated them, however old the study is.
            moments.append(max(study.changed_at, upgraded_at()))
        yield study, min(moments, default=study.changed_at)


def is_current(study: Study) -> bool:
    return not outdated_studies().filter(pk=study.pk).exists()


def served_results(study: Study, member: str, source: str | None = None, *, brief: bool = False) -> ServedResults:
    """Returns what this member may see: by default of the live judgments or, while there are none, of the imported.

    `brief` is for what is polled. It empties the lists that make big results slow to read.
    """
    if source not in (None, LIVE, IMPORTED):
        raise Refusal(_("The source is {live} or {imported}.").format(live=LIVE, imported=IMPORTED))
    # Asked first: a worker that finishes in between then makes the answer too cautious, and never too bold.
    current = is_current(study)
    stored = Results.objects.filter(study=study, version=VERSION)
    # The column is fetched as text, which pydantic parses in half the time that Django's field would take.
    text, computed_at = stored.values_list(Cast("documents", TextField()), "computed_at").first() or ("{}", None)
    documents = from_json(text)
    sources, seal = documents.get("sources", []), seal_on(study, member)
    source = source or next(iter(sources), LIVE)
    document = documents.get(source, {"criteria": {}, "raters": [], "caveats": []})
    if brief:
        for criterion in document["criteria"].values():
            # Written answers have neither of these parts.
            for part in (criterion, criterion.get("agreement", {}), criterion.get("derived_labels", {})):
                part.update({name: [] for name in LONG_LISTS & part.keys()})
    served = document | {
        # PostgreSQL does not keep the order of keys.
        "criteria": {key: document["criteria"][key] for key in study.protocol.keys if key in document["criteria"]},
        "current": current,
        "computed_at": computed_at,
        "sealed": bool(seal),
        "seal": seal,
        "source": source,
        "sources": sources,
        "protocol_hash": study.protocol_hash or None,
    }
    if seal:
        return ServedSealedResults.model_validate({"study": {}} | served)
    if source not in documents:
        return PendingResults.model_validate(served)
    return (ServedLiveResults if source == LIVE else ServedImportedResults).model_validate(served)
