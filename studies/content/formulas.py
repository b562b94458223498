"""LaTeX in an output, as MathML. What might be no formula, or would lose any of its text, is not typeset."""

import re
from html import escape

import nh3
from math_core import LatexError, LatexToMathML

ENVIRONMENT = r"\{(?:align|equation|gather)\*?\}"
OPENS_A_BLOCK = re.compile(rf"\$\$|\\\[|\\begin{ENVIRONMENT}")
# Bounded, so that an opening mark with no end costs little.
BLOCK = re.compile(
    rf"(?<!\$)\$\$(?![$)]).{{1,2000}}?(?<!\$)\$\$(?!\$)|\\\[.{{1,2000}}?\\\]|\\begin{ENVIRONMENT}.{{1,2000}}?\\end{ENVIRONMENT}",
    re.DOTALL,
)
INSIDE = r"(?:\\.|[^$\n\\]){1,500}"
PRICE = r"\d[\d,.]*(?:[,.;:)*] |\*\*| [^\W\d]{2}|[^\x00-\x7f]|/[a-z]{2})(?![^$\n]{0,500}[\\^])"
INLINE = (
    r"\\\(.{1,2000}?\\\)",
    rf"\$(?![\s),.;]|{PRICE}){INSIDE}(?<!\s)\$(?!\d)",
    rf"(?<!\d)(?<!\d )\$ (?![a-z]{{2,}}\b){INSIDE} \$(?!\d)",
)
FORMULA = re.compile("|".join((BLOCK.pattern, *INLINE)), re.DOTALL)

# After a closing $, this shows that it opened a variable, as in $HOME/$USER.
VARIABLE = re.compile(r"(?!th\b|s\b)[A-Za-z_{(]")
REGULAR_EXPRESSION = re.compile(r"(?<=[/'\"^])\\[(\[]|.*?(?:\.[*+]|\[\^|\[\w-\w)", re.DOTALL)
HIDES = re.compile(
    r"(?<!\\)%|\\(?:[hv]?phantom|(?:math)?[lrc]lap|smash|def|let|(?:re)?newcommand|hspace|m?kern|[hm]skip|label)\b"
)
AS_TEXT = re.compile(r"\\(?:text[a-z]*|mbox|operatorname|begin|end)\{[^{}]*\}")
# Maths drops the spaces between words. And \[1\] is how Markdown escapes a citation.
PROSE = re.compile(r"(?<![\\\w])[A-Za-z]{2,} +[A-Za-z]{3,}\b|^\\\[\d+\\\]$")

# The content security policy forbids the style attribute, so what a table of formulas needs of it becomes a class.
STYLE = re.compile(r' style="([^"]*)"')
CELL_STYLE = re.compile(r"text-(align): (left|right)|(border)-(left|right|top|bottom)")
# Few devices have a font that stretches this over a formula, so the stylesheet draws it.
BAR = '<mo stretchy="true">\u0332</mo>'

_converter = LatexToMathML(fancy_error=False, macros={"pmb": r"\boldsymbol{#1}"})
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
        "mspace": {"width", "class"},
        "mtd": {"class", "columnspan"},
    },
)


def typeset(match: re.Match[str]) -> str | None:
    """Returns a match of FORMULA as MathML, or None. The result carries the formula as written, for a quote."""
    formula, is_block = match[0], bool(OPENS_A_BLOCK.match(match[0]))
    if formula.startswith("\\begin"):
        delimiter_length = 0
    elif formula[0] == "$" and not is_block:
        delimiter_length = 1
    else:
        delimiter_length = 2
    if (
        (delimiter_length == 1 and VARIABLE.match(match.string, match.end()))
        or (formula[0] == "\\" and REGULAR_EXPRESSION.match(match.string, *match.span()))
        or HIDES.search(formula)
        or PROSE.search(AS_TEXT.sub("", formula))
    ):
        return None
    try:
        mathml = _converter.convert_with_local_state(
            _prepare_latex(formula[delimiter_length : -delimiter_length or None]), displaystyle=is_block
        )
    except LatexError:
        return None
    mathml = _cleaner.clean(STYLE.sub(_as_class, mathml).replace(BAR, '<mspace class="stroke"/>'))
    return mathml.replace("<math", f'<math data-written="{escape(formula)}"', 1)


def _prepare_latex(latex: str) -> str:
    """The converter joins lines that no environment holds, refuses a tag there, and eats the space after \\%."""
    latex = re.sub(r"\\tag\{([^{}]*)\}", r"\\qquad\\text{(\1)}", re.sub(r"(?<!\\)(\\[%&$#_]) ", r"\1{} ", latex))
    is_loose = "\\\\" in re.sub(r"\\begin(\{\w+\*?\}).*?\\end\1", "", latex, flags=re.DOTALL)
    return rf"\begin{{aligned}}{latex}\end{{aligned}}" if is_loose else latex


def _as_class(style: re.Match[str]) -> str:
    names = ["-".join(filter(None, parts)) for parts in CELL_STYLE.findall(style[1])]
    return f' class="{" ".join(names)}"' if names else ""
