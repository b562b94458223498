"""Whom a study's exam lets through."""

from collections.abc import Collection
from dataclasses import dataclass

from django.utils.translation import gettext as _

from studies.design.guessing import MOST_ITEMS, chance_of_guessing
from studies.models import Gold, Study


@dataclass(frozen=True)
class Odds:
    who: str
    accuracy: float
    at_once: float
    in_the_end: float  # Within all the attempts.


def exam_odds(study: Study, gold_ids: Collection[int]) -> list[Odds]:
    """Returns the odds of passing on these items. Taking retakes as independent flatters an exam that repeats them."""
    items = Gold.objects.filter(pk__in=sorted(gold_ids)[:MOST_ITEMS]).values_list("answers", "outputs")
    if not items:
        return []
    exam = study.protocol.exam.model_copy(update={"items": min(study.protocol.exam.items, len(gold_ids))})
    guesser = chance_of_guessing(study.protocol, [(answers, len(outputs)) for answers, outputs in items])
    raters = {_("A guesser"): guesser, _("A weak rater"): 0.7, _("A fair rater"): 0.8, _("A good rater"): 0.9}
    return [
        Odds(who, accuracy, exam.odds(accuracy), exam.odds(accuracy, exam.attempts)) for who, accuracy in raters.items()
    ]
