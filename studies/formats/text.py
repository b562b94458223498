"""Decodes a file's bytes into lines of text."""

import io
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import IO

import chardet

from juryroom.core.errors import Problem, Refusal, TooLarge
from juryroom.core.messages import Message, Text
from studies.content.json_values import UNSTORABLE
from studies.formats.limits import MAX_LINE_LENGTH

# What the console offers. The API and the command take any name that Python knows.
ENCODINGS = {
    "utf-8": Message("Unicode (UTF-8)"),
    "cp1252": Message("Western European (Windows-1252)"),
    "cp1250": Message("Central European (Windows-1250)"),
    "cp1257": Message("Baltic (Windows-1257)"),
    "cp1254": Message("Turkish (Windows-1254)"),
    "cp1251": Message("Cyrillic (Windows-1251)"),
    "cp1253": Message("Greek (Windows-1253)"),
    "cp1255": Message("Hebrew (Windows-1255)"),
    "cp1256": Message("Arabic (Windows-1256)"),
    "cp1258": Message("Vietnamese (Windows-1258)"),
    "cp874": Message("Thai (Windows-874)"),
    "mac_roman": Message("Western European (Mac)"),
    "gb18030": Message("Simplified Chinese (GB18030)"),
    "big5": Message("Traditional Chinese (Big5)"),
    "cp932": Message("Japanese (Shift JIS)"),
    "cp949": Message("Korean (EUC-KR)"),
}
BLOCK = 2**18


def detect_encoding(start: bytes) -> str:
    """Asks for the encoding where chardet's guess is under its own bar, as a wrong one garbles text without a trace."""
    guess = chardet.detect(start, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=len(start) + 1)
    if not start or guess["encoding"] in (None, "ascii"):
        return "utf-8"
    if guess["confidence"] < chardet.MINIMUM_THRESHOLD:
        message = Message(
            "The file is not Unicode, and its text does not show which encoding it has. Name it, such as cp1252 "
            "(Western European) or gb18030 (Chinese): under Encoding in the console, in the API’s `encoding` field, "
            "or with --encoding. Or save the file as “CSV UTF-8”."
        )
        raise Refusal(message)
    return str(guess["encoding"]).lower()


def split_lines(blocks: Iterable[str]) -> Iterator[str]:
    def whole_lines(block: str) -> io.StringIO:
        if len(block) > MAX_LINE_LENGTH and not block.endswith("\n"):
            raise TooLarge(Message("A line may be at most {most} MB.", most=MAX_LINE_LENGTH // 2**20))
        return io.StringIO(block)

    return chain.from_iterable(map(whole_lines, blocks))


def decode_blocks(file: IO[bytes], encoding: str) -> Iterator[str]:
    """Yields text in blocks that end with a line, unless that line is past the limit, as a whole JSON array may be."""
    try:
        text = io.TextIOWrapper(file, encoding, errors="surrogateescape")
    except (LookupError, ValueError):
        raise Refusal(Problem(Message("Name a text encoding, such as cp1252 or gb18030."), field="encoding")) from None
    line = 1
    try:
        while block := text.read(BLOCK):
            block += text.readline(MAX_LINE_LENGTH)
            if ("\0" in block or not block.isascii()) and (match := UNSTORABLE.search(block)):
                unreadable = Message("a NUL byte") if match[0] == "\0" else Message("bytes")
                raise _not_text(line + block.count("\n", 0, match.start()), unreadable, encoding)
            line += block.count("\n")
            # Files joined end to end each bring their byte order mark.
            yield block.removeprefix("\ufeff").replace("\n\ufeff", "\n")
    except UnicodeError:
        raise _not_text(line, Message("bytes"), encoding) from None
    finally:
        if not file.closed:
            text.detach()


def _not_text(line: int, unreadable: Text, encoding: str) -> Refusal:
    advice = Message("Save it as “CSV UTF-8”, or name its encoding, such as cp1252 (Western) or gb18030 (Chinese).")
    message = Message(
        "This line holds {what} that cannot be read as {encoding} text. {advice}",
        what=unreadable,
        encoding=encoding,
        advice=advice,
    )
    return Refusal(Problem(message, line))
