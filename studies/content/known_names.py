"""Finds every place where a text has the name of a model, a maker or a system, whatever it means there."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from enum import Enum
from functools import cache, lru_cache

from studies.content.makers import FAMILIES, family_of


class Kind(Enum):
    """The four lists of names in makers.toml."""

    MODEL = "models"
    HOMONYM = "homonyms"
    LAB = "labs"
    FIRM = "firms"


@dataclass(frozen=True)
class Name:
    """A name at a range of the text, with its version and its case ending."""

    start: int
    end: int
    stem: str  # As the table has it, in lower case.
    kind: Kind
    families: frozenset[str]
    is_own: bool  # It is of the family of a system that may have written the text.

    @property
    def is_well_known(self) -> bool:
        """Says whether a reader would take it for the name of a model or a lab with no other sign."""
        if self.kind == Kind.HOMONYM:
            return any(FAMILIES[key].famous for key in self.families if key in FAMILIES)
        return self.kind != Kind.FIRM


# Systems are often called these, and outputs use them in their everyday sense.
ROLES = {
    *("baseline", "candidate", "production", "prod", "staging", "control", "treatment", "current", "previous", "next"),
    *("old", "new", "human", "reference", "expert", "model", "system", "assistant", "default", "base", "test", "chat"),
    *("small", "medium", "large", "mini", "pro", "fast", "short", "long", "first", "second", "before", "after", "code"),
    *("the", "our", "with", "without", "prompt", "fine", "tuned", "finetuned", "zero", "few", "shot", "run", "version"),
}
EDITIONS = (
    "opus|sonnet|haiku|instant|pro|flash|lite|ultra|nano|turbo|mini|max|plus|large|medium|small|nemo|chat|instruct|"
    "coder|code|vision|preview|thinking|reasoner|advanced|scout|maverick|omni|air|bot|ai|llm|vl|oss|it|next|exp"
)
NUMBER = r"[a-z]?\d{1,3}(?:\.\d{1,2}){0,2}(?:x\d{1,2})?[a-z]?\+?"
# After a space, a word belongs to the name only if it has a capital, so that "Claude code" keeps its noun.
VERSION = re.compile(
    rf"(?:(?:[-‑ ]?(?:{NUMBER})|[-‑]\d{{4,8}}|[-‑](?:{EDITIONS})"
    rf"| (?:mini|(?=(?-i:[A-Z]))(?:{EDITIONS})))(?![a-z0-9])){{0,6}}",
    re.IGNORECASE,
)
SURNAME = re.compile(r" (?!I\b)[A-ZÀ-ÝА-Я][a-zà-ÿа-я]|[·・•]\w")
LATIN_LETTER = "a-zà-öø-ÿ"
# For the letters of a script: what may not come just before a name, and the endings and limit that come after it.
EDGES = {
    f"[{LATIN_LETTER}0-9]": (f"[{LATIN_LETTER}0-9]", f"(?![{LATIN_LETTER}])"),
    "[а-я]": ("[а-я]", "(?:ом|ой|ем|[аеиуыя])?(?![а-я])"),
    "[\u0621-\u064a]": ("[\u0621-\u0627\u0629-\u0643\u0645-\u0647\u0649\u064a]", "(?![\u0621-\u064a])"),
    "[\u0900-\u0963]": ("[\u0900-\u0963]", "(?![\u0900-\u0963])"),
    "[\u30a1-\u30fa\u30fc]": ("[\u30a1-\u30fa\u30fc]", "(?![\u30a1-\u30fa\u30fc])"),
    "[\uac00-\ud7a3]": ("[\uac00-\ud7a3]", ""),
}
FEW_WORDS = 8  # Looking for this many as plain text is quicker than one pass of a regular expression.
NOT_ASCII_LETTER = re.compile("[\u00c0-\u1fff\u2e80-\uffff]")
ASCII_LETTERS_ONLY = bytes(ord(chr(byte).lower()) if chr(byte).isalpha() and byte < 128 else 32 for byte in range(256))


def lowered(text: str) -> str:
    """Returns the text in lower case, with every character at the same position as before."""
    return text.replace("İ", "i").lower()


def ascii_words(text: str) -> list[bytes]:
    """Returns the runs of ASCII letters in lower case, many times faster than a regular expression would."""
    return text.encode("ascii", "replace").translate(ASCII_LETTERS_ONLY).split()


class WordFinder:
    """Finds any of many words, in any case and any script. It is very quick to tell that a text has none."""

    def __init__(self, words: Iterable[str], endings: dict[str, str] | None = None) -> None:
        self.words = sorted({lowered(word) for word in words}, key=lambda word: (-len(word), word))
        self._endings = endings or {}
        latin = [word for word in self.words if re.match("[0-9.]*[a-z]", word)]
        self._latin = self._compile(latin)
        self._others = self._compile([word for word in self.words if word not in latin])
        self._first_words = set()
        for word in latin:
            for ending in ("", *self._endings.get(word, "").split("|")):
                self._first_words.add(ascii_words(word + ending)[0])
        self._needs_other_scripts = all(NOT_ASCII_LETTER.search(word) for word in self.words if word not in latin)

    def _compile(self, words: list[str]) -> re.Pattern[str]:
        # Grouped by first letter, which comes first, so that the engine skips most of the text without a try.
        tails = defaultdict(list)
        for word in words:
            limit = next((after for script, (_, after) in EDGES.items() if re.match(script, word[-1])), "")
            if word[-1].isdigit():
                limit = r"(?!\d)"
            ending = f"(?:{self._endings[word]})?" if word in self._endings else ""
            tails[word[0]].append(re.escape(word[1:]) + ending + limit)
        branches = []
        for first, rests in tails.items():
            edge = next((f"(?<!{before}.)" for script, (before, _) in EDGES.items() if re.match(script, first)), "")
            branches.append(f"{re.escape(first)}{edge}(?:{'|'.join(rests)})")
        return re.compile("|".join(branches) or r"\A(?!)")

    def find(self, text: str, words_of_text: set[bytes]) -> list[re.Match[str]]:
        """`words_of_text` is the set of the text's `ascii_words`. The matches are in the text in lower case."""
        patterns = []
        if not self._first_words.isdisjoint(words_of_text):
            patterns.append(self._latin)
        if not self._needs_other_scripts or (not text.isascii() and NOT_ASCII_LETTER.search(text)):
            patterns.append(self._others)
        if not patterns:
            return []
        lower = lowered(text)
        if len(self.words) <= FEW_WORDS and not any(word in lower for word in self.words):
            return []
        return [match for pattern in patterns for match in pattern.finditer(lower)]


@dataclass(frozen=True)
class _Entry:
    spelling: str
    kind: Kind
    families: frozenset[str]


@cache
def _table() -> dict[str, list[_Entry]]:
    """Returns the table's entries by name in lower case. "Llama" and "LLaMA" are two entries of one name."""
    families = defaultdict(set)
    kinds = {}
    for key, family in FAMILIES.items():
        for kind in Kind:
            for spelling in getattr(family, kind.value):
                families[spelling].add(key)
                kinds[spelling] = kind
    table = defaultdict(list)
    for spelling, kind in kinds.items():
        entry = _Entry(spelling, kind, frozenset(families[spelling]))
        table[lowered(spelling)].append(entry)
        if re.search("[а-я]{3}а$", spelling):  # The last letter changes with the case.
            table[lowered(spelling)[:-1]].append(entry)
    return dict(table)


@cache
def _table_finder() -> WordFinder:
    endings = {}
    for stem, entries in _table().items():
        if len(stem) >= 6 and stem.isascii():
            # Polish cases, and for makers the German genitive too.
            endings[stem] = "s|a|u|em|iem" if entries[0].kind in (Kind.LAB, Kind.FIRM) else "m|em|iem"
    return WordFinder(_table(), endings)


@dataclass(frozen=True)
class OwnNames:
    """What the names of the systems say about what they may call themselves."""

    families: frozenset[str]
    words: frozenset[str]  # Those that are not in the table, such as "orion" for orion-3-70b.
    finder: WordFinder


@lru_cache(maxsize=2000)
def own_names(systems: tuple[str, ...]) -> OwnNames:
    families, words = set(), set()
    for system in systems:
        families.add(family_of(system))
        telling = [word for word in re.findall(r"[^\W\d_]+", lowered(system)) if _could_be_a_name(word)]
        for word in telling:
            for entry in _table().get(word, ()):
                if entry.kind != Kind.FIRM or family_of(system) not in FAMILIES:
                    families |= entry.families
        if telling and telling[0] not in _table():
            words.add(telling[0])
            words.add(lowered(system).strip())
    return OwnNames(frozenset(families), frozenset(words), WordFinder(words))


def _could_be_a_name(word: str) -> bool:
    return word not in ROLES and len(word) >= (3 if word.isascii() else 2)


@lru_cache(maxsize=200)
def _term_finder(terms: tuple[str, ...]) -> WordFinder:
    return WordFinder(term.strip() for term in terms if term.strip())


def find_terms(text: str, words_of_text: set[bytes], terms: tuple[str, ...]) -> list[Name]:
    """Returns each use of the lead's own terms, as the name of the system's model."""
    matches = _term_finder(terms).find(text, words_of_text)
    return [Name(*match.span(), match[0], Kind.MODEL, frozenset(), is_own=True) for match in matches]


def find_names(text: str, words_of_text: set[bytes], own: OwnNames) -> Iterator[Name]:
    """Yields the names of the table and of the systems. They may overlap."""
    for match in _table_finder().find(text, words_of_text):
        stem = match[0]
        while stem not in _table():
            stem = stem[:-1]
        written = text[match.start() : match.start() + len(stem)]
        entries = _table()[stem]
        entry = next((entry for entry in entries if entry.spelling == written), entries[-1])
        is_own = not own.families.isdisjoint(entry.families)
        is_plain_word = entry.kind in (Kind.HOMONYM, Kind.FIRM) or len(stem) <= 5
        if is_plain_word and written.islower() and written != entry.spelling and not is_own:
            continue
        yield from _completed(text, Name(*match.span(), stem, entry.kind, entry.families, is_own))
    for match in own.finder.find(text, words_of_text):
        yield from _completed(text, Name(*match.span(), match[0], Kind.HOMONYM, own.families, is_own=True))


def _completed(text: str, name: Name) -> Iterator[Name]:
    """Yields the name with its version, or nothing if it is part of another name, such as Claude Monet."""
    version = VERSION.match(text, name.end)
    if version and version[0]:
        is_a_model = name.kind == Kind.HOMONYM or (name.kind == Kind.LAB and re.search(r"\d", version[0]))
        kind = Kind.MODEL if is_a_model else name.kind
        yield replace(name, end=version.end(), kind=kind)
    elif name.kind in (Kind.MODEL, Kind.LAB) or not _has_a_surname(text, name):
        yield name


def _has_a_surname(text: str, name: Name) -> bool:
    if name.kind == Kind.FIRM or not SURNAME.match(text, name.end):
        return False
    next_word = re.match(r"\w*", text[name.end + 1 : name.end + 30])
    return not (next_word and lowered(next_word[0]) in _table())
