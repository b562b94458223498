"""Reading judges' and metrics' answers against the scale that people used."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from analytics.results.criterion.options import Scale
from analytics.results.criterion.scale import NON_ANSWER_SPELLINGS, Key, label_key
from analytics.stats.arrays import Codes, Floats
from juryroom.core.errors import Refusal
from juryroom.core.messages import Message, listed
from studies.formats.failures import FAILED, is_failure

WITHHELD, NO_ANSWER, OFF_SCALE = -1, -2, -3
# A judge that gives more numbers than this that no person gave is giving scores, and not labels.
MOST_NEW_LEVELS = 5
MOST_NEW_CATEGORIES = 50


@dataclass(frozen=True)
class Reading:
    """What each different answer in a table means on people's scale."""

    label: Codes  # Its place on the scale, or one of the three negative codes.
    number: Floats
    comparable: bool  # Whether its numbers mean what people's do.


def widened(scale: Scale, judges: Iterable[Sequence[str | float]]) -> Scale:
    """Returns the scale with the labels that only a judge used, as those are disagreements too."""
    if scale.declared:
        return scale
    names = {label_key(name): name for name in scale.labels}
    numeric, known = all(isinstance(key, float) for key in names), set(names)
    for answers in judges:
        labels = {label_key(text): text for text in map(str, answers) if _non_answer_code(text) is None}
        new = {key: text for key, text in labels.items() if key not in known}
        numbers = all(isinstance(key, float) for key in new)
        if numeric and numbers and len(new) <= MOST_NEW_LEVELS:
            names = {key: f"{key:.15g}" for key in new} | names
        elif scale.values is None and not numeric and len(new) <= MOST_NEW_CATEGORIES:
            names = names | {key: text for key, text in new.items() if key not in names}
    if len(names) == len(known):
        return scale
    order = sorted(names) if numeric else list(names)
    return replace(
        scale, labels=[names[key] for key in order], values=None if scale.values is None else np.array(order)
    )


def reading_of(name: str, kind: str, answers: Sequence[str | float], scale: Scale) -> Reading:
    """Reads a judge's answers as people's labels or, failing that, as scores. It refuses any other text."""
    places: dict[Key, int] = {label_key(label): place for place, label in enumerate(scale.labels)}
    texts = list(map(str, answers))
    keys = [label_key(answer) if isinstance(answer, str) else answer for answer in answers]
    exact = {label: place for place, label in enumerate(scale.labels)}
    codes = [exact.get(text, places.get(key, _non_answer_code(text))) for text, key in zip(texts, keys, strict=True)]
    answered = [key for key, code in zip(keys, codes, strict=True) if code is None or code >= 0]
    numbers = np.array([key if isinstance(key, float) else np.nan for key in keys])
    values = np.full(len(scale.labels), np.nan) if scale.values is None else scale.values
    if not all(isinstance(key, float) for key in answered):
        if strange := [text for text, code in zip(texts, codes, strict=True) if code is None]:
            raise Refusal(
                Message(
                    "“{name}” answers “{strange}”, and people answer {labels}. Write its labels as theirs are written "
                    "or, where it gave none, as {failed}.",
                    name=name,
                    strange=strange[0][:60],
                    labels=listed(scale.labels[:12], "or"),
                    failed=FAILED,
                )
            )
    elif sorted(values) == [0, 1] and set(answered) <= {0.0, 1.0}:  # A match or a miss, against a pass or a fail.
        codes = [values.tolist().index(key) if key in answered else code for key, code in zip(keys, codes, strict=True)]
    elif None in codes or (kind == "metric" and scale.values is not None):
        label = np.array([OFF_SCALE if code is None else min(code, 0) or OFF_SCALE for code in codes], dtype=np.int64)
        return Reading(label, numbers, kind == "judge" and all(isinstance(key, float) for key in places))
    label = np.array(codes, dtype=np.int64)
    return Reading(label, np.where(label >= 0, values[label.clip(0)], np.nan), scale.values is not None)


def _non_answer_code(text: str) -> int | None:
    if is_failure(text):
        return NO_ANSWER
    return WITHHELD if label_key(text) in NON_ANSWER_SPELLINGS else None
