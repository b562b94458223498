"""Finds tells: an opening, an ending or a token that most of one system's outputs have and the others' lack."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal, NamedTuple

import regex

Kind = Literal["opening", "ending", "token"]

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
# A character of a script that has no spaces, a word, a tag or mask, or a symbol with its repeats.
# A citation such as [12] is taken apart, since its number varies and its brackets do not.
TOKEN = regex.compile(
    rf"(?V1)[{UNSPACED}]\p{{M}}*|[\w--[{UNSPACED}]]+|</?[\w|:]{{1,30}}>|\[(?!\d)\w{{1,30}}\]|(\S)\1*\p{{M}}*"
)
IS_UNSPACED = regex.compile(f"[{UNSPACED}]").match
PUNCTUATION = set(",.:;!?()'\"’-，。、：；！？（）")
CHARACTERS_READ = 1500  # From each end of a long output.
LONGEST_PHRASE = 12  # In tokens.
MOST_TOKENS_PER_SYSTEM = 3
MOST_SHARE_OF_OTHERS = 0.1
# The greatest chance that a feature falls so unevenly by luck. There are many more words than openings to try.
BY_LUCK, BY_LUCK_FOR_A_WORD = 0.002, 0.0001


@dataclass(frozen=True)
class Tell:
    system: str
    kind: Kind
    text: str
    outputs: int  # The system's outputs that have it.
    of_outputs: int
    others: int  # Other systems' outputs that have it, in the same cases.
    of_others: int


class Feature(NamedTuple):
    kind: Kind
    text: str


@dataclass
class _Sample:
    """One output, beside the other outputs of its case."""

    text: str
    features: set[Feature]
    in_case: Counter[Feature]
    others: int
    others_length: int


def find_tells(cases: Iterable[Mapping[str, str]]) -> list[Tell]:
    """Each case has its outputs by system, as raters will see them."""
    samples = defaultdict(list)
    for case in cases:
        texts = {system: _shortened(text) for system, text in case.items()}
        if len(texts) < 2:
            continue
        in_case, length = Counter[Feature](), sum(map(len, texts.values()))
        for system, text in texts.items():
            features = _features_of(text)
            in_case.update(features)
            samples[system].append(_Sample(text, features, in_case, len(texts) - 1, length - len(text)))
    return [tell for system in sorted(samples) for tell in _tells_of(system, samples[system])]


def _shortened(text: str) -> str:
    text = text if len(text) <= 2 * CHARACTERS_READ else f"{text[:CHARACTERS_READ]} {text[-CHARACTERS_READ:]}"
    return " ".join(text.split())


def _features_of(text: str) -> set[Feature]:
    tokens = list(TOKEN.finditer(text))
    words = [token[0] for token in tokens]
    features = {Feature("token", word) for word in set(words) if not IS_UNSPACED(word)}
    if not text.isascii():
        pairs = {first + second for first, second in pairwise(words) if IS_UNSPACED(second)}
        features |= {Feature("token", pair) for pair in pairs if IS_UNSPACED(pair) and pair in text}
    features |= {Feature("opening", text[: token.end()]) for token in tokens[:LONGEST_PHRASE]}
    features |= {Feature("ending", text[token.start() :]) for token in tokens[-LONGEST_PHRASE:]}
    return features


def _tells_of(system: str, samples: Sequence[_Sample]) -> list[Tell]:
    counts = Counter(feature for sample in samples for feature in sample.features)
    of_others = sum(sample.others for sample in samples)
    # Short outputs lack most common words, which is no tell beyond their length.
    own_length = sum(len(sample.text) for sample in samples) / len(samples)
    room_in_others = min(1, sum(sample.others_length for sample in samples) / of_others / max(1, own_length))
    candidates = []
    for feature, count in counts.items():
        if 2 * count <= len(samples):
            continue
        others = sum(sample.in_case[feature] for sample in samples) - count
        is_common_text = feature.kind == "token" and (feature.text[0].isalnum() or feature.text in PUNCTUATION)
        comparable = round(of_others * room_in_others) if is_common_text else of_others
        if others > MOST_SHARE_OF_OTHERS * comparable:
            continue
        if _fisher_p_value(count, len(samples), others, comparable) <= (
            BY_LUCK_FOR_A_WORD if is_common_text else BY_LUCK
        ):
            candidates.append(Tell(system, feature.kind, feature.text, count, len(samples), others, of_others))
    return _without_overlaps(candidates, samples)


def _fisher_p_value(count: int, total: int, others: int, of_others: int) -> float:
    """Fisher's exact test, one-sided."""
    have = count + others
    ways = sum(
        math.comb(total, hits) * math.comb(of_others, have - hits) for hits in range(count, min(total, have) + 1)
    )
    return ways / math.comb(total + of_others, have)


def _without_overlaps(candidates: list[Tell], samples: Sequence[_Sample]) -> list[Tell]:
    """Keeps the longest opening and ending that are about as common as the shortest, and a few tokens outside them."""
    tells: list[Tell] = []
    for kind in ("opening", "ending"):
        phrases = [tell for tell in candidates if tell.kind == kind]
        most = max((tell.outputs for tell in phrases), default=0)
        common = [tell for tell in phrases if tell.outputs >= 0.9 * most]
        longest = max(common, key=lambda tell: (len(tell.text), tell.text), default=None)
        # A canned reply is both the opening and the ending.
        if longest and all(longest.text != tell.text for tell in tells):
            tells.append(longest)
    room = len(tells) + MOST_TOKENS_PER_SYSTEM
    tokens = [tell for tell in candidates if tell.kind == "token"]
    for token in sorted(tokens, key=lambda tell: (-tell.outputs, tell.others, -len(tell.text), tell.text)):
        if len(tells) < room and not any(token.text in tell.text for tell in tells):
            holders = [sample.text for sample in samples if Feature("token", token.text) in sample.features]
            phrase = _shared_phrase(token.text, holders)
            if not any(phrase in tell.text or tell.text in phrase for tell in tells):
                tells.append(replace(token, text=phrase))
    return tells


def _shared_phrase(token: str, texts: list[str]) -> str:
    """Widens a token to the phrase around it that all of these texts hold, so that a slogan is reported once."""
    example = texts[0]
    spans = [match.span() for match in TOKEN.finditer(example)]
    starts, ends = {start for start, _ in spans}, {end for _, end in spans}
    start = min(place for place in starts if example.startswith(token, place) and place + len(token) in ends)
    end = start + len(token)
    for wider in sorted(place for place in ends if place > end)[:LONGEST_PHRASE]:
        if all(example[start:wider] in text for text in texts):
            end = wider
    for wider in sorted((place for place in starts if place < start), reverse=True)[:LONGEST_PHRASE]:
        if all(example[wider:end] in text for text in texts):
            start = wider
    return example[start:end]
