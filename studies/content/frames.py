"""Turns the frames and the words in the folder `cues` into regular expressions, as they come to be needed."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from studies.content.known_names import Kind, Name, OwnNames, WordFinder
from studies.content.makers import FAMILIES

CUES = Path(__file__).with_name("cues")
# Frames are matched against a copy of the text in which each name is a run of one of these private characters.
MODEL, OWN_MODEL, LAB, OWN_LAB, FIRM, OWN_FIRM = MARKERS = "\ue000\ue001\ue002\ue003\ue004\ue005"
NEVER = "(?!)"
CAPITALIZED = r"(?-i:[A-ZÀ-ÝА-Я](?:[A-Za-zÀ-ÿА-я0-9&]|[-.](?=[A-Z0-9]))*+)"
WRITTEN_AS_A_NAME = rf"(?<![A-Za-zА-я0-9]){CAPITALIZED}(?: (?!I\b)(?:{CAPITALIZED}|\d[\d.]{{0,4}}(?<!\.))){{0,3}}+"
# A name that is not in the table, but that can only be a model's or a lab's.
COINED = (
    r"(?<![A-Za-z])(?-i:[A-Z][A-Za-z]{1,20}(?:GPT|LM|AI|Bot|Chat| AI| Labs?))(?:[- ]?\d[\w.]{0,5}(?<!\.))?(?![A-Za-z])"
)
SENTENCE_GAP = "."
CLAUSE_GAP = "[^,;:，、；：،—]"


def marker_of(name: Name, own_names: OwnNames) -> str:
    if name.kind == Kind.FIRM:
        return OWN_FIRM if name.is_own else FIRM
    # A system with a name such as "candidate" could be any well-known model.
    could_be_own = name.is_own or (own_names.families.isdisjoint(FAMILIES) and name.is_well_known)
    if name.kind == Kind.LAB:
        return OWN_LAB if could_be_own else LAB
    return OWN_MODEL if could_be_own else MODEL


def _run_of(markers: str) -> str:
    """Matches a name that ends in one of the markers, with any names that lead up to it, as in "Google's Gemini"."""
    any_name = f"[{MARKERS}]"
    leading = rf"(?:{any_name}++\s*+(?:'s|的|の|의|-)?\s*+){{0,2}}"
    return rf"(?<!{any_name}){leading}{any_name}++(?<=[{markers}])"


NAME_SLOTS = {
    "MODEL": f"{_run_of(MODEL + OWN_MODEL + LAB + OWN_LAB)}|{COINED}",
    "KNOWN": f"{_run_of(MARKERS)}|{COINED}",
    "LAB": _run_of(LAB + OWN_LAB + OWN_FIRM),
    "OURS": _run_of(MODEL + OWN_MODEL + LAB + OWN_LAB + OWN_FIRM),
    "OWN": _run_of(OWN_MODEL + OWN_LAB),
}


@cache
def read_cues(name: str) -> dict[str, Any]:
    return tomllib.loads((CUES / f"{name}.toml").read_text(encoding="utf-8"))


def _without_captures(pattern: str) -> str:
    return re.sub(r"(?<![\\\[])\((?!\?)(?![^\[\]]*\])", "(?:", pattern)


class Language:
    """One language's words, and the frames for its order of words."""

    def __init__(self, code: str) -> None:
        cues = read_cues(code)
        self.code = code
        self.hints: list[str] = cues["hints"].split()
        self.common_words = frozenset(cues.get("common", "").split())
        self.script = re.compile(cues["script"]) if "script" in cues else None
        self.same_letters = str.maketrans(*cues.get("same_letters", ("", "")))
        self._cues = cues
        self._patterns: dict[str, re.Pattern[str]] = {}

    def frames(self, strength: str) -> list[str]:
        shared = read_cues("frames")
        return [*shared[self._cues["order"]].get(strength, ()), *shared["any_order"][strength]]

    def pattern(self, slots: str) -> re.Pattern[str]:
        """Returns the pattern for a row of slots. Its groups are the names."""
        if slots not in self._patterns:
            self._patterns[slots] = re.compile(self._row(slots), re.IGNORECASE | re.DOTALL)
        return self._patterns[slots]

    def _row(self, slots: str) -> str:
        return r"\s*+".join(self._slot(slot) for slot in slots.split())

    def _slot(self, slot: str) -> str:
        if slot.startswith("~"):
            gap = SENTENCE_GAP if slot.startswith("~~") else CLAUSE_GAP
            return f"{gap}{{0,{slot.lstrip('~')}}}?"
        either = "|".join(self._choice(choice) for choice in slot.rstrip("?*").split("|"))
        if slot.endswith("*"):
            return rf"(?:(?:{either})\s*+){{0,4}}"
        return f"(?:{either})?" if slot.endswith("?") else f"(?:{either})"

    def _choice(self, name: str) -> str:
        shared = read_cues("frames")
        if name == "ANY":
            unknown = _without_captures(self._cues.get("unknown", NEVER))
            return f"({_run_of(MARKERS)}|{WRITTEN_AS_A_NAME}|{unknown})"
        if name in NAME_SLOTS:
            return f"({NAME_SLOTS[name]})"
        if name in shared["marks"]:
            return _without_captures(shared["marks"][name])
        if name in shared["phrases"]:
            return "|".join(self._row(slots) for slots in shared["phrases"][name])
        if name == "adjective" and "breaks" in self._cues["words"]:
            return rf"(?!{self._choice('breaks')})\w[\w-]*+"
        if name not in self._cues["words"]:
            return NEVER
        words = _without_captures(self._words(name)).replace(" ?", r"\s*").replace(" ", r"\s+")
        if not self._cues.get("spaces", True):
            return f"(?:{words})"
        # Not \b, since a cue may be empty or end in an apostrophe, and Hindi's vowel signs are not \w.
        letter = r"[\w\u0900-\u0963]" if self.code == "hi" else r"\w"
        edge = f"(?:(?<!{letter})|(?!{letter}))"
        return f"{edge}{self._cues.get('prefix', '')}(?:{words}){edge}"

    def _words(self, name: str) -> str:
        either = "|".join(self._cues["words"][name].strip().splitlines())
        return re.sub(r"\{([a-z_]+)\}", lambda reference: f"(?:{self._words(reference[1])})", either)


class Reading:
    """A sentence read in one language."""

    def __init__(self, sentence: str, language: Language) -> None:
        self.language = language
        self.sentence = sentence.translate(language.same_letters) if language.same_letters else sentence
        self._has: dict[str, bool] = {}

    def has(self, slots: str) -> bool:
        if slots not in self._has:
            self._has[slots] = bool(self.language.pattern(slots).search(self.sentence))
        return self._has[slots]

    def matches(self, strength: str) -> Iterator[re.Match[str]]:
        for needs, rows in _plans(self.language, strength):
            # Most frames are ruled out by a word that the sentence lacks, and so are never even compiled.
            if all(map(self.has, needs)) and all(map(self.has, rows[1:])):
                for row in rows:
                    pattern = self.language.pattern(row)
                    if pattern.groups:  # It has a name in it.
                        yield from pattern.finditer(self.sentence)


@cache
def _plans(language: Language, strength: str) -> list[tuple[list[str], list[str]]]:
    """Returns for each frame the classes of words that it cannot do without, and its rows of slots."""
    shared = read_cues("frames")
    plans = []
    for frame in language.frames(strength):
        needs = []
        for slot in frame.split():
            is_words = re.fullmatch("[a-z_|]+", slot) and slot not in shared["marks"]
            if is_words and slot not in ("stop", "clause", "an_ai"):  # Those rule out too little to be worth a search.
                needs.append("made" if slot == "maker_named" else slot)
        plans.append((needs, frame.split(" & ")))
    return plans


@cache
def all_languages() -> dict[str, Language]:
    return {path.stem: Language(path.stem) for path in sorted(CUES.glob("??.toml"))}


@cache
def hint_finder() -> WordFinder:
    """Finds the words that make a sentence worth reading even though it has no known name."""
    return WordFinder(hint for language in all_languages().values() for hint in language.hints)


def languages_of(passage: str, sentence: str) -> list[Language]:
    """Returns the languages that a sentence of a passage may be in. English is always one of them."""
    languages = all_languages().values()
    by_script = []
    if not passage.isascii():
        by_script = [language for language in languages if language.script and language.script.search(passage)]
    words = set(re.findall(r"\w+", passage.lower()))
    counts = {language: len(words & language.common_words) for language in languages if not language.script}
    most = max(counts.values())
    # A few words are too few to rule a language out.
    is_short = most < 3 and len(words) < 16 and len(passage) < 160 and len(sentence) < 80
    enough = 0 if is_short and not by_script else max(1, most * 0.6)
    return [*by_script, *(language for language, count in counts.items() if count >= enough or language.code == "en")]
