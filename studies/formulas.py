"""LaTeX in an output, as MathML. A formula that would lose or hide any of its text is not typeset."""

import re

import nh3
from math_core import LatexError, LatexToMathML

# Bounded, so that an opening mark with no end costs little.
BLOCK = r"\$\$.{1,2000}?\$\$|\\\[.{1,2000}?\\\]"
PRICE = r"\d[\d,.]*(?:[,.;:)] | [^\W\d]{2}|[^\x00-\x7f]|/[a-z]{2})"
INLINE = (
    r"\\\(.{1,2000}?\\\)",
    rf"\$(?!\s|{PRICE})[^$\n]{{1,500}}(?<![\s\\])\$(?!\d)",
    r"\$ (?=[^$\n]{0,500}[\\^_])[^$\n]{1,500} \$(?!\d)",
)
FORMULA = re.compile("|".join((BLOCK, *INLINE)), re.DOTALL)
# After a closing $, this shows that it opened a variable, as in $HOME/$USER.
VARIABLE = re.compile(r"(?!th\b|s\b)[A-Za-z_{(]")
HIDES = re.compile(
    r"(?<!\\)%|\\(?:[hv]?phantom|(?:math)?[lrc]lap|smash|def|let|(?:re)?newcommand|hspace|m?kern|[hm]skip|label)\b"
)
AS_TEXT = re.compile(r"\\(?:text[a-z]*|mbox|operatorname|begin|end)\{[^{}]*\}")
# Maths drops the spaces between words. And \[1\] is how Markdown escapes a citation.
PROSE = re.compile(r"(?<![\\\w])[A-Za-z]{2,} +[A-Za-z]{3,}\b|^\\\[\d+\\\]$")
# The content security policy forbids the style attribute, so what a table of formulas needs of it becomes a class.
STYLE = re.compile(r' style="([^"]*)"')
CELL_STYLE = re.compile(r"text-(align): (left|right)|(border)-(left|right|top|bottom)")

_converter = LatexToMathML(fancy_error=False)
_cleaner = nh3.Cleaner(
    tags={
        *("math", "mi", "mn", "mo", "mtext", "mspace", "mrow", "mstyle", "mpadded", "menclose", "mfrac", "msqrt"),
        *("mroot", "msub", "msup", "msubsup", "munder", "mover", "munderover", "mmultiscripts", "mprescripts"),
        *("mtable", "mtr", "mtd"),
    },
    attributes={
        "*": {"displaystyle", "scriptlevel", "mathvariant", "accent", "accentunder", "linethickness", "notation"},
        "math": {"display"},
        "mo": {"form", "stretchy", "symmetric", "lspace", "rspace", "minsize", "maxsize", "movablelimits", "largeop"},
        "mspace": {"width"},
        "mtd": {"class", "columnspan"},
    },
)


def typeset(formula: str, after: str) -> str | None:
    """`formula` has its marks, and `after` is the text that follows it."""
    is_block = formula.startswith(("$$", "\\["))
    mark = 1 if formula[0] == "$" and not is_block else 2
    if (mark == 1 and VARIABLE.match(after)) or HIDES.search(formula) or PROSE.search(AS_TEXT.sub("", formula)):
        return None
    try:
        mathml = _converter.convert_with_local_state(formula[mark:-mark], displaystyle=is_block)
    except LatexError:
        return None
    return _cleaner.clean(STYLE.sub(_as_class, mathml))


def _as_class(style: re.Match[str]) -> str:
    names = ["-".join(filter(None, parts)) for parts in CELL_STYLE.findall(style[1])]
    return f' class="{" ".join(names)}"' if names else ""
