"""The names of raters' languages. Babel has them all, so the catalog need not."""

from functools import cache

from babel import Locale
from django.utils.translation import get_language

from raters.terms.languages import NAMES


def language_name(code: str) -> str:
    return _locale(get_language()).languages.get(code, NAMES[code])


@cache
def _locale(language: str) -> Locale:
    return Locale.parse(language, sep="-")
