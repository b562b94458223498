"""Telling which lines of an output are code that has no fence around it, so that Markdown leaves them alone.

A line that is wrongly taken for code only shows its Markdown marks, while one that is missed may lose characters.
So the patterns lean toward code.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum, auto
from itertools import groupby

from studies.content.formulas import BLOCK, FORMULA, VARIABLE

LONGEST_LINE = 400  # A longer one is judged by its two ends, which bounds the patterns' work.
NAME = r"[A-Za-z_]\w*"
COMMANDS = (
    "sudo|apt|apt-get|yum|brew|pip3?|npm|npx|yarn|cargo|git|docker|kubectl|ls|cd|rm|cp|mv|grep|sed|awk|chmod|chown"
    "|mkdir|curl|wget|ssh|scp|rsync|gcc|xargs|python3?|echo|printf|wc|du"
)
# These are English words too, so they count only with something that a shell would be given.
WORDLIKE_COMMANDS = "find|cat|make|touch|source|export|set|tar|zip|sort|head|tail|kill|go|node|java|del|dir|copy"
SQL = "SELECT|FROM|WHERE|INSERT INTO|UPDATE|DELETE FROM|SET|VALUES|HAVING|(GROUP|ORDER) BY|([A-Z]+ )?JOIN|CREATE|ALTER"


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(f"(?:{pattern})" for pattern in patterns))


# These hold even in a line with backticks, which are then the program's own.
SURELY_CODE = _any_of(
    r"#\s?(include\s*[<\"]|define [A-Z_]|ifn?def |endif|pragma )|#!|#{7}|#[-=*]{3}",
    r">>> |/\*|\*/|//|@@ |(\+\+\+|---) [\w/]",
    r".*(\{|\*/)$|[})\]]+[;,]?$",
    rf"(const|let|var) {NAME} ?[=:]|{NAME}=\S|echo |for {NAME} in [`$]",
    rf"{NAME}([.:>-]+{NAME})*\(.*[(),;]( +(#|//).*)?$",
    rf"(async )?(def|func|fn|function) {NAME}\(",
)
LIKELY_CODE = _any_of(
    r"(class|if|elif|else|for|while|try|except|finally|with|lambda|case)\b.*(:|; ?(do|then))( +#.*)?$",
    r"import [\w.{*]|from [\w.]+ import |(return|raise|yield|assert)\b|(fi|done|esac|end|pass|break)$",
    r"(public|private|static|void|int|char|float|double|struct|typedef|package|using) [\w*]+ ?[\w*]*[ (=;,.\[]",
    r"(?![A-Z][a-z]+ ).*[=(*].*;( +(#|//).*)?$",
    rf"({SQL}) |select .*\bfrom\b|(RUN|COPY|CMD|ENV|WORKDIR|EXPOSE) ",
    rf"(\$ |\./)\w|({COMMANDS}) |({WORDLIKE_COMMANDS}) .*( -\w|[/|$=\"]|\.\w)|[a-z][\w.-]* (\S+ ){{0,3}}--?[A-Za-z]",
    rf"{NAME} (<- |= [a-z][\w.]{{3,}}\()",
    r"(?=.*\*)([\d*/,-]+ ){4}[\d*/,-]+( |$)",  # A crontab.
    rf"</?[A-Za-z]+[ >].*(?<=>)$|@{NAME}[.(\w]*(\(.*\))?$|[a-z_][\w-]*:( \S+)?$",
)
# It may as well be arithmetic, under a real heading.
ASSIGNMENT = re.compile(
    rf"(\*{{1,2}}(?=[a-z_])|[&$@])?{NAME}(\.\w+|->\w+|\[[^\]]*\])*"
    rf"(, ?\*?{NAME})*(: ?{NAME}(\[.*\])?)? ?[-+*/|&%:]{{0,2}}="
)
STRING = re.compile(r"(?<!\*)(?<![A-Za-z]{2})(\"[^\"]*\"|'[^']*')")
EMPHASIS = _any_of(
    r"(?<![0-9A-Za-z*(/)\]])\*\*(?![\s*/,)])[^*]+(?<![\s(])\*\*(?![0-9a-z*(])",
    # One star on each side may be a glob or a product, unless it starts with a capital or ends a sentence.
    r"(?<!\S)\*(?:[A-Z][a-z][^*]*\w\*(?!\S)|[a-z][a-z ]+\*[.!?]$)",
)
CODE_SPAN_OR_LINK = re.compile(r"`[^`]+`|\]\(https?://")
FENCE_OR_TABLE = re.compile(r"```|~~~|\|.*\|$")
HEADING = re.compile(r"(#{1,6})(?:[ \t]+(.*))?$")
COMMENT_WORDS = re.compile(r"[a-z]+(\b|_)|(TODO|FIXME|NOTE|XXX)\b|.*[a-z]\.$")
LIST_OR_QUOTE = re.compile(r"(?:(?:[-+*]|\d{1,9}[.)])[ \t]+|>[ \t]+)+")
SENTENCE = re.compile(r"[A-Z][a-z']*,? (?!=)\S+ \S|[A-Z][a-z]*( \w+)?[.:!?]$|\*[A-Z][^*]*\*$|[^\x00-\x7f]")
# Prose under a title would not start so: a lower-case word, a path, a glob, [section], "key":, Get-Item or Class.run.
STARTS_LIKE_CODE = re.compile(r'[a-z_./$]|\*\.|\[[a-z\d]|"\w+":|[A-Z][a-z]+-[A-Z]\w+ [-"$]|[A-Z]\w+\.[a-z_]')
OPENS_A_BODY = re.compile(r".*([:{(\[\\]|\bdo|\bthen)( +#.*)?$")


class Kind(Enum):
    BLANK = auto()
    PROSE = auto()
    CODE = auto()
    ASSIGNMENT = auto()
    COMMENT_OR_HEADING = auto()  # It starts with one #.
    SUBHEADING = auto()
    UNSURE = auto()  # It is code if it touches code.


def code_runs(lines: Sequence[str], formula_lines: Iterable[int]) -> Iterator[range]:
    """Yields each stretch of lines that is code, with the comments and the blank lines inside it."""
    kinds = [kind_of(line.strip()) for line in lines]
    _mark_bodies(lines, kinds)
    _mark_diffs(lines, kinds)
    for number in formula_lines:
        kinds[number] = Kind.PROSE
    _mark_comments(lines, kinds)
    _mark_neighbours(kinds)
    _mark_lone_comments(lines, kinds)
    start = 0
    for may_be_code, stretch in groupby(kinds, lambda kind: kind in (Kind.CODE, Kind.BLANK)):
        end = start + len(list(stretch))
        code = [number for number in range(start, end) if kinds[number] is Kind.CODE] if may_be_code else []
        if code:
            yield range(code[0], code[-1] + 1)
        start = end


def code_starts_at(line: str) -> int | None:
    """Returns where code starts in a list item or a quotation that holds nothing else."""
    marks = LIST_OR_QUOTE.match(line, len(line) - len(line.lstrip()))
    if marks and kind_of(line[marks.end() :].strip()) in (Kind.CODE, Kind.ASSIGNMENT):
        return marks.end()
    return None


def kind_of(line: str) -> Kind:
    """Classifies one stripped line, without looking at its neighbours."""
    if not line:
        return Kind.BLANK
    if len(line) > LONGEST_LINE:
        line = line[: LONGEST_LINE // 2] + line[-LONGEST_LINE // 2 :]
    if FENCE_OR_TABLE.match(line):
        return Kind.PROSE
    if heading := HEADING.match(line):
        words = heading[2] or ""
        if not words or re.match(r"[-=#*]{3}(?!\w)", words):  # A banner.
            return Kind.CODE
        if heading[1] != "#":
            return Kind.SUBHEADING
        return Kind.CODE if COMMENT_WORDS.match(words) or kind_of(words) is Kind.CODE else Kind.COMMENT_OR_HEADING
    if EMPHASIS.search(STRING.sub('""', line)) or (_has_formula(line) and not re.match(rf"({COMMANDS}) ", line)):
        return Kind.PROSE
    if SURELY_CODE.match(line):
        return Kind.CODE
    if CODE_SPAN_OR_LINK.search(line) and not re.match(f"({SQL}) ", line):
        return Kind.PROSE
    if LIKELY_CODE.match(line):
        return Kind.CODE
    if ASSIGNMENT.match(line):
        return Kind.ASSIGNMENT
    marks = LIST_OR_QUOTE.match(line)
    is_numbered = marks and line[0].isdigit()
    return Kind.PROSE if is_numbered or SENTENCE.match(line, marks.end() if marks else 0) else Kind.UNSURE


def _has_formula(line: str) -> bool:
    if "$" not in line and "\\" not in line:
        return False
    return any(not (match[0][0] == "$" and VARIABLE.match(line, match.end())) for match in FORMULA.finditer(line))


def lines_of_formulas(lines: Sequence[str]) -> Iterator[int]:
    """Yields the lines of each displayed formula. In code, $$ is a process's id and \\[ is a bracket."""
    text, number, position = "\n".join(lines), 0, 0
    for formula in BLOCK.finditer(text):
        number += text.count("\n", position, formula.start())
        position = formula.start()
        if "\n\n" not in formula[0] and kind_of(lines[number].strip()) is not Kind.CODE:
            yield from range(number, number + formula[0].count("\n") + 1)


def _indent(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip())].expandtabs(4))


def _mark_bodies(lines: Sequence[str], kinds: list[Kind]) -> None:
    """What is indented under `def f():`, or stands between /* and */, is code even if it reads as prose."""
    opener_indent, comment_start = None, None
    for number, line in enumerate(lines):
        text = line.strip()
        if not text:
            continue
        if text.startswith(("```", "~~~")):
            opener_indent = comment_start = None
            continue
        if opener_indent is not None and _indent(line) > opener_indent:
            kinds[number] = Kind.CODE
        else:
            opens = kinds[number] in (Kind.CODE, Kind.ASSIGNMENT) and OPENS_A_BODY.match(text[-LONGEST_LINE:])
            opener_indent = _indent(line) if opens else None
        if text.startswith("/*"):
            comment_start = number
        if comment_start is not None and "*/" in text:
            for inside in range(comment_start, number + 1):
                kinds[inside] = Kind.CODE if lines[inside].strip() else Kind.BLANK
            comment_start = None


def _mark_diffs(lines: Sequence[str], kinds: list[Kind]) -> None:
    """As bullets, an added line and a removed one would look the same."""
    for is_signed, stretch in groupby(range(len(lines)), lambda number: lines[number].startswith(("+ ", "- "))):
        numbers = list(stretch)
        if is_signed and len({lines[number][0] for number in numbers}) == 2:
            for number in numbers:
                kinds[number] = Kind.CODE


def _mark_comments(lines: Sequence[str], kinds: list[Kind]) -> None:
    """A line that starts with # is a heading only where it stands among prose."""
    written = [number for number, kind in enumerate(kinds) if kind is not Kind.BLANK]
    around = [Kind.BLANK, *(kinds[number] for number in written), Kind.BLANK]
    touching = [Kind.BLANK, *kinds, Kind.BLANK]
    for place, number in enumerate(written):
        above, below = touching[number], touching[number + 2]
        if kinds[number] is Kind.SUBHEADING:
            is_worded_as_comment = COMMENT_WORDS.match(lines[number].lstrip("# \t"))
            if Kind.CODE in (above, below) or (is_worded_as_comment and Kind.ASSIGNMENT in (above, below)):
                kinds[number] = Kind.CODE
        elif kinds[number] is Kind.COMMENT_OR_HEADING and (
            {Kind.CODE, Kind.ASSIGNMENT} & {around[place], around[place + 2]}
            or Kind.COMMENT_OR_HEADING in (above, below)
            or (below is Kind.UNSURE and not LIST_OR_QUOTE.match(lines[number + 1].lstrip()))
        ):
            kinds[number] = Kind.CODE


def _mark_lone_comments(lines: Sequence[str], kinds: list[Kind]) -> None:
    """Lines that start with # and stand between blank lines are comments if the nearest other line is like code."""

    def is_like_code(number: int) -> bool:
        if kinds[number] is Kind.UNSURE:
            return bool(STARTS_LIKE_CODE.match(lines[number].lstrip()))
        return kinds[number] is Kind.CODE

    written = [number for number, kind in enumerate(kinds) if kind is not Kind.BLANK]
    start = 0
    for kind, stretch in groupby([kinds[number] for number in written]):
        end = start + len(list(stretch))
        neighbours = written[max(0, start - 1) : start] + written[end : end + 1]
        if kind is Kind.COMMENT_OR_HEADING and any(map(is_like_code, neighbours)):
            for number in written[start:end]:
                kinds[number] = Kind.CODE
        start = end


def _mark_neighbours(kinds: list[Kind]) -> None:
    joins_code = (Kind.CODE, Kind.ASSIGNMENT, Kind.UNSURE, Kind.COMMENT_OR_HEADING)
    start = 0
    for joins, stretch in groupby(list(kinds), lambda kind: kind in joins_code):
        together = list(stretch)
        if joins and (Kind.CODE in together or Kind.ASSIGNMENT in together):
            kinds[start : start + len(together)] = [Kind.CODE] * len(together)
        start += len(together)
