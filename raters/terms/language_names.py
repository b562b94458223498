"""The names of raters' languages. Babel has them all, so the catalog need not."""

import html
from functools import cache

from babel import Locale
from django.utils.translation import get_language

from juryroom.core.wording import Sentence
from raters.terms.languages import NAMES


class _Name(Sentence):
    code: str

    def __str__(self) -> str:
        return _locale(get_language()).languages.get(self.code, self.template)

    def __html__(self) -> str:
        return html.escape(str(self))


def language_name(code: str) -> str:
    name = _Name(NAMES[code])
    name.code, name.template, name.values = code, NAMES[code], {}
    return name


@cache
def _locale(language: str) -> Locale:
    return Locale.parse(language, sep="-")
