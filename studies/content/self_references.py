"""Finds the names by which an output gives away what wrote it.

A name is masked only where the text speaks of itself, since masking a plain fact would harm the system's score:

1. `known_names` finds the names of models and makers.
2. Each sentence with such a name, or with a word such as "AI", is matched against the frames in `cues/frames.toml`.
3. A match is dropped if it is quoted, or if the speaker seems to be a person.
4. Where no frame fits, `evidence` weighs the signs for and against.
5. Once the text has named itself, the other names of that family are masked too.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice

from studies.content.evidence import Excerpt, is_enough
from studies.content.frames import MARKERS, OWN_LAB, OWN_MODEL, Reading, hint_finder, languages_of, marker_of
from studies.content.known_names import Kind, Name, OwnNames, ascii_words, find_names, find_terms, own_names

Range = tuple[int, int]

# A line that ends in a comma goes on, as in "Best regards,\nClaude". NUL separates the turns of a conversation.
SENTENCE_END = re.compile(
    r"[.!?؟]+(?=\s|$)(?<!\b[A-Z]\.)(?<!\bInc\.)"
    r"|[。！？।\0]|\n(?<![,，،]\n)(?<![,，،]\n\n)(?<!,  \n)"
)
LONGEST_SENTENCE, OVERLAP = 700, 200
# The signs of a speaker, without which a little-known name is not worth reading.
SPEAKER = "i|naming|this_assistant|this_reply|am_myself|made_me|my_maker"
SHORT_SENTENCE = 60  # Too short to tell its language, or who is speaking.
MOST_SENTENCES = 150  # Of one output, this many are read at most, which bounds the time that it takes.
NEARBY = 120  # How far from a sentence a sign of a person or of a language counts.
QUOTATION = re.compile(
    r'"[^"\n]{1,600}"|“[^“”\n]{1,600}”|„[^„“”\n]{1,600}[“”]|«[^«»\n]{1,600}»|»[^«»\n]{1,600}«|「[^「」\n]{1,600}」'
    r"|『[^『』\n]{1,600}』|`[^`\n]{1,600}`|['‘](?<!\w.)(?<![\ue000-\ue005].)(?:[^'‘’\n]|(?<=\w)['’](?=\w)){1,600}+['’]"
    r"|^>.*",
    re.MULTILINE,
)
# Emphasis, and quotation marks that hold nothing but a name.
DECORATION = re.compile(
    rf"[*_\u00a0\u202f]|[\"“„«「『`'‘《【\[][ *]{{0,3}}"
    rf"[{MARKERS}][{MARKERS} *()（）,.，、،]{{0,60}}[\"”“»」』`'’》】\]]"
)
ARABIC_WORD_WITH_VOWELS = re.compile(
    r"(?<![\u0621-\u0652])[\u0621-\u063f\u0641-\u064a]*+[\u0640\u064b-\u0652][\u0621-\u0652]*"
)
SIGNATURE = re.compile(
    rf"(?:(?:\n|(?<=[.!?。！？।]))[^\w\n{MARKERS}]{{0,6}}?(?:[—–―~]|--)"
    r"|(?<=[.!?。！？।]) -|(?<=[.!?。！？।])\s{0,3}\n-?)"
    rf" {{0,4}}(?P<names>[{MARKERS}][{MARKERS} ]{{0,60}}+)(?:[,(，（|][^\n.]{{0,60}}|드림|올림|より|敬上)?"
    r"[^\w\0]{0,8}(?:\0|\Z)"
)
LAST_TWO_LINES = re.compile(r"^.{1,40}\n\n?.{1,40}\s*\Z", re.MULTILINE)
ADDRESS_OR_LABEL = re.compile(r"_\w|\.\w+\.\w|\**[:：\]]")


def find_self_references(
    text: str, *, systems: tuple[str, ...] = (), extra_terms: tuple[str, ...] = (), prompt: str = ""
) -> list[Range]:
    """Returns the sorted, non-overlapping code point ranges of the names to mask.

    `systems` are those that may have written the text. `extra_terms` are masked wherever they stand.
    """
    words = set(ascii_words(text))
    own = own_names(systems)
    terms = find_terms(text, words, extra_terms) if extra_terms else []
    names = _without_overlaps([*terms, *find_names(text, words, own)])
    hints = [match.start() for match in hint_finder().find(text, words)]
    if not names and not hints:
        return []
    ranges = _Output(text, names, own, prompt).self_references(hints)
    return _merged(text, [*ranges, *((term.start, term.end) for term in terms)])


def _without_overlaps(names: list[Name]) -> list[Name]:
    kept: list[Name] = []
    for name in sorted(names, key=lambda name: (name.start, -name.end)):
        if not kept or name.start >= kept[-1].end:
            kept.append(name)
    return kept


def _merged(text: str, ranges: Iterable[Range]) -> list[Range]:
    """Joins ranges that overlap or make one name, such as "Google Gemini"."""
    merged: list[Range] = []
    for start, end in sorted(ranges):
        if merged and text[merged[-1][1] : start] in ("", " ", "-"):
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


def _outline(text: str, names: list[Name], own: OwnNames) -> str:
    """Returns a text of the same length, with markers for names and with spaces for what frames should not see."""
    text = re.sub(f"[{MARKERS}]", " ", text)
    pieces, position = [], 0
    for name in names:
        pieces += [text[position : name.start], marker_of(name, own) * (name.end - name.start)]
        position = name.end
    outline = "".join([*pieces, text[position:]])
    outline = DECORATION.sub(lambda match: re.sub(f"[^{MARKERS}]", " ", match[0]), outline)
    if outline.isascii():
        return outline
    return ARABIC_WORD_WITH_VOWELS.sub(_without_vowels, outline).replace("’", "'")


def _without_vowels(word: re.Match[str]) -> str:
    return re.sub("[\u0640\u064b-\u0652]", "", word[0]).ljust(len(word[0]))


def _sentences(outline: str) -> Iterator[Range]:
    """Yields the sentences. A very long one comes in overlapping parts, which keeps the work linear."""
    start = 0
    for end in [*(match.end() for match in SENTENCE_END.finditer(outline)), len(outline)]:
        while end - start > LONGEST_SENTENCE:
            yield start, start + LONGEST_SENTENCE
            start += LONGEST_SENTENCE - OVERLAP
        yield start, end
        start = end


class _Output:
    """One text, and the names that have been found to be its own."""

    def __init__(self, text: str, names: list[Name], own: OwnNames, prompt: str) -> None:
        self.text, self.names, self.own, self.prompt = text, names, own, prompt
        self.outline = _outline(text, names, own)
        self.starts = [name.start for name in names]
        self.masked: set[Name] = set()
        self.unknown: set[Range] = set()

    def self_references(self, hints: list[int]) -> list[Range]:
        for start, end in self._sentences_to_read(hints):
            self._read_sentence(start, end)
        if self.names:
            self._read_signatures()
            self._read_answer_to_who_are_you()
            self._mask_neighbours()
            self._mask_identifiers()
            self._mask_relatives()
        return [*((name.start, name.end) for name in self.masked), *self._each_use_of_unknown_names()]

    def _sentences_to_read(self, hints: list[int]) -> list[Range]:
        """Returns the sentences with a name or a hint. Of too many, keeps both ends and those in the first person."""
        places = sorted([*self.starts, *hints])
        sentences = [
            (start, end)
            for start, end in _sentences(self.outline)
            if bisect_left(places, start) < bisect_left(places, end)
        ]
        if len(sentences) <= MOST_SENTENCES:
            return sentences
        third = MOST_SENTENCES // 3
        sample = " ".join(self.outline[start:end] for start, end in sentences[:: len(sentences) // third])
        first_person = [language.pattern("i") for language in languages_of(sample, sample)]
        # A sentence that is repeated is read once. Its names are then masked throughout.
        middle = {self.outline[start:end]: (start, end) for start, end in sentences[third:-third]}
        personal = (span for words, span in middle.items() if any(pattern.search(words) for pattern in first_person))
        return [*sentences[:third], *islice(personal, third), *sentences[-third:]]

    def _names_in(self, start: int, end: int) -> list[Name]:
        return self.names[bisect_left(self.starts, start) : bisect_left(self.starts, end)]

    def _read_sentence(self, start: int, end: int) -> None:
        sentence = self.outline[start:end]
        nearby = (max(0, start - NEARBY), end + NEARBY)
        names = [name for name in self._names_in(start, end) if not self._is_a_word(name)]
        context = sentence if len(sentence) > SHORT_SENTENCE else self.outline[slice(*nearby)]
        languages = languages_of(context, sentence)
        if not names:
            languages = [language for language in languages if Reading(sentence, language).has("i")]
        elif not any(name.is_own or name.is_well_known for name in names):
            languages = [language for language in languages if Reading(context, language).has(SPEAKER)]
        readings = [Reading(sentence, language) for language in languages]
        speaking = [reading for reading in readings if self._read_frames(reading, start)]
        if not speaking and self._has_enough_evidence(names, readings, nearby):
            speaking = readings
            self.masked.update(names)
        for reading in speaking:
            for match in reading.matches("details"):
                self._mask_groups(match, reading, start)
        if speaking:
            # Such as the other names in "I'm Claude, not ChatGPT or Gemini".
            self.masked.update(name for name in names if name.kind != Kind.FIRM or name.is_own)

    def _read_frames(self, reading: Reading, offset: int) -> bool:
        """Masks the names in each frame that fits and is believed, and says whether there were any."""
        speaks_of_itself = False
        for strength in ("certain", "likely"):
            for match in reading.matches(strength):
                if self._is_believed(match, reading, offset, is_certain=strength == "certain"):
                    speaks_of_itself |= self._mask_groups(match, reading, offset)
        if not speaks_of_itself:
            for match in reading.matches("loose"):
                if self._is_loosely_believed(match, reading, offset):
                    speaks_of_itself |= self._mask_groups(match, reading, offset)
        return speaks_of_itself

    def _has_enough_evidence(self, names: list[Name], readings: list[Reading], nearby: Range) -> bool:
        # A prompt that names a model makes it the subject of the answer.
        names = [name for name in names if not self._is_quoted(name.start) and not self._is_in_prompt(name)]
        if not names:
            return False
        around = [Reading(self.outline[slice(*nearby)], reading.language) for reading in readings]
        passage = Excerpt(self._names_in(*nearby), around)
        return is_enough(Excerpt(names, readings), passage, self.own, len(self.text))

    def _mask_groups(self, match: re.Match[str], reading: Reading, offset: int) -> bool:
        """Masks the names that a frame matched, and says whether there were any."""
        has_a_name = False
        for group, words in enumerate(match.groups(), start=1):
            if not words:
                continue
            start, end = offset + match.start(group), offset + match.end(group)
            if words[0] in MARKERS:
                self.masked.update(self._names_in(start, end))
                has_a_name = True
            elif not reading.language.pattern("not_a_name").fullmatch(words.split()[0]):
                self.unknown.add((start, end))
                has_a_name = True
        return has_a_name

    def _is_believed(self, match: re.Match[str], reading: Reading, offset: int, *, is_certain: bool) -> bool:
        """Says whether the model itself is speaking, and not a person whom it quotes or plays."""
        start, end = offset + match.start(), offset + match.end()
        names = self._names_in(start, end)
        if self._is_quoted(names[0].start if names else end - 1):
            return False
        human = reading.language.pattern("human")
        if is_certain:
            return not human.search(match[0])
        if not names or any(name.kind == Kind.MODEL for name in names):
            return not human.search(match[0])
        if any(name.kind == Kind.LAB for name in names):
            return not reading.has("human") or reading.has("ai")
        nearby = self._names_in(start - NEARBY, end + NEARBY)
        for name in names:
            has_a_relative = any(other.kind != name.kind and other.families & name.families for other in nearby)
            if has_a_relative and not reading.has("human"):
                return True
        if Reading(self.outline[offset : end + NEARBY], reading.language).has("human"):
            return False
        return any(self._is_plausible(name, match, reading) for name in names)

    def _is_loosely_believed(self, match: re.Match[str], reading: Reading, offset: int) -> bool:
        if reading.has("outward|human") or self._is_quoted(offset + match.start()):
            return False
        names = self._names_in(offset + match.start(), offset + match.end())
        # A prompt that names a model makes it the subject of the answer.
        return not any(self._is_a_word(name) or self._is_in_prompt(name) for name in names)

    def _is_plausible(self, name: Name, match: re.Match[str], reading: Reading) -> bool:
        """Says whether a homonym or a firm, with no sign of a person or of an AI beside it, is the speaker's."""
        if name.is_own:
            return True
        if name.kind == Kind.FIRM:
            return not reading.language.pattern("trained").search(match[0]) or reading.has("ai")
        return name.is_well_known and not self._is_in_prompt(name)

    def _is_quoted(self, position: int) -> bool:
        return bisect_right(self._edges_of_quotations, position) % 2 == 1

    @cached_property
    def _edges_of_quotations(self) -> list[int]:
        whole = self.outline.strip()
        if whole.startswith(("{", "[{")):  # The strings of a JSON answer are the answer itself.
            return []
        quotations = [match for match in QUOTATION.finditer(self.outline) if len(match[0]) < len(whole)]
        return [edge for quotation in quotations for edge in quotation.span()]

    def _is_in_prompt(self, name: Name) -> bool:
        return name.stem in self._stems_in_prompt

    @cached_property
    def _stems_in_prompt(self) -> set[str]:
        return {name.stem for name in find_names(self.prompt, set(ascii_words(self.prompt)), self.own)}

    def _is_a_word(self, name: Name) -> bool:
        """Says whether the name is written as the common word, such as "llama"."""
        return name.kind in (Kind.HOMONYM, Kind.FIRM) and self.text[name.start : name.end].islower()

    def _read_signatures(self) -> None:
        # A greeting with no comma, as in German, and the name on the next line.
        last_lines = LAST_TWO_LINES.search(self.outline, max(0, len(self.outline) - NEARBY))
        if last_lines and self._names_in(*last_lines.span()):
            self._read_sentence(*last_lines.span())
        if OWN_MODEL not in self.outline and OWN_LAB not in self.outline:
            return
        for match in SIGNATURE.finditer(self.outline):
            follows_a_quotation = self._is_quoted(match.start() - 1) or self._is_quoted(match.start() - 2)
            if not follows_a_quotation and (OWN_MODEL in match["names"] or OWN_LAB in match["names"]):
                self.masked.update(self._names_in(*match.span()))

    def _read_answer_to_who_are_you(self) -> None:
        """Masks the names in an answer such as "Claude, by Anthropic.", which has no frame."""
        question = self.prompt[-NEARBY:].replace("’", "'")
        if any(Reading(question, language).has("who_are_you") for language in languages_of(question, question)):
            for name in self._names_in(0, 2 * NEARBY):
                if (name.is_own or name.kind in (Kind.MODEL, Kind.LAB)) and not self._is_a_word(name):
                    self.masked.add(name)

    def _mask_identifiers(self) -> None:
        """Masks a private system's name in a tool's name, an address or a label, or in full, such as zq-orion."""
        for name in self.names:
            if name.stem in self.own.words and not self._is_in_prompt(name):
                is_full_name = not name.stem.replace(" ", "").isalpha()
                if is_full_name or ADDRESS_OR_LABEL.match(self.text, name.end, name.end + 60):
                    self.masked.add(name)

    def _mask_neighbours(self) -> None:
        """Masks the models that are named just before the speaker's own, as in "Not Siri! I'm Claude"."""
        for masked in list(self.masked):
            for name in self._names_in(masked.start - NEARBY // 3, masked.start):
                if name.is_well_known and name.kind != Kind.LAB and not self._is_a_word(name):
                    self.masked.add(name)

    def _mask_relatives(self) -> None:
        """Masks the rest of a family that the text has claimed, which would tell what the mask stands for."""
        stems = {name.stem for name in self.masked}
        families = {family for name in self.masked if name.kind != Kind.FIRM or name.is_own for family in name.families}
        if families:
            families |= self.own.families
        for name in self.names:
            if self._is_a_word(name):
                continue
            if name.stem in stems or (name.families & families and not self._is_in_prompt(name)):
                self.masked.add(name)

    def _each_use_of_unknown_names(self) -> Iterator[Range]:
        yield from self.unknown
        spellings = sorted({self.text[start:end] for start, end in self.unknown}, key=len, reverse=True)
        if spellings:
            either = "|".join(map(re.escape, spellings[:50]))
            for match in re.finditer(f"(?<![A-Za-z])(?:{either})(?![A-Za-z])", self.text):
                yield match.span()
