"""The methods and reasons that the statistics name. The results turn each phrase into a message, in any language."""

from dataclasses import dataclass
from typing import Protocol


@dataclass(init=False)
class Phrase:
    code: str  # The English, with `str.format`'s named fields. It is the message id in the catalog.
    params: dict[str, object]

    def __init__(self, code: str, /, **params: object) -> None:
        self.code, self.params = code, params

    def __str__(self) -> str:
        return self.english

    @property
    def english(self) -> str:
        return self.code.format(**self.params)


class Translatable(Protocol):
    @property
    def english(self) -> str: ...


# A caller may give a message of its own as a method or a reason. It is passed on untouched.
Wording = str | Translatable
