"""Reading a study's judgments into columns, without building a record for each."""

import json
from functools import partial, reduce
from typing import Any

from django.db.models import Exists, Func, IntegerField, OuterRef, TextField, Value
from django.db.models.functions import Cast, Coalesce

from juryroom.core.chunks import batched
from raters.models import Rater
from studies.formats.judgment_columns import Gatherer, Judgments, Row
from studies.models import Case, Displacement, Exclusion, Gold, Judgment, Participant, Referral, Reinstatement, Study
from studies.models.material import gold_name

# JSON escapes it, and a group's name has no white space but spaces.
APART = "\x1f"
NUMBERS = ("hit", "gold", "too_fast", "surplus")
TEXTS = ("systems", "labels", "purpose", "rubric_hash", "population", "state", "review", "group")


def read_judgments(study: Study) -> Judgments:
    out = Exclusion.objects.filter(study=study, sanction__lifted_at=None).values_list("judgment", flat=True)
    marks = dict.fromkeys(out, f"{APART}excluded")
    for pk in Displacement.objects.filter(study=study).values_list("judgment", flat=True):
        marks[pk] = f"{marks.get(pk, '')}{APART}surplus"
    for pk in Reinstatement.objects.filter(study=study).values_list("judgment", flat=True):
        marks[pk] = f"{marks.get(pk, '')}{APART}reinstated"
    text, gatherer = partial(Cast, output_field=TextField()), Gatherer()
    columns = (
        "pk",
        _said(),
        "case",
        text("rater"),
        Coalesce("unit", 0),
        Coalesce("batch", 0),
        "seconds",
        text("lengths"),
    )
    rows = Judgment.objects.filter(study=study).order_by("pk").values_list(*columns)
    for part in batched(rows.iterator(20_000), 20_000):
        ids, said, case, rater, unit, batch, seconds, lengths = zip(*part, strict=True)
        # Asked after the rows were read, so that none of a unit that was just referred can pass as the sample's.
        if sent := set(Referral.objects.filter(study=study).values_list("unit", flat=True)):
            said = tuple(f"{one}{APART}referred" if at in sent else one for one, at in zip(said, unit, strict=True))
        gatherer.add(
            saying=(one + marks.get(pk, "") for pk, one in zip(ids, said, strict=True)) if marks else said,
            lengths=json.loads("[" + ",".join(one[1:-1] for one in lengths if one != "[]") + "]"),
            **{"case": case, "rater": rater, "unit": unit, "batch": batch, "seconds": seconds},
        )
    joined = Rater.objects.filter(pk__in=Participant.objects.filter(study=study).values("rater"))
    gold = {str(pk): gold_name(digest) for pk, digest in Gold.objects.filter(study=study).values_list("pk", "digest")}
    judged = Case.objects.filter(Exists(Judgment.objects.filter(case=OuterRef("pk"))), study=study)
    cases: dict[Any, str] = {None: "", **dict(judged.values_list("pk", "key"))}
    return gatherer.done(
        partial(_saying, gold), cases.__getitem__, dict(joined.values_list(text("pk"), "pseudonym")).__getitem__
    )


def _said() -> Func:
    """All that a judgment says, as one text, which the database joins faster than we could."""
    numbers = (
        Coalesce(Cast(Cast(name, IntegerField()), TextField()), Value(""), output_field=TextField()) for name in NUMBERS
    )
    parts = [*numbers, *(Cast(name, TextField()) for name in TEXTS)]
    spaced = reduce(lambda left, part: [*left, Value(APART), part], parts[1:], list[Any](parts[:1]))
    return Func(*spaced, template="(%(expressions)s)", arg_joiner=" || ", output_field=TextField())


def _saying(gold: dict[str, str], text: str) -> Row:
    parts = text.split(APART)
    said: dict[str, Any] = dict(zip((*NUMBERS, *TEXTS), parts, strict=False))
    flags = [flag for flag in ("too_fast", "surplus") if said.pop(flag) == "1"] + parts[len(NUMBERS) + len(TEXTS) :]
    if "reinstated" in flags:  # It undoes the surplus that was stored, and not that of a later displacement.
        flags.remove("reinstated")
        flags.remove("surplus")
    return said | {
        "systems": json.loads(said["systems"]),
        "labels": json.loads(said["labels"]),
        "rubric_revision": said["rubric_hash"],
        "hit": {"1": True, "0": False}.get(said["hit"]),
        "gold": gold.get(said["gold"]),
        "flags": flags,
    }
