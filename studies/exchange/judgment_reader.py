"""Reading a study's judgments into columns, without building a record for each."""

import json
from itertools import compress
from typing import Any

from django.db.models import TextField
from django.db.models.functions import Cast

from juryroom.core.database.snapshot import snapshot
from studies.exchange.judgment_records import FLAGS
from studies.formats.judgment_columns import Judgments, Pattern, collect_judgments
from studies.models import Study
from studies.models.material import gold_name

CONDITIONS = ("purpose", "rubric_hash", "population", "group", "state", "hit", "review")


def read_judgments(study: Study) -> Judgments:
    """No result rests on an answer that was taken back, so those are left out."""
    # JSON comes as text, so that it can be part of a key and is parsed only once for each pattern.
    systems, labels, lengths = (Cast(name, TextField()) for name in ("systems", "labels", "lengths"))
    per_judgment: list[Any] = ["case__key", "rater__pseudonym", "unit", "batch", "seconds", lengths]
    shared: list[Any] = [systems, labels, "gold__digest", *CONDITIONS, *FLAGS.values()]
    rows = study.judgments.final().with_standing().order_by("pk").values_list(*per_judgment, *shared)
    with snapshot():
        return collect_judgments(
            ((row[6:], *row[:5], json.loads(row[5])) for row in rows.iterator(20_000)), _parse_pattern
        )


def _parse_pattern(shared: tuple[Any, ...]) -> Pattern:
    systems, labels, gold, *rest = shared
    conditions, flags = rest[: len(CONDITIONS)], list(compress(FLAGS, rest[len(CONDITIONS) :]))
    return Pattern(json.loads(systems), json.loads(labels), gold and gold_name(gold), flags, *conditions)
