"""A study's cases, outputs and gold: as the design takes them, and as the rows that its hash and bundle hold."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import groupby
from operator import attrgetter
from typing import Any

from django.db.models import Q

from juryroom.core.chunks import batched
from studies.content.blinding import ranges_of
from studies.design.layout import Candidate, CandidateOutput, Layout
from studies.design.sampling import slice_value
from studies.models import Case, Output, Study
from studies.protocol.schema import Protocol


def layout_of(study: Study, protocol: Protocol, uses: Mapping[int, str]) -> Layout:
    """`uses` has the use of each gold item, by its id."""
    offered = defaultdict(list)
    outputs = Output.objects.filter(case__study=study).annotate(empty=Q(length=0), naming=Q(masked__isnull=False))
    for case, *output in outputs.values_list("case", "system__name", "pk", "digest", "empty", "naming").iterator():
        offered[case].append(CandidateOutput._make(output))
    by = protocol.design.sample and protocol.design.sample.by
    rows = study.cases.values_list("pk", "digest", "prompt_digest", "slices").iterator()
    cases = [
        Candidate(pk, digest, prompt_digest, slice_value(slices, by) if by else "all", sorted(offered[pk]))
        for pk, digest, prompt_digest, slices in rows
    ]
    gold = study.gold.values_list("pk", "prompt_digest", "digest")
    return Layout(
        protocol, cases, [(prompt_digest, digest) for pk, prompt_digest, digest in gold if pk in uses], str(study.pk)
    )


def frozen_layout(study: Study) -> Layout:
    return layout_of(study, study.protocol, dict(study.gold.exclude(use="").values_list("pk", "use")))


def case_rows(study: Study) -> Iterator[dict[str, Any]]:
    for case, outputs in _cases_with_outputs(study, "fields"):
        shared = _shared_slices(case, outputs)
        yield {"case": case.key, "prompt": case.prompt, "materials": case.materials, "slices": shared}


def output_rows(study: Study) -> Iterator[dict[str, Any]]:
    for case, outputs in _cases_with_outputs(study, "fields", "content", "masked", "blinding"):
        shared = _shared_slices(case, outputs)
        for output in outputs:
            own = {name: value for name, value in (case.slices | output.fields).items() if name not in shared}
            row = {"case": case.key, "system": output.system.name, "output": output.content}
            yield row | {"masked": output.masked, "fields": own} | _unhidden([output.blinding])


def gold_rows(study: Study, uses: Mapping[int, str] | None = None) -> Iterator[dict[str, Any]]:
    """An opening gives the uses that it is about to store, by id."""
    columns = ("prompt", "materials", "outputs", "masked", "answers", "explanation")
    for item in study.gold.order_by("digest").iterator(200):
        row = {name: getattr(item, name) for name in columns} | _unhidden(item.blindings)
        yield row | {"unit": str(item), "use": item.use if uses is None else uses.get(item.pk, "")}


def _unhidden(blindings: list[Any]) -> dict[str, Any]:
    """The protocol says what is hidden, so the hash needs only the ranges that the team chose to show after all."""
    ranges = [ranges_of(blinding, "unhidden") for blinding in blindings]
    return {"unhidden": ranges} if any(ranges) else {}


def _shared_slices(case: Case, outputs: list[Output]) -> dict[str, Any]:
    return {name: value for name, value in case.slices.items() if not any(name in output.fields for output in outputs)}


def _cases_with_outputs(study: Study, *columns: str) -> Iterator[tuple[Case, list[Output]]]:
    """Yields them in the order of the cases' digests, which has nothing to do with the order of the file."""
    ids = list(study.cases.order_by("digest").values_list("pk", flat=True))
    # No query stays open between batches: SQLite cannot write from under a reading that others have overtaken.
    for batch in batched(ids, 50):
        cases = Case.objects.in_bulk(batch)
        outputs = Output.objects.filter(case__in=batch).select_related("system").order_by("case__digest")
        for case_id, group in groupby(outputs.only("case", "system__name", *columns), attrgetter("case_id")):
            yield cases[case_id], sorted(group, key=attrgetter("system.name"))
