"""A study's gold, item by item."""

from dataclasses import dataclass

from django.utils.text import Truncator

from analytics.results.study.gold_items import ItemRecord, item_records
from studies.content.turns import opening_of
from studies.models import Gold, Judgment, Retirement, Study
from studies.models.material import gold_name


@dataclass(frozen=True)
class GoldItem:
    item: str
    use: str
    prompt: str  # Its beginning.
    raters: int
    hits: int
    good_raters: int  # Those who do well on the other gold.
    good_hits: int
    suspect: bool
    retired: str | None  # The reason.


def gold_table(study: Study) -> list[GoldItem]:
    """The suspect ones first, then the most missed."""
    rows = Retirement.objects.filter(study=study).values_list("gold__digest", "reason")
    retired = {gold_name(digest): reason for digest, reason in rows}
    scored = Judgment.objects.filter(study=study, hit__isnull=False).order_by("pk")
    answers = (
        (str(rater), gold_name(digest or ""), bool(hit))
        for rater, digest, hit in scored.values_list("rater", "gold__digest", "hit").iterator()
    )
    records = item_records(answers, study.protocol.exam.pass_mark, retired)
    items = [
        GoldItem(
            str(one),
            one.use,
            Truncator(opening_of(one.prompt)).chars(80),
            **vars(records.get(str(one), ItemRecord())),
            retired=retired.get(str(one)),
        )
        for one in Gold.objects.filter(study=study).exclude(use="").only("digest", "use", "prompt").iterator()
    ]
    return sorted(items, key=lambda one: (not one.suspect, one.hits / one.raters if one.raters else 2, one.item))
