"""The sentences of a results document: keeping what they were made of, and making them translatable again."""

from collections.abc import Iterator, Mapping
from typing import Any

from analytics.stats.phrases import Phrase
from juryroom.core.wording import Recipe, Sentence, recipes_of, reworded, say

# Only these hold sentences, so a system or a label that happens to read like one stays as it is.
WORDED = {
    *("verdict", "verdict_for_these_raters", "message", "explanation", "facts", "measure", "reason", "summary"),
    *("why", "voided", "sentence", "said", "method", "undefined", "no_interval"),
}
# Long, and with no sentence that a page shows.
UNWORDED = {"derived_labels", "disputed", "disagreements", "differences", "pairs"}


def as_sentence(text: Any) -> Any:
    if not isinstance(text, Phrase):
        return text
    return say(text.template, **{name: as_sentence(value) for name, value in text.values.items()})


def recipes_in(document: Any, earlier: Mapping[str, Recipe]) -> dict[str, Recipe]:
    """`earlier` has the recipes of sentences that came into it from the database, as those of looks do."""
    texts = [holder[key] for holder, key in _places(document)]
    fresh = {text for text in texts if isinstance(text, Sentence | Phrase)}
    return {text: earlier[text] for text in texts if text in earlier} | recipes_of(list(map(as_sentence, fresh)))


def reword(document: Any, recipes: dict[str, Recipe] | None) -> None:
    """In place, as a document can be large."""
    made: dict[str, str] = {}
    for holder, key in _places(document):
        if (text := holder[key]) not in made:
            made[text] = reworded(text, recipes)
        holder[key] = made[text]


def _places(part: Any, *, worded: bool = False, by_name: bool = False) -> Iterator[tuple[Any, Any]]:
    """`by_name` is for the criteria, whose keys are a user's."""
    is_list = isinstance(part, list)
    for key, inner in enumerate(part) if is_list else part.items():
        if isinstance(inner, str):
            if worded or key in WORDED:
                yield part, key
        elif isinstance(inner, dict) and (by_name or key not in UNWORDED):
            yield from _places(inner, by_name=key == "criteria" and not by_name)
        elif isinstance(inner, list) and key not in UNWORDED:
            yield from _places(inner, worded=key in WORDED)
