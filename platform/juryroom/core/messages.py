"""Messages that are worded later, in the language of whoever reads them.

Code that answers a request calls Django's `gettext` and `ngettext`. A `Message` is for the two cases that those do not
cover: text that is stored and read later, and text made by the packages that run without Django.
"""

import gettext
import html
import re
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from functools import lru_cache
from string import Formatter
from typing import Any, Protocol

CODE_SPAN = re.compile("`([^`]+)`")
SCRIPTS_MEET = re.compile("[\u4e00-\u9fff][A-Za-z0-9]|[A-Za-z0-9%][\u4e00-\u9fff]")
RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\u200f\u202b\u202e\u2067\ufb1d-\ufdff\ufe70-\ufefc]")


class Catalog(Protocol):
    def gettext(self, message: str, /) -> str: ...
    def ngettext(self, singular: str, plural: str, count: int, /) -> str: ...


ENGLISH: Catalog = gettext.NullTranslations()
_catalog = ENGLISH
_declared: dict[str, "Message"] = {}


def use_catalog(catalog: Catalog) -> None:
    """Django hands over `django.utils.translation` when it starts. Until then every message is in English."""
    global _catalog
    _catalog = catalog


class Message:
    """A gettext message id and its parameters. Like Django's lazy strings, `str()` words it in the active language."""

    def __init__(self, template: str, /, **params: object) -> None:
        """The template has `str.format`'s named fields. A parameter that is itself a message is translated too."""
        self.template, self.plural, self.count = template, "", 1
        self.code = ""  # Only a declared message has one.
        self.params: dict[str, Text] = {}
        for name, spec in _fields(template).items() if params else ():
            param = params[name]
            self.params[name] = param if isinstance(param, Message) else format(param, spec)

    def __str__(self) -> str:
        text = self._translate(_catalog)
        return _TextWithCode(text, self.__html__()) if "`" in text or RIGHT_TO_LEFT.search(text) else text

    def __format__(self, spec: str) -> str:
        return format(str(self), spec)

    def __html__(self) -> str:
        """Escapes it for a page. Only the template's own backticks mark code, as a parameter may be a user's text."""
        template = self._template_in(_catalog)
        params = {
            name: param.__html__() if isinstance(param, Message) else html.escape(_isolated(param))
            for name, param in self.params.items()
        }
        return self._fill_in(template, params, lambda text: CODE_SPAN.sub(r"<code>\1</code>", html.escape(text)))

    def __repr__(self) -> str:
        return f"Message({self.english!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Message) and self.english == other.english

    def __hash__(self) -> int:
        return hash(self.english)

    @property
    def english(self) -> str:
        """The wording for the API, the audit log and files, whatever language is active."""
        return self._translate(ENGLISH)

    def format(self, /, **params: Any) -> "Message":
        """Fills in a message that was written without its parameters."""
        message = Message(self.template, **params)
        message.code = self.code
        return message

    def as_json(self) -> dict[str, Any]:
        """A declared message also carries its English, for the day when its code is no longer known."""
        params = {name: param.as_json() if isinstance(param, Message) else param for name, param in self.params.items()}
        if self.code:
            return {"code": self.code, "params": params, "text": self.english}
        stored: dict[str, Any] = {"code": self.template, "params": params}
        return stored | {"plural": self.plural, "count": self.count} if self.plural else stored

    @staticmethod
    def from_json(stored: dict[str, Any]) -> "Message":
        if stored["code"] == "day":
            return Day(stored["params"]["moment"])
        if "text" in stored:
            declared = _declared.get(stored["code"])
            if declared is None or not _fields(declared.template).keys() <= stored["params"].keys():
                return StoredText(stored)
            message = declared.format()
        else:
            message = Message(stored["code"])
            message.plural, message.count = stored.get("plural", ""), stored.get("count", 1)
        for name, param in stored["params"].items():
            message.params[name] = Message.from_json(param) if isinstance(param, dict) else param
        return message

    def _template_in(self, catalog: Catalog) -> str:
        if self.plural:
            return catalog.ngettext(self.template, self.plural, self.count)
        return catalog.gettext(self.template)

    def _translate(self, catalog: Catalog) -> str:
        params = {
            name: param._translate(catalog) if isinstance(param, Message) else param
            for name, param in self.params.items()
        }
        return self._fill_in(self._template_in(catalog), params)

    def _fill_in(self, template: str, params: dict[str, str], mark_up: Callable[[str], str] = str) -> str:
        if not params:
            return mark_up(template)
        is_translated, text = template not in (self.template, self.plural), ""
        for literal, name, _, _ in _parsed(mark_up(template)):
            for piece in (literal, params[name] if name else ""):
                if is_translated and SCRIPTS_MEET.fullmatch(text[-1:] + piece[:1]):
                    text += " "  # Chinese takes a space where it meets a Latin name or a number.
                text += piece
        return text


class Day(Message):
    """The day of a moment in ISO format, written as the reader's language writes a date."""

    def as_json(self) -> dict[str, Any]:
        return {"code": "day", "params": {"moment": self.template}}

    def _template_in(self, catalog: Catalog) -> str:
        return catalog.gettext("{date.day} {date:%B %Y}").format(date=datetime.fromisoformat(self.template))


class StoredText(Message):
    """A stored message that is shown in the English that it was stored with, and is stored again as it was."""

    def __init__(self, stored: dict[str, Any]) -> None:
        super().__init__("{text}", text=stored["text"])
        self.stored = stored

    def as_json(self) -> dict[str, Any]:
        return self.stored


class _TextWithCode(str):
    """A template calls `str()` on a value before it looks for `__html__`, so the markup has to travel with the text."""

    markup: str

    def __new__(cls, text: str, markup: str = "") -> "_TextWithCode":
        self = super().__new__(cls, text)
        self.markup = markup or html.escape(text)
        return self

    def __html__(self) -> str:
        return self.markup


def _isolated(text: str) -> str:
    """Keeps a name in Arabic or Hebrew from changing places with the words and numbers beside it.

    These two marks do what `<bdi>` does, and can also stand in an attribute.
    """
    return f"\u2068{text}\u2069" if RIGHT_TO_LEFT.search(text) else text


@lru_cache(4096)
def _parsed(template: str) -> list[tuple[str, str | None, str | None, str | None]]:
    return list(Formatter().parse(template))


def _fields(template: str) -> dict[str, str]:
    """Returns the format specification of each named field."""
    return {name: spec or "" for _, name, spec, _ in _parsed(template) if name}


# Either a message of Juryroom's, or text that is shown as it is, such as a user's.
Text = str | Message


def plural(singular: str, plural: str, count: float, /, **params: object) -> Message:
    """The `ngettext` of messages. The templates can use the count as `{count}`, with commas between thousands."""
    message = Message(plural, count=f"{count:,.15g}", **params)
    # gettext chooses by whole numbers, and 1.5 takes the plural.
    message.template, message.plural, message.count = singular, plural, int(count) if count % 1 == 0 else 2
    return message


def declare(code: str, template: str) -> Message:
    """Returns a message for rows that are kept for good. They store its code, so its English can be reworded."""
    if code in _declared:
        raise ValueError(f"The message {code} is declared twice.")
    message = _declared[code] = Message(template)
    message.code = code
    return message


def in_english(text: Text) -> str:
    return text.english if isinstance(text, Message) else text


def worded(document: Any) -> Any:
    """Returns a copy of a JSON document in which each message is text, in the active language."""
    if isinstance(document, dict):
        return {key: worded(part) for key, part in document.items()}
    if isinstance(document, list | tuple):
        return [worded(part) for part in document]
    return str(document) if isinstance(document, Message) else document


def _joined(parts: Sequence[Text], join: Callable[[Text, Text], Text]) -> Text:
    """Joins the two halves of the list, so that a long one does not nest deeply."""
    if len(parts) < 2:
        return parts[0] if parts else ""
    return join(_joined(parts[: len(parts) // 2], join), _joined(parts[len(parts) // 2 :], join))


def paragraph(sentences: Iterable[Text | None]) -> Text:
    """Joins sentences, leaving out the empty ones."""
    return _joined(list(filter(None, sentences)), lambda first, rest: Message("{first} {rest}", first=first, rest=rest))


def lines(sentences: Iterable[Text]) -> Text:
    return _joined(list(sentences), lambda first, rest: Message("{first}\n{rest}", first=first, rest=rest))


def with_commas(names: Iterable[Text]) -> Text:
    return _joined(list(names), lambda first, rest: Message("{first}, {rest}", first=first, rest=rest))


def with_semicolons(parts: Iterable[Text]) -> Text:
    return _joined(list(parts), lambda first, rest: Message("{first}; {rest}", first=first, rest=rest))


def listed(names: Sequence[Text], conjunction: str = "and") -> Text:
    """Joins names as in "a, b and c"."""
    if len(names) < 2:
        return with_commas(names)
    if conjunction == "or":
        return Message("{others} or {last}", others=with_commas(names[:-1]), last=names[-1])
    return Message("{others} and {last}", others=with_commas(names[:-1]), last=names[-1])


def joined_by(conjunction: str, names: Sequence[Text]) -> Text:
    """Joins names as in "a and b and c"."""
    return _joined(names, lambda first, rest: listed([first, rest], conjunction))


def duration(seconds: float) -> Message:
    minutes, seconds = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    if hours:
        return Message("{hours} h {minutes} min", hours=hours, minutes=minutes)
    if minutes:
        return Message("{minutes} min {seconds} s", minutes=minutes, seconds=seconds)
    return Message("{seconds} s", seconds=seconds)
