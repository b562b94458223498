"""Statistics know no catalog. Their reasons and methods keep what they were made of, for a layer above to translate."""

from typing import Any


class Phrase(str):
    template: str
    values: dict[str, Any]


def gettext_noop(template: str, /, **values: Any) -> str:
    """Like `str.format`, under a name that xgettext looks for."""
    phrase = Phrase(template.format(**values) if values else template)
    phrase.template, phrase.values = template, values
    return phrase
