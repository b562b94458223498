"""Telling which side of a pair an answer names, when it does so as the file's own columns do."""

import re
from collections.abc import Sequence

from juryroom.core.spelling import normalized

NOUNS = (
    "model|system|response|output|answer|option|completion|reply|text|summary|translation|candidate|assistant|"
    "version|variant|side|choice|generation|模型|系统|回答|回复|输出"
)
TAGS = "[abxy012]|first|second|left|right"
INITIALS = {"l": "left", "r": "right"}
COMPARISON = re.compile(r"\W*?(\w[\w ]*?) *(>>?|<<?) *(\w[\w ]*?)\W*")
NAMED_SIDE = re.compile(rf"(?:the_)?(?:(?:{NOUNS})_?)?({TAGS})(?:_(?:{NOUNS}|one))?")
TAGGED_TITLE = re.compile(rf"(?:.+_|.+(?=\d)|{NOUNS})?({TAGS})(?:_(?:{NOUNS}|name|id))?")
PRAISE = re.compile(r"(_(is|was))?_(better|best|wins|won|preferred)$|^prefer_|_?更好$")
USUAL_TAGS = {"a": 0, "1": 0, "first": 0, "left": 0, "b": 1, "2": 1, "second": 1, "right": 1}


def side_by_title(answer: str, titles: Sequence[str]) -> int | None:
    """Returns 0 or 1 if the answer is the title of the first or the second side's column."""
    names = [normalized(title).replace("_", "") for title in titles]
    name = PRAISE.sub("", normalized(answer)).replace("_", "")
    return names.index(name) if name and names.count(name) == 1 and not _is_negative(answer) else None


def side_named(answer: str, titles: Sequence[str] = ()) -> int | None:
    """Returns 0 or 1 for an answer such as "Response A", "output_2" or "A>B".

    The columns' own letters and numbers come first: between `model_0` and `model_1`, "1" is the second side.
    """
    if (side := side_by_title(answer, titles)) is not None:
        return side
    if compared := COMPARISON.fullmatch(answer[:100]):
        before, after = side_named(compared[1], titles), side_named(compared[3], titles)
        if {before, after} != {0, 1}:
            return None
        return before if ">" in compared[2] else after
    name = PRAISE.sub("", normalized(answer.removesuffix(".0")))
    named = NAMED_SIDE.fullmatch(INITIALS.get(name, name))
    if not named or _is_negative(answer):
        return None
    tags = [tagged[1] for title in titles if (tagged := TAGGED_TITLE.fullmatch(normalized(title)))]
    if len(set(tags)) == 2:
        if named[1] in tags:
            return tags.index(named[1])
        if "0" in tags and named[1].isdigit():
            return None
    return USUAL_TAGS.get(named[1])


def _is_negative(answer: str) -> bool:
    """Normalizing drops the sign, and -1 is not 1."""
    return answer.startswith(("-", "−", "–"))
