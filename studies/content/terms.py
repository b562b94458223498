"""Finds the words that the team asked to mask, however an output has spaced, encoded or emphasized them."""

import re
import unicodedata
from collections.abc import Collection
from functools import lru_cache

from studies.content.known_names import EDGES, lowered
from studies.content.ranges import Range, merged

# A reader does not see these inside a word: a soft hyphen, a character of no width, or Markdown's stars.
UNSEEN = r"[\u00ad\u200b-\u200d\u2060\ufeff*]{0,3}"
BETWEEN_WORDS = r"[*_]{0,3}(?:[-\u2010\u2011]|\s{0,20})[*_]{0,3}"
WORD_BREAK = re.compile(r"\s+|(?<=\w)[-\u2010\u2011_](?=\w)")
CAMEL_CASE_BREAK = "(?-i:(?<=[a-z])(?=[A-Z]))"
FULL_WIDTH_OFFSET = ord("\uff21") - ord("A")
NO_LETTER_OR_DIGIT = re.compile(r"[\W_]+")


def find_spellings(text: str, terms: Collection[str]) -> list[Range]:
    """Returns the merged ranges at which any of the terms stands as a whole word, in any letter case."""
    if not terms:
        return []
    letters = _letters_of(text)
    ranges = []
    for term in terms:
        term_letters, pattern = _search_for(term)
        if term.strip() and term_letters in letters:  # This is many times quicker than the pattern.
            ranges += [match.span() for match in pattern.finditer(text)]
    return merged(ranges)


def _letters_of(text: str) -> str:
    return NO_LETTER_OR_DIGIT.sub("", unicodedata.normalize("NFKD", text).casefold())


@lru_cache(maxsize=1000)
def _search_for(term: str) -> tuple[str, re.Pattern[str]]:
    term = unicodedata.normalize("NFC", term.strip())
    words = [UNSEEN.join(map(_any_form_of, word)) for word in WORD_BREAK.split(term)]
    start = end = ""
    for script, (not_before, ending) in EDGES.items():
        if re.match(script, lowered(term[:1])):
            start = f"(?:(?<!{not_before})|{CAMEL_CASE_BREAK})"
        if re.match(script, lowered(term[-1:])):
            end = f"(?:{ending}|{CAMEL_CASE_BREAK})"
    if term[-1:].isdigit():
        end = r"(?!\d)"
    return _letters_of(term), re.compile(start + BETWEEN_WORDS.join(words) + end, re.IGNORECASE)


def _any_form_of(character: str) -> str:
    forms = {character, unicodedata.normalize("NFD", character), unicodedata.normalize("NFKC", character)}
    if character.isascii() and character.isalnum():
        forms.add(chr(ord(character) + FULL_WIDTH_OFFSET))
    return f"(?:{'|'.join(map(re.escape, sorted(forms)))})"
