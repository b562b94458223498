"""A criterion's label on a whole unit, which may hold an answer for each output.

`names` are the unit's outputs in the order shown: systems for work, and output_1, output_2… for gold.
"""

from collections.abc import Iterator, Mapping, Sequence

from juryroom.core.messages import Message, Text, with_commas
from studies.protocol.forms.base import ABSTAIN, NON_ANSWERS, PLACES, Criterion, Label, Materials, is_answer

STATE_NAMES = {option.value: option.label for option in NON_ANSWERS}


def gold_names(order: Sequence[int]) -> list[str]:
    return [f"output_{index + 1}" for index in order]


def recorded(label: Label, names: Sequence[str]) -> Label:
    """Keys a list of answers by output name, so that it cannot be read against the wrong order."""
    return dict(zip(names, label, strict=True)) if isinstance(label, list) else label


def is_asked_of_each(criterion: Criterion, outputs: int) -> bool:
    return outputs > 1 and not criterion.compares


def field_name(key: str, letter: str, part: str = "") -> str:
    """Names a field of the rater's page. The letter is its output's, if the criterion is asked of several."""
    return ".".join(filter(None, (key, letter.lower(), part)))


def answers_in(criterion: Criterion, label: Label, names: Sequence[str]) -> dict[str, Label]:
    """Returns the answers by the output that each is about, or under "" if it compares them, in no order shown."""
    if criterion.compares:
        return {"": criterion.restated(label, names, sorted(names))}
    return label if len(names) > 1 else {names[0]: label}


def in_any_order(criterion: Criterion, label: Label, names: Sequence[str]) -> dict[str, Label]:
    """Returns an answer in a form that ignores the order shown, and the order of keys, which PostgreSQL drops."""
    answers = sorted(answers_in(criterion, label, names).items())
    return {name: dict(sorted(answer.items())) if isinstance(answer, dict) else answer for name, answer in answers}


def is_abstention(label: Label) -> bool:
    return all(answer == ABSTAIN for answer in (label if isinstance(label, list) else [label]))


def matches(criterion: Criterion, given: Label, expected: Label, names: Sequence[str]) -> bool:
    """Says whether an answer hits gold, whose own answer is about its outputs in the file's order."""
    answers = answers_in(criterion, given, names)
    right = answers_in(criterion, expected, sorted(names))
    return all(criterion.agrees(answers[output], label) for output, label in right.items())


def in_words(
    criterion: Criterion, label: Label, names: Sequence[str], materials: Materials, called: Mapping[str, str]
) -> Iterator[str]:
    """Yields the lines for a page that shows the outputs in the order of `called`, and under those names."""
    per_output = is_asked_of_each(criterion, len(names))
    answers = {called[name]: label[name] for name in called if name in label} if per_output else {"": label}
    for output, answer in answers.items():
        restated = criterion.restated(answer, names, list(called))
        words = criterion.in_words(restated, materials, called) if is_answer(answer) else STATE_NAMES[answer]
        yield from (f"{output} · {line}" if output else line for line in str(words).splitlines())


def order_in_words(systems: Sequence[str]) -> Text:
    """Says which systems a rationale means by A and B."""
    places = zip(PLACES, systems if systems[1:] else (), strict=False)
    return with_commas(Message("{letter} was {system}", letter=letter, system=system) for letter, system in places)
