"""The ranking form: three to five outputs, put in order."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import combinations, permutations
from statistics import mean
from typing import Any, Literal
from xml.etree.ElementTree import Element, SubElement

from pydantic import Field

from juryroom.core.messages import Message, plural
from juryroom.core.spelling import normalized
from raters.terms.rules import Count, Number
from studies.protocol.editor import Setting
from studies.protocol.field_types import Text
from studies.protocol.forms.base import (
    FEWEST_OUTPUTS,
    ORDINALS,
    PLACES,
    RESPONSES,
    BadAnswer,
    Criterion,
    Label,
    Materials,
    Option,
    Part,
    is_answer,
    state_in,
)

RANKED_TITLE = "Drag all responses here, the best at the top"
RANKS = (Message("1st"), Message("2nd"), Message("3rd"), Message("4th"), Message("5th"))
PLACE_BY_SPELLING = {
    spelling: place
    for place, (letter, ordinal) in enumerate(zip(PLACES.lower(), ORDINALS, strict=True))
    for spelling in (letter, ordinal, str(place + 1), f"output_{place + 1}")
}


class Ranking(Criterion):
    """The label gives each output's rank, from 1 for the best."""

    form: Literal["ranking"]
    question: Text = Field(default="Put the responses in order, best first.", min_length=1, max_length=500)
    outputs: Count = Field(default=len(PLACES), ge=FEWEST_OUTPUTS, le=len(PLACES))
    tolerance: Number = Field(default=0.8, gt=0, le=1)

    title = Message("Put three to five in order")
    editor = {
        "outputs": Setting(
            Message("Outputs at once"), choices={"5": "5", "4": "4", "3": "3"}, is_fixed=True, is_inherited=True
        ),
        "tolerance": Setting(
            Message("Pairs to get right on gold"),
            kind="percent",
            term="gold",
            if_empty="80",
            is_large=True,
            is_fixed=True,
        ),
    }
    compares = True
    method = Message("Each ranking entered as a vote on every two of its outputs.")

    @property
    def unit_size(self) -> int:
        return self.outputs

    def parts(self, materials: Materials, outputs: int) -> Sequence[Part]:
        ranks = [Option(str(rank), RANKS[rank - 1], key=str(rank)) for rank in range(1, outputs + 1)]
        return [Part(f"rank.{letter.lower()}", RESPONSES[letter], ranks) for letter in PLACES[:outputs]]

    def read(self, given: Any) -> Label:
        """Returns the ranks as a list, by place shown."""
        if len(set(given.values())) < len(given):
            raise BadAnswer(Message("Give each response a rank of its own."))
        return [int(rank) for rank in given.values()]

    def judge_instructions(self) -> Iterator[str]:
        yield 'Give each response a rank of its own, from "1" for the best.'

    def add_to_label_studio(self, view: Element, output: str) -> None:
        # With no bucket, Label Studio would save the order shown as the answer of anybody who skips the question.
        ranker = SubElement(view, "Ranker", name=self.key, toName="order")
        SubElement(ranker, "Bucket", name=f"{self.key}__ranked", title=RANKED_TITLE)

    def parse(self, cell: Any, materials: Materials, outputs: int) -> Label:
        # A bare "2, 3, 1" could be the ranks or the order, so it is refused.
        ranks = cell if isinstance(cell, dict) else {name: at for at, name in enumerate(str(cell).split(">"), start=1)}
        by_place = {PLACE_BY_SPELLING.get(normalized(name)): rank for name, rank in ranks.items()}
        every_rank = sorted(map(str, ranks.values())) == [str(rank + 1) for rank in range(outputs)]
        if by_place.keys() == set(range(outputs)) and every_rank:
            return {f"output_{place + 1}": int(by_place[place]) for place in range(outputs)}
        example = " > ".join([ORDINALS[1], ORDINALS[0], *ORDINALS[2:outputs]])
        return state_in(
            cell,
            Message(
                "is not an order of the {outputs} outputs, best first, such as {example}",
                outputs=outputs,
                example=example,
            ),
        )

    def is_hit(self, given: Label, expected: Label) -> bool:
        right = self.points(expected)
        return sum(right[pair] == ahead for pair, ahead in self.points(given).items()) / len(right) >= self.tolerance

    def blind_hits(self, gold: Sequence[Sequence[Label]]) -> float:
        """The order shown is random, so going by place is going by chance."""
        by_chance = 0.0
        for ranks in (label for [label] in gold if is_answer(label)):
            guesses = (dict(zip(ranks, order, strict=True)) for order in permutations(ranks.values()))
            by_chance += mean(self.is_hit(guess, ranks) for guess in guesses)
        return max(by_chance, super().blind_hits([[label] for [label] in gold if not is_answer(label)]))

    def points(self, label: Label) -> Mapping[Hashable, Hashable]:
        return {(a, b): label[a] < label[b] for a, b in combinations(sorted(label), 2)}

    def in_words(self, label: Label, materials: Materials, names: Mapping[str, str]) -> str:
        return " > ".join(str(names[name]) for name in sorted(label, key=label.get))

    def votes(self, label: Label, names: Sequence[str]) -> Iterator[tuple[int, int, str]]:
        for a, b in combinations(range(len(names)), 2):
            if is_answer(label):
                yield a, b, "left" if label[names[a]] < label[names[b]] else "right"
            else:
                yield a, b, label

    def scoring(self) -> Any:
        return self.outputs, self.tolerance

    @staticmethod
    def count_in_words(count: int) -> Message:
        return plural("{count} ranking", "{count} rankings", count)
