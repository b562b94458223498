"""How often someone who reads nothing is right on gold, if they hit on the best blind answer."""

import math
from collections.abc import Mapping, Sequence

from studies.protocol.forms.base import Label
from studies.protocol.forms.labels import answers_in, gold_names
from studies.protocol.schema import Protocol

MOST_ITEMS = 60


def chance_of_guessing(protocol: Protocol, gold: Sequence[tuple[Mapping[str, Label], int]]) -> float:
    """Takes criteria as independent. `gold` has each item's answers, and its number of outputs."""
    chances, gold = [], gold[:MOST_ITEMS]
    for key, criterion in protocol.by_key.items():
        asked = [answers_in(criterion, labels[key], gold_names(range(size))) for labels, size in gold if key in labels]
        right = criterion.blind_hits([list(answers.values()) for answers in asked])
        chances.append((right + len(gold) - len(asked)) / len(gold))
    return math.prod(chances)
