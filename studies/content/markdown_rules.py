"""Where Markdown would eat what a system wrote, these rules keep it. Outputs often hold code with no fence."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import zip_longest

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, table
from markdown_it.rules_block.table import escapedSplit, getLine
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.rules_inline.state_inline import Delimiter
from markdown_it.token import Token
from pygments.lexers import get_all_lexers

from studies.content.formulas import BLOCK, FORMULA, OPENS_A_BLOCK, typeset
from studies.content.literal_lines import MARK, keep_literal_lines

C_TYPES = ("int", "char", "void", "float", "double", "long", "const", "FILE")
STARS = (
    r"(?<=[0-9A-Za-z)])\*{1,2}(?=[0-9A-Za-z(])|(?<=\])\*{1,2}(?=[0-9A-Za-z(])|(?<=\w)\*(?=-\d)",  # 2*3
    r"\*{4,}",  # A hidden password, or a banner.
    r"""(?<=")\*\*?(?=")|(?<=')\*\*?(?=')|(?<=[\[{])\*(?=[\]}])""",  # "*", items[*]
    r"(?<=[a-z0-9][_-])\*(?![\w*])|\*(?=[_-][a-z0-9]+[.\s])",  # test_*, *_test.go
    r"(?<!\*)\*(?=args\b(?!\*))|\*\*(?=kwargs\b(?!\*))",
    r"(?<=[(/])\*(?![\w*])|\*(?=\.\w|/)|(?<=/)\*\*(?=/)|(?<=\.)\*(?=[?.$\\])",  # COUNT(*), src/**/*.py, a.*?
    *(rf"(?<=\b{name})\*(?!\*)|(?<=\b{name} )\*+(?=\w+ ?[=;,()\[])" for name in C_TYPES),
)
# By its first character. A backslash escapes only what models escape for Markdown's sake: my\_name, \$5 and 2 \* 3.
AS_WRITTEN = {
    "*": re.compile("|".join(STARS)),
    "$": re.compile(r"\$+"),
    "\\": re.compile(r"(?<=[A-Za-z]:)\\\S*|\\\\[\w.$-]{1,100}\\\S*|(?!\\_|\\\$\d|(?<= )\\\* )\\[^\n]?"),
    "_": re.compile(
        r"_{4,}|__(?:[a-z]\w{0,40}|[A-Z][A-Z0-9_]{0,40})__"
        r"|(?<!\w)_[a-z0-9]+_\w+|(?<=[.\[/])_+(?=[a-z])|(?<= \*)_(?=[a-z])"
        r"|(?<=([\^;=@-]))_{1,3}(?=\1)|(?<=>)_(?=<)"  # ^_^
    ),
    "~": re.compile(r"~{3,}"),
    "!": re.compile(r"!\[[^\]\n]{0,500}\]\([^)\n]{0,2000}\)"),  # An image, which is never fetched.
}
CJK = "[\u2018-\u201d\u3000-\u30ff\u4e00-\u9fff\uac00-\ud7af\uff00-\uffef]"
BOLD_BESIDE_CJK = re.compile(rf"(?<={CJK})\*\*(?!\*)|\*\*(?={CJK})")
PLAIN_LANGUAGES = ("plain", "plaintext", "txt")
DEEPEST_EMPHASIS = 8
CLOSINGS = {"$$": "$$", "\\[": "\\]"}
MOST_FORMULA_LINES = 60


def keep_what_was_written(markdown: MarkdownIt) -> None:
    markdown.disable(["entity", "image", "lheading", "newline", "reference"])
    # handlers[0](event) is no link.
    markdown.validateLink = lambda url: url.lower().startswith(("https://", "http://", "mailto:"))  # type: ignore[method-assign]
    markdown.normalizeLink = markdown.normalizeLinkText = lambda url: url  # type: ignore[method-assign, assignment]
    keep_literal_lines(markdown)
    for rule in (_formula, _verbatim, _bold_beside_cjk):
        markdown.inline.ruler.before("escape", rule.__name__, rule)
    markdown.block.ruler.at("table", _whole_table, {"alt": ["paragraph"]})
    markdown.block.ruler.before("paragraph", "formula_lines", _formula_lines, {"alt": ["paragraph"]})
    markdown.core.ruler.after("block", "first_line_of_code", _first_line_of_code)
    markdown.core.ruler.after("block", "end_of_heading", _end_of_heading)
    markdown.core.ruler.after("inline", "whole_inlines", _whole_inlines)


def _formula(state: StateInline, silent: bool) -> bool:
    """Typesets a formula. One that cannot be typeset keeps its backslashes, stars and underscores."""
    if state.src[state.pos] not in "$\\" or not (match := FORMULA.match(state.src, state.pos, state.posMax)):
        return False
    state.pos = match.end()
    if silent:
        return True
    if mathml := state.env["typeset"] and MARK not in match[0] and typeset(match):
        token = state.push("html_inline", "", 0)
        token.content, token.markup = mathml, match[0]
    else:
        state.pending += match[0]
    return True


def _verbatim(state: StateInline, silent: bool) -> bool:
    pattern = AS_WRITTEN.get(state.src[state.pos])
    if not (match := pattern and pattern.match(state.src, state.pos, state.posMax)):
        return False
    state.pending += "" if silent else match[0]
    state.pos = match.end()
    return True


def _bold_beside_cjk(state: StateInline, silent: bool) -> bool:
    """CommonMark wants a space beside punctuation, which these scripts never have."""
    if silent or not BOLD_BESIDE_CJK.match(state.src, at := state.pos, state.posMax):
        return False
    opens, closes = bool(state.src[at + 2 : at + 3].strip()), bool(state.src[at - 1 : at].strip())
    for _ in range(2):
        state.push("text", "", 0).content = "*"
        state.delimiters.append(Delimiter(ord("*"), 2, len(state.tokens) - 1, -1, opens, closes))
    state.pos += 2
    return True


def _whole_table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Markdown drops the cells that a row has beyond its header's. Such a table is shown as its lines."""
    tokens = len(state.tokens)
    if not (is_table := table(state, start, end, silent)) or silent:
        return is_table
    widths = [len(escapedSplit(getLine(state, at).strip().strip("|"))) for at in range(start + 1, state.line)]
    if max(widths) > widths[0]:
        del state.tokens[tokens:]
        _as_paragraph(state, start, state.line)
    return True


def _formula_lines(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A line of a formula may start with - or +, which Markdown would take for a list."""
    if not (opening := OPENS_A_BLOCK.search(BLOCK.sub("", getLine(state, start)))):
        return False
    closing = CLOSINGS.get(opening[0], "\\end")
    for last in range(start + 1, min(end, start + MOST_FORMULA_LINES)):
        line = getLine(state, last)
        if closing in line and not silent:
            _as_paragraph(state, start, last + 1)
        if closing in line or not line or line.startswith("```") or opening[0] in line:
            return closing in line
    return False


def _as_paragraph(state: StateBlock, start: int, end: int) -> None:
    state.line = end
    state.push("paragraph_open", "p", 1)
    inline = state.push("inline", "", 0)
    inline.content, inline.children = "\n".join(getLine(state, at) for at in range(start, end)), []
    state.push("paragraph_close", "p", -1)


def _first_line_of_code(state: StateCore) -> None:
    """What follows an opening fence is dropped, so it must be no more than a language's name."""
    for token in state.tokens:
        info = token.info.strip()
        if token.type == "fence" and info and not (info.lower() in _languages() and token.content.strip()):
            token.info, token.content = "", f"{info}\n{token.content}"


@cache
def _languages() -> set[str]:
    return {alias for _, aliases, *_ in get_all_lexers(plugins=False) for alias in aliases} | set(PLAIN_LANGUAGES)


def _end_of_heading(state: StateCore) -> None:
    """Markdown drops any #s that end a heading. They are its own mark only if they mirror those that start it."""
    lines = state.src.split("\n")
    for opening, inline in zip(state.tokens, state.tokens[1:], strict=False):
        if opening.type == "heading_open" and opening.map:
            last_word = lines[opening.map[0]].split()[-1]
            if not last_word.strip("#") and (last_word != opening.markup or not inline.content):
                inline.content += f" {last_word}"


def _whole_inlines(state: StateCore) -> None:
    for block in state.tokens:
        if block.type == "inline" and block.children:
            if max(token.level for token in block.children) > DEEPEST_EMPHASIS:
                block.children = [Token("text", "", 0, content=block.content)]
            else:
                block.children = list(_with_whole_links(block.children))


def _with_whole_links(tokens: list[Token]) -> Iterator[Token]:
    """A link's title would show only under a mouse, and a link with no text not at all."""
    title = ""
    for token, following in zip_longest(tokens, tokens[1:]):
        yield token
        if token.type == "link_open":
            title = str(token.attrs.pop("title", ""))
            if following.type == "link_close" or (following.type == "text" and not following.content.strip()):
                yield Token("text", "", 0, content=str(token.attrs["href"]))
        elif token.type == "link_close" and title:
            yield Token("text", "", 0, content=f' "{title}"')
