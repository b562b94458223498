"""Sentences for people. One is English wherever it is stored or sent, and in the reader's language on a page."""

import html
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache, reduce
from string import Formatter
from typing import Any

from juryroom.core.messages import Message

# What a stored sentence was made of: its template, and its values, each a text or a recipe.
Recipe = list[Any]

CODE = re.compile("`([^`]+)`")
SCRIPTS_MEET = re.compile("[\u4e00-\u9fff][A-Za-z0-9]|[A-Za-z0-9%][\u4e00-\u9fff]")

_translate: Callable[[str], str] = str


def use_catalog(gettext: Callable[[str], str]) -> None:
    """Django hands over its own, so that code which must run without Django can still be translated."""
    global _translate
    _translate = gettext


class Sentence(str):
    """English as a value, in JSON and in the database. `str()`, an f-string and a template translate it."""

    template: str
    values: dict[str, str]

    def __str__(self) -> str:
        template, values = _translate(self.template), {name: str(value) for name, value in self.values.items()}
        return _filled(template, values, "".join if template == self.template else _spaced)

    def __html__(self) -> str:
        """Only a template's own backticks mark code. A value may be a user's text."""
        template = _translate(self.template)
        values = {
            name: value.__html__() if isinstance(value, Sentence) else html.escape(value)
            for name, value in self.values.items()
        }
        marked = CODE.sub(r"<code>\1</code>", html.escape(template))
        return _filled(marked, values, "".join if template == self.template else _spaced)

    @property
    def as_message(self) -> Message:
        message = Message(self.template)
        message.params = {name: getattr(value, "as_message", value) for name, value in self.values.items()}
        return message

    @property
    def recipe(self) -> Recipe:
        values = {name: value.recipe if isinstance(value, Sentence) else value for name, value in self.values.items()}
        return [self.template, values]


def say(template: str, /, **values: Any) -> str:
    """Like `str.format`, with named fields. A value that is itself a sentence is translated too."""
    template = str.__str__(template)  # A sentence can be the template of another.
    for _, name, spec, _ in _parts(template) if values else ():
        if name and isinstance(values[name], Message):
            values[name] = as_sentence(values[name])
        elif name and not isinstance(values[name], Sentence):
            values[name] = format(values[name], spec or "")
    return _sentence(template, values)


def as_sentence(text: Any) -> Any:
    """TRANSITION: for code that still needs a `str`."""
    if not isinstance(text, Message):
        return text
    template = text.plural if text.plural and text.count != 1 else text.template
    return _sentence(template, {name: as_sentence(value) for name, value in text.params.items()})


def _sentence(template: str, values: dict[str, str]) -> Sentence:
    sentence = Sentence(_filled(template, values))
    sentence.template, sentence.values = template, values
    return sentence


def _filled(template: str, values: dict[str, str], join: Callable[[Iterable[str]], str] = "".join) -> str:
    if not values:
        return template
    return join(piece for text, name, _, _ in _parts(template) for piece in (text, values[name] if name else ""))


def _spaced(pieces: Iterable[str]) -> str:
    """Chinese takes a space where it meets a Latin name or a number."""
    return reduce(lambda text, piece: text + " " * bool(SCRIPTS_MEET.fullmatch(text[-1:] + piece[:1])) + piece, pieces)


@lru_cache(4096)
def _parts(template: str) -> list[tuple[str, str | None, str | None, str | None]]:
    return list(Formatter().parse(template))


def recipes_of(document: Any) -> dict[str, Recipe]:
    """Store it beside a document or a text, for `reworded` to make their sentences translatable again."""
    return {sentence: sentence.recipe for sentence in _sentences_in(document)}


def _sentences_in(value: Any) -> Iterator[Sentence]:
    if isinstance(value, Sentence):
        yield value
    elif isinstance(value, dict | list | tuple):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _sentences_in(inner)


def reworded(value: Any, recipes: dict[str, Recipe] | None) -> Any:
    if not recipes:
        return value
    if isinstance(value, dict):
        return {key: reworded(inner, recipes) for key, inner in value.items()}
    if isinstance(value, list):
        return [reworded(inner, recipes) for inner in value]
    return _made(*recipes[value]) if isinstance(value, str) and value in recipes else value


def _made(template: str, values: dict[str, Any]) -> Sentence:
    return _sentence(template, {name: _made(*one) if isinstance(one, list) else one for name, one in values.items()})


def _chained(parts: Sequence[str], link: Callable[[str, str], str]) -> str:
    """By halves, so that a long list does not nest deeply."""
    if len(parts) < 2:
        return parts[0] if parts else ""
    return link(_chained(parts[: len(parts) // 2], link), _chained(parts[len(parts) // 2 :], link))


def paragraph(sentences: Iterable[str]) -> str:
    """Empty ones are left out."""
    return _chained(list(filter(None, sentences)), lambda first, rest: say("{first} {rest}", first=first, rest=rest))


def lines(sentences: Iterable[str]) -> str:
    return _chained(list(sentences), lambda first, rest: say("{first}\n{rest}", first=first, rest=rest))


def with_commas(names: Iterable[str]) -> str:
    return _chained(list(names), lambda first, rest: say("{first}, {rest}", first=first, rest=rest))


def with_semicolons(parts: Iterable[str]) -> str:
    return _chained(list(parts), lambda first, rest: say("{first}; {rest}", first=first, rest=rest))


def listed(names: Sequence[str], conjunction: str = "and") -> str:
    if len(names) < 2:
        return with_commas(names)
    if conjunction == "or":
        return say("{others} or {last}", others=with_commas(names[:-1]), last=names[-1])
    return say("{others} and {last}", others=with_commas(names[:-1]), last=names[-1])


def counted(number: float, noun: str) -> str:
    if number == 1:
        return say("1 {noun}", noun=say(noun))
    return say("{number:,.15g} {noun}s", number=number, noun=say(noun))


def duration(seconds: float) -> str:
    minutes, seconds = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    if hours:
        return say("{hours} h {minutes} min", hours=hours, minutes=minutes)
    if minutes:
        return say("{minutes} min {seconds} s", minutes=minutes, seconds=seconds)
    return say("{seconds} s", seconds=seconds)


def printable(text: str) -> str:
    """Keeps a name in a file from sending commands to a terminal."""
    return re.sub(r"[\0-\x09\x0b-\x1f\x7f-\x9f]", "\ufffd", text)
