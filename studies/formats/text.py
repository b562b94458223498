"""A file's bytes as lines of text."""

import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import IO

import chardet

from studies.formats.limits import MAX_LINE_LENGTH
from tenancy.refusals import Problem, Refusal, TooLarge
from tenancy.wording import say

BLOCK = 2**18
UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def encoding_of(start: bytes) -> str:
    found = chardet.detect(start, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=len(start) + 1)["encoding"]
    return "utf-8" if found in (None, "ascii") else str(found).lower()


def lines_in(blocks: Iterable[str]) -> Iterator[str]:
    def whole_lines(block: str) -> io.StringIO:
        if len(block) > MAX_LINE_LENGTH and not block.endswith("\n"):
            raise TooLarge(say("A line may be at most {most} MB.", most=MAX_LINE_LENGTH // 2**20))
        return io.StringIO(block)

    return chain.from_iterable(map(whole_lines, blocks))


def blocks_of(file: IO[bytes], encoding: str) -> Iterator[str]:
    """Each ends with a line, unless that line is past the limit, as a whole JSON array may be."""
    try:
        text = io.TextIOWrapper(file, encoding, errors="surrogateescape")
    except (LookupError, ValueError):
        raise Refusal(Problem(say("Name a text encoding, such as cp1252 or gb18030."), field="encoding")) from None
    line = 1
    try:
        while block := text.read(BLOCK):
            block += text.readline(MAX_LINE_LENGTH)
            if ("\0" in block or not block.isascii()) and (found := UNSTORABLE.search(block)):
                what = say("a NUL byte") if found[0] == "\0" else say("bytes")
                raise _not_text(line + block.count("\n", 0, found.start()), what, encoding)
            line += block.count("\n")
            # Files joined end to end each bring their byte order mark.
            yield block.removeprefix("\ufeff").replace("\n\ufeff", "\n")
    except UnicodeError:
        raise _not_text(line, say("bytes"), encoding) from None
    finally:
        if not file.closed:
            text.detach()


def _not_text(line: int, what: str, encoding: str) -> Refusal:
    advice = say("Save it as “CSV UTF-8”, or name its encoding, such as cp1252 (Western) or gb18030 (Chinese).")
    return Refusal(
        Problem(
            say(
                "This line holds {what} that cannot be read as {encoding} text. {advice}",
                what=what,
                encoding=encoding,
                advice=advice,
            ),
            line,
        )
    )
