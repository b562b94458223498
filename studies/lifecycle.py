"""Opening and closing a study."""

import hashlib
import random
from collections.abc import Callable, Iterator
from dataclasses import asdict
from itertools import combinations, groupby
from operator import attrgetter

from django.db import transaction
from django.utils import timezone

from studies.batching import batched
from studies.design import Counterbalance
from studies.drafts import changing, discard_slots, locked, set_protocol
from studies.fingerprint import fingerprint
from studies.formats import cells
from studies.models import Case, Gold, Output, Slot, Study, Unit
from studies.protocol import Protocol, patched, validate_protocol
from studies.readiness import Readiness, check_readiness
from studies.wording import counted
from tenancy import jobs
from tenancy.models import Job
from tenancy.refusals import Conflict

QUICK_SLOTS = 20_000
OPENING_TASK = "studies.tasks.open_large_study"


@transaction.atomic
def request_opening(study: Study, *, shorter_exam: bool, actor: str) -> Study | Job:
    """Opens a study at once, unless it is large enough to need a job."""
    if (study := locked(study)).is_open:
        return study
    if job := jobs.unfinished_jobs(study.pk).first():
        if job.task == OPENING_TASK:
            return job
        raise Conflict("A file is still being stored. Open the study when that is done.")
    if _require_ready(study, shorter_exam).plan.slots <= QUICK_SLOTS:
        return open_study(study, shorter_exam=shorter_exam, actor=actor)
    return jobs.start_job(
        study.organization_id, OPENING_TASK, study.pk, title="Opening the study", actor=actor, shorter_exam=shorter_exam
    )


def open_study(
    study: Study, *, shorter_exam: bool = False, actor: str, progress: Callable[[float], None] = lambda share: None
) -> Study:
    """Freezes the protocol, cases and gold under one hash, and lays out every judgment that the study is owed.

    A draft's slots mean nothing, so they are written in short transactions that keep no rater of another study waiting.
    Only the last step opens the study.
    """
    if (study := Study.objects.get(pk=study.pk)).is_open:
        return study
    readiness, revision = _require_ready(study, shorter_exam), study.revision
    shorter = {} if readiness.shorter_exam is None else {"exam": {"items": readiness.shorter_exam}}
    protocol = validate_protocol(patched(study.document, shorter))
    with transaction.atomic():
        if locked(study).is_draft:
            discard_slots(study)
    for made in _create_slots(study, readiness.uses):
        progress(made / readiness.plan.slots)
    frozen_hash = _frozen_hash(study, protocol, readiness.uses)
    with changing(study, "study.open", actor=actor) as study:
        if study.revision != revision + 1 or Slot.objects.filter(study=study).count() != readiness.plan.slots:
            raise Conflict("The study changed while it was being opened. Open it again.")
        set_protocol(study, protocol)
        gold = Gold.objects.filter(study=study)
        gold.update(use="")
        for use in Gold.Use:
            gold.filter(pk__in=[pk for pk, dealt in readiness.uses.items() if dealt == use]).update(use=use)
        study.state, study.opened_at, study.frozen_plan = Study.State.OPEN, timezone.now(), asdict(readiness.plan)
        study.protocol_hash, study.rubric_hash = frozen_hash, protocol.rubric_hash()
    return study


@transaction.atomic
def close_study(study: Study, *, actor: str) -> Study:
    """An answer that is still on its way will be paid, but stored as surplus."""
    if (study := locked(study)).is_draft:
        raise Conflict("The study is a draft, so there is nothing to close.")
    if study.is_open:
        with changing(study, "study.close", actor=actor) as study:
            study.state, study.closed_at = Study.State.CLOSED, timezone.now()
    return study


def _require_ready(study: Study, shorter_exam: bool) -> Readiness:
    if not study.is_draft:
        raise Conflict("The study is closed, and cannot be opened again.")
    readiness = check_readiness(study)
    if readiness.blockers:
        raise Conflict(*readiness.blockers)
    if readiness.shorter_exam is not None and not shorter_exam:
        raise Conflict(
            f"The exam needs {counted(study.protocol.exam.items, 'gold item')}, and has {readiness.shorter_exam}. Add "
            f'gold, or choose a shorter exam: set exam.items to {readiness.shorter_exam}, or send "shorter_exam": true.'
        )
    return readiness


def _outputs_by_case(study: Study, *columns: str) -> Iterator[list[Output]]:
    """In the order of the cases' digests, which has nothing to do with the order of the file."""
    cases = list(Case.objects.filter(study=study).order_by("digest").values_list("pk", flat=True))
    # No query stays open between batches: SQLite cannot write from under a reading that others have overtaken.
    for batch in batched(cases, 50):
        outputs = Output.objects.filter(case__in=batch).select_related("case", "system").order_by("case__digest")
        for _, group in groupby(outputs.only("system__name", *columns), attrgetter("case_id")):
            yield sorted(group, key=attrgetter("system.name"))


def _pairs_to_judge(study: Study, uses: dict[int, str]) -> Iterator[tuple[Output, Output]]:
    gold = {digest for pk, digest in Gold.objects.filter(study=study).values_list("pk", "digest") if pk in uses}
    for outputs in _outputs_by_case(study, "digest", "case__prompt_digest"):
        for a, b in combinations(outputs, 2):
            if cells.unit_digest(a.case.prompt_digest, (a.digest, b.digest)) not in gold:
                yield a, b


def _create_slots(study: Study, uses: dict[int, str]) -> Iterator[int]:
    """Yields how many there are so far."""
    rng, per_unit, made = random.Random(), study.protocol.design.judgments_per_unit, 0
    sides, owner = Counterbalance(rng), {"organization_id": study.organization_id, "study_id": study.pk}
    for pairs in batched(_pairs_to_judge(study, uses), max(1, 1000 // per_unit)):
        units = [Unit(**owner, case_id=a.case_id, outputs=[str(a.pk), str(b.pk)]) for a, b in pairs]
        slots = []
        for unit, (a, b) in zip(units, pairs, strict=True):
            position = rng.getrandbits(62)
            for order in sides.orders(a.system_id, b.system_id, per_unit):
                slots.append(Slot(**owner, unit=unit, position=position, order=order))
        with transaction.atomic():
            if (now := locked(study)).revision != study.revision or not now.is_draft:
                return
            Unit.objects.bulk_create(units)
            made += len(Slot.objects.bulk_create(slots))
        yield made


def _frozen_hash(study: Study, protocol: Protocol, uses: dict[int, str]) -> str:
    """Depends on content alone: not on ids, the order of rows, or the database."""
    frozen = hashlib.sha256(fingerprint(protocol.document()).encode())
    for outputs in _outputs_by_case(study, "content", "fields", "case__digest", "case__slices"):
        case = outputs[0].case
        rows = [[output.system.name, output.content, case.slices | output.fields] for output in outputs]
        frozen.update(fingerprint([case.digest, rows]).encode())
    gold = Gold.objects.filter(study=study).order_by("digest")
    for pk, *item in gold.values_list("pk", "prompt", "materials", "outputs", "answers", "explanation").iterator():
        frozen.update(fingerprint([*item, uses.get(pk, "")]).encode())
    return frozen.hexdigest()
