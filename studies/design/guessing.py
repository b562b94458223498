"""How often someone who reads nothing is right on gold, if they hit on the best blind answer."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import permutations
from statistics import mean

from studies.protocol.forms.base import Criterion, Label
from studies.protocol.forms.labels import agrees, answers_in, gold_names
from studies.protocol.forms.pairwise import SIDES
from studies.protocol.schema import Protocol

MOST_ITEMS = 60


def chance_of_guessing(protocol: Protocol, gold: Sequence[tuple[Mapping[str, Label], int]]) -> float:
    """`gold` has each item's answers, and its number of outputs. Criteria are taken as independent."""
    chances, gold = [], gold[:MOST_ITEMS]
    for key, criterion in protocol.by_key.items():
        asked = [answers_in(criterion, one[key], gold_names(range(size))) for one, size in gold if key in one]
        expected = [list(answers.values()) for answers in asked]
        right = _by_order(criterion, expected) if criterion.compares else _by_one_answer(criterion, expected)
        chances.append((right + len(gold) - len(asked)) / len(gold))
    return math.prod(chances)


def _by_order(criterion: Criterion, expected: list[list[Label]]) -> float:
    """The order shown is random, so going by place is going by chance."""
    lucky, others = 0.0, Counter[str]()
    for [label] in expected:
        if isinstance(label, dict):
            guesses = (dict(zip(label, ranks, strict=True)) for ranks in permutations(label.values()))
            lucky += mean(criterion.is_hit(guess, label) for guess in guesses)
        elif label in SIDES:
            lucky += 0.5
        else:
            others[label] += 1
    return max([lucky, *others.values()])


def _by_one_answer(criterion: Criterion, expected: list[list[Label]]) -> float:
    seen = [label for labels in expected for label in labels]
    guesses = [defaultdict(bool, label) if isinstance(label, dict) else label for label in seen]
    return max(
        (sum(all(agrees(criterion, guess, one) for one in labels) for labels in expected) for guess in guesses),
        default=0,
    )
