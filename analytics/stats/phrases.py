"""Statistics know no catalog. Their reasons and methods keep what they were made of, for a layer above to translate."""

from typing import Any, Protocol


class Phrase(str):
    template: str
    values: dict[str, Any]


def gettext_noop(template: str, /, **values: Any) -> str:
    """Like `str.format`, under a name that xgettext looks for."""
    phrase = Phrase(template.format(**values) if values else template)
    phrase.template, phrase.values = template, values
    return phrase


class Translatable(Protocol):
    @property
    def english(self) -> str: ...


# A caller can also give a name or a reason of its own, in a type of its own, which is passed on untouched.
Wording = str | Translatable
