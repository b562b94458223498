"""A judgment as Langfuse scores: for each criterion, what it says of each output."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from studies.formats import judged
from studies.formats.dossier import Row
from studies.protocol.forms.base import Criterion, is_answer
from studies.protocol.forms.labels import answers_in

LEFT_SHARE = {"left": 1.0, "right": 0.0, "tie": 0.5, "both_bad": 0.5}


@dataclass(frozen=True)
class Score:
    name: str
    system: str
    value: Any

    @property
    def typed(self) -> dict[str, Any]:
        if isinstance(self.value, bool):
            return {"dataType": "BOOLEAN", "value": int(self.value)}
        return {"dataType": "CATEGORICAL" if isinstance(self.value, str) else "NUMERIC", "value": self.value}


def scores_in(judgment: Row, criterion: Criterion) -> Iterator[Score]:
    """Yields a score for each answered output. In a comparison, it is the share of its pairs that it won."""
    label = judgment["labels"][criterion.key]
    shares = defaultdict(list)
    for _, _, _, left, right, winner, *_ in judged.votes_in(judgment, criterion, label):
        if winner in LEFT_SHARE:
            shares[left].append(LEFT_SHARE[winner])
            shares[right].append(1 - LEFT_SHARE[winner])
    yield from (Score(f"human.{criterion.key}", system, fmean(won)) for system, won in shares.items())
    if not criterion.compares:
        for system, answer in answers_in(criterion, label, judgment["systems"]).items():
            if is_answer(answer):
                yield from (Score(f"human.{name}", system, value) for name, value in criterion.scores(answer).items())
