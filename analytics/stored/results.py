"""Keeping each study's stored results up with its evidence, and serving them."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import cache

from django.db import transaction
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import F, OuterRef, Q, QuerySet, Subquery, Sum
from django.db.models.functions import Coalesce
from django.utils import timezone
from django.utils.translation import gettext as _

from analytics.judges.spot_checks import drift_flags, record_verdicts
from analytics.models import Results
from analytics.monitoring.flags import flags_in
from analytics.monitoring.inbox import update_flags
from analytics.results.from_ratings import VERSION
from analytics.results.study.answers import IMPORTED, LIVE
from analytics.results.study.document import sources_of, study_documents
from analytics.results.types.document import LiveResults
from analytics.results.types.served import (
    PendingResults,
    ServedImportedResults,
    ServedLiveResults,
    ServedResults,
    ServedSealedResults,
)
from analytics.stored.looks import take_due_looks
from juryroom.core.errors import Refusal
from studies.exchange.dossier import dossier_of
from studies.models import Participant, Rating, Study
from studies.work.sealing import seal_on
from tenancy import links
from tenancy.background import leases, webhooks

LEASE = timedelta(seconds=12)
# After computing, a study rests this many times as long as it took, so that a busy one cannot hog the workers.
REST_FACTOR = 3
# Reading a large one also takes the database's time from its raters.
LONG_REST_FACTOR = 9
MANY = 100_000
# Each has an entry for every two systems, every two raters or every unit.
LONG_LISTS = {"differences", "pairs", "cohen_kappa", "weighted_kappa_linear", "weighted_kappa_quadratic", "units"}


def _with_answers() -> QuerySet[Study]:
    answers = Participant.objects.filter(study=OuterRef("pk")).values("study").annotate(count=Sum("answered"))
    return Study.objects.annotate(answers=Coalesce(Subquery(answers.values("count")), 0))


def behind() -> QuerySet[Study]:
    """Returns the studies whose stored results, if any, lack something."""
    level = Q(results__revision=F("revision"), results__judgments=F("answers"), results__version=VERSION)
    return _with_answers().filter(Q(results__isnull=True) | ~level)


def unattended() -> QuerySet[Study]:
    return behind().filter(Q(results__isnull=True) | Q(results__lease_until__lte=timezone.now()))


def is_long_work(study_id: str) -> bool:
    answers = unattended().filter(pk=study_id).values_list("answers", flat=True).first()  # type: ignore[misc]
    return answers is not None and answers + Rating.objects.filter(study__pk=study_id)[:MANY].count() >= MANY


def bring_up_to_date(study_id: str) -> None:
    """Computes and stores the results. It is safe to run twice, and if it dies a sweep starts it again."""
    # The answers are counted before the looks and the rows, so results can hold more than they claim but never less.
    study = behind().filter(pk=study_id).first()
    if study is None:
        return
    answers = study.answers  # type: ignore[attr-defined]
    Results.objects.get_or_create(organization_id=study.organization_id, study=study)
    stored, started = Results.objects.filter(study=study), timezone.now()
    if not leases.take(stored, LEASE):
        return
    with leases.kept(stored, LEASE):
        if study.plan.looks:
            take_due_looks(study)
            study = Study.objects.get(pk=study.pk)
        dossier = dossier_of(study)
        sources, documents = sources_of(dossier), study_documents(dossier)
        as_stored = {name: document.as_stored() for name, document in documents.items()} | {"sources": sources}
    record_verdicts(study, documents.values())
    live = documents[LIVE]
    assert isinstance(live, LiveResults)
    update_flags(study, [*flags_in(live), *drift_flags(study, live)])
    is_done = study.is_closed or (not study.is_draft and not dossier.study["judgments_owed"])
    rest = (timezone.now() - started) * (LONG_REST_FACTOR if answers >= MANY and not is_done else REST_FACTOR)
    included = {"revision": study.revision, "judgments": answers, "version": VERSION, "computed_at": started}
    with transaction.atomic():
        not_overtaken = stored.filter(Q(computed_at__isnull=True) | Q(computed_at__lte=started))
        if not leases.extend(not_overtaken, rest, documents=as_stored, **included):
            return
        about = {"study": str(study.pk), "results": links.absolute_url("api-results", study.pk)}
        if sources:
            webhooks.announce("results.updated", about, gathered_by=str(study.pk))
        # The last answer may have come between the counting and the reading. The next run then announces the end.
        has_every_answer = _with_answers().filter(pk=study.pk, answers=answers).exists()  # type: ignore[misc]
        # An exclusion can open a finished study's slots again, and it then finishes anew.
        if has_every_answer and stored.exclude(finished=is_done).update(finished=is_done) and is_done:
            webhooks.announce("study.finished", about | {"state": study.state})


def behind_since() -> Iterator[tuple[Study, datetime]]:
    """Yields each study whose results lack something, and when the oldest such thing came."""
    stored = {"computed": F("results__revision"), "computed_by": F("results__version")}
    upgraded_at = cache(lambda: MigrationRecorder.Migration.objects.latest("applied").applied)
    for study in behind().annotate(included=Coalesce("results__judgments", 0), **stored):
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
    return not behind().filter(pk=study.pk).exists()


def served_results(study: Study, member: str, source: str | None = None, *, brief: bool = False) -> ServedResults:
    """Returns what this member may see: by default of the live judgments or, while there are none, of the imported.

    `brief` is for what is polled. It empties the lists that make big results slow to read.
    """
    if source not in (None, LIVE, IMPORTED):
        raise Refusal(_("The source is {live} or {imported}.").format(live=LIVE, imported=IMPORTED))
    # Asked first: a worker that finishes in between then makes the answer too cautious, and never too bold.
    current = is_current(study)
    stored = Results.objects.filter(study=study, version=VERSION).first()
    documents = stored.documents if stored else {}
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
        "computed_at": stored.computed_at if stored else None,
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
