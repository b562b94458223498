"""A study's gold, item by item."""

from dataclasses import dataclass

from django.utils.text import Truncator

from analytics.results.study.gold_items import ItemRecord, item_records
from juryroom.core.natural_order import natural_key
from studies.content.turns import opening_of
from studies.models import Gold, Study
from studies.models.material import gold_name

UNSEEN = 2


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

    @property
    def share(self) -> float:
        """Returns the share of raters who got it right. An item that nobody has seen sorts after all others."""
        return self.hits / self.raters if self.raters else UNSEEN

    @property
    def good_share(self) -> float:
        return self.good_hits / self.good_raters if self.good_raters else UNSEEN

    @property
    def sort_name(self) -> str:
        return natural_key(self.prompt)


def gold_table(study: Study) -> list[GoldItem]:
    """Lists the gold items: the suspect ones first, then the most missed."""
    rows = study.retirements.values_list("gold__digest", "reason")
    retired = {gold_name(digest): reason for digest, reason in rows}
    scored = study.judgments.final().filter(hit__isnull=False).order_by("pk")
    answers = (
        (str(rater), gold_name(digest or ""), bool(hit))
        for rater, digest, hit in scored.values_list("rater", "gold__digest", "hit").iterator()
    )
    records = item_records(answers, study.protocol.exam.pass_mark, retired)
    items = []
    for gold in Gold.objects.filter(study=study).exclude(use="").only("digest", "use", "prompt").iterator():
        name, prompt = str(gold), Truncator(opening_of(gold.prompt)).chars(80)
        items.append(
            GoldItem(name, gold.use, prompt, **vars(records.get(name, ItemRecord())), retired=retired.get(name))
        )
    return sorted(items, key=lambda row: (not row.suspect, row.share, row.item))
