"""Untrusted Markdown to HTML, the same way for every system.

Raw HTML shows as text and images are not fetched. Nothing that a system wrote may vanish or change meaning, since
that would count against it: line breaks, indents and link definitions all stay as written.
"""

import re
from collections.abc import Sequence
from html import escape
from typing import Any

import pygments
from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

from studies.markdown_rules import keep_what_was_written

MAX_HIGHLIGHTED = 20_000
RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")


def render_markdown(text: str, *, typeset: bool = True) -> str:
    html = _markdown.render(text, {"typeset": typeset})
    if not (right_to_left := len(RIGHT_TO_LEFT.findall(text))):
        return html
    # A browser would go by the first word, which may only be quoted.
    return f'<div dir="{"rtl" if 2 * right_to_left > sum(map(str.isalpha, text)) else "ltr"}">{html}</div>'


def _highlight(code: str, language: str, attributes: str) -> str:
    try:
        lexer = get_lexer_by_name(language if len(code) <= MAX_HIGHLIGHTED else "text", stripnl=False)
    except ClassNotFound:
        return ""
    return pygments.highlight(code, lexer, HtmlFormatter(nowrap=True))


def _text(renderer: RendererHTML, tokens: Sequence[Token], index: int, *_: Any) -> str:
    return re.sub(r"\n([ \t]*)", lambda m: "<br>\n" + "&nbsp;" * len(m[1].expandtabs(4)), escape(tokens[index].content))


def _link(renderer: RendererHTML, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
    # A rater's address is their credential, so it must not travel as a referrer.
    tokens[index].attrs |= {"rel": "noopener noreferrer nofollow", "target": "_blank"}
    return renderer.renderToken(tokens, index, options, env)


def _cell(renderer: RendererHTML, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
    # The content security policy forbids the style attribute that carries a column's alignment.
    if alignment := tokens[index].attrs.pop("style", None):
        tokens[index].attrs["class"] = str(alignment).replace("text-align:", "align-")
    return renderer.renderToken(tokens, index, options, env)


def _item(renderer: RendererHTML, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
    if tokens[index].info:  # Its own number, where a browser would count on from the first.
        tokens[index].attrs["value"] = tokens[index].info
    return renderer.renderToken(tokens, index, options, env)


_markdown = MarkdownIt("js-default", {"highlight": _highlight})
keep_what_was_written(_markdown)
_rules = {"text": _text, "link_open": _link, "list_item_open": _item, "th_open": _cell, "td_open": _cell}
for _name, _rule in _rules.items():
    _markdown.add_render_rule(_name, _rule)
