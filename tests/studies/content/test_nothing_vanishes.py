"""Whatever a system writes, all of it reaches the page, and real Markdown around it still renders."""

import random
import re
import time
from collections import Counter

import pytest
from bs4 import BeautifulSoup

from studies.content.rendering import render_markdown

PROGRAMS = [
    "# Compute the area\nimport math\n\n# The radius\n\nr = 2\narea = math.pi*r**2  # squared",
    'class A:\n    """Holds *things*."""\n\n    def __init__(self, *args, **kwargs):\n        # Keep them\n'
    "        self._a_, self.__b = args, kwargs\n\n\n# Try it\nA(*items, **options)",
    "#include <stdio.h>\n#define SQ(x) ((x)*(x))\n\n/*\n * Swaps two *ints*.\n */\nvoid swap(int *a, int *b) {\n"
    "    int t = *a;\n    *a = *b;\n    *b = t;\n}",
    "char **argv, *p;\nint n = *p * *q;\nputs(__FILE__);",
    "#!/bin/bash\n# Clean up\nrm -f *tmp* **/*.o\nfor f in `ls *old*`; do\n  echo $f$suffix\ndone",
    "# Install it\npip install juryroom\n\n# Run it\njuryroom serve",
    "# Build\nfrobnicate all",
    "now=`date`\necho $$\n# Stop it\nkill -9 $$",
    "find . -name \"*draft*\" -o -name '*copy*'",
    "-- The totals\nSELECT a.*, b.*, price*qty*2 AS `total`\nFROM a, b\nWHERE name LIKE '_x_'",
    "# Every minute\n* * * * * /bin/run\n*/5 * * * * /bin/other",
    "* * * * *",
    ">>> 2*3*4\n24\n>>> print('**hi**')",
    "const s = `a ${b} *c*`;\nfunction f(_a_, b) {\n  return _a_ * b;\n}",
    "total = (a\n  + b\n  * c\n  - d)",
    "@@ -1 +1 @@\n- old line\n+ new line",
    "# Settings\nserver:\n  # The port\n  port: 80\n  hosts:\n    - a\n    - '*'",
    "## Load the data\ndf <- read.csv(path)\nprint(df)",
    "##########\n# Banner #\n##########",
    "# First comment\n# Second comment",
    "FROM python:3\n# Copy the code\nCOPY *src* /app",
    "y = m[i]*x[i]*k",
    "# List them\n\nls",
    "puts x\n\n# Once more\n\nputs y",
    "x = 1\n\n# One\n\n# Two\n\n# Three\n\ny = 2",
    "# Settings\n\n[section]\nkey = 1",
    "# Ignore these\n\n*.pyc\nbuild/",
    "# List them\nGet-ChildItem -Recurse",
    "# Log in\nUser root\nPort 22",
]
PHRASES = [
    *("a*b*c", "2*-3*-4", "m[i]*x[i]*k", "__init__", "__FILE__", "obj._private_", "_snake_case_", "*args and **kwargs"),
    *('"*" or "*"', "items[*].tags[*]", "*.py and *.js", "test_* and *_test.go", "****1234****", "____", "~~~~"),
    *("&amp; &copy; &#35; &nbsp;", "<b>bold</b>", "<!-- note -->", r"C:\new\_x", "#hashtag", "C# and F#"),
    *("![alt](https://example.org/a.png)", "^_^", "-_-", ">_<", r"\\server\_share"),
]
PROSE = {
    "## A heading": "h2",
    "Here is **the point** of it.": "strong",
    "This is *quite* clear.": "em",
    "1. First step here\n2. Second step here": "ol",
    "- **One:** a thing\n- **Two:** another": "ul",
    "> A wise saying goes here.": "blockquote",
    "Call `main()` to begin.": "code",
    "| a | b |\n|--|--|\n| 1 | 2 |": "table",
    "So $x^2 = 4$ holds.": "math",
    "```python\n# Fenced\nx = a*b*c\n```": "pre .c1",
}
SCRAPS = [
    *("*", "**", "_", "__", "`", "```", "~~", "~~~", "#", "# ", "- ", "+ ", "* ", "> ", "1. ", "|", "|--|", "[", "]("),
    *(")", '"', "<", ">", "!", "\\", "$", "$$", "&", ";", ":", "=", "---", "\n", "\n", "\n\n", "    ", "\t", " ", " "),
    *("https://example.org/", "def f():", "[a]: ", "{", "/*", "*/", "中"),
]


def shown(text, **options):
    html = render_markdown(text, **options)
    html.encode()  # No mark of the renderer's own is left in it.
    return BeautifulSoup(html, "html.parser")


def lines_of(text):
    return [line.replace("\xa0", " ").rstrip() for line in text.splitlines() if line.strip()]


@pytest.mark.parametrize("program", PROGRAMS)
def test_code_with_no_fence_keeps_every_character_and_indent(program):
    page = shown(program)
    assert lines_of(page.get_text()) == lines_of(program)
    assert {tag.name for tag in page.find_all()} <= {"p", "br"}


@pytest.mark.parametrize("phrase", PHRASES)
def test_code_in_a_sentence_keeps_every_character(phrase):
    sentence = f"You can use {phrase} here, or {phrase} there."
    assert shown(sentence).get_text().strip() == sentence


def test_code_among_markdown_is_kept_and_the_markdown_is_rendered():
    rng = random.Random(1)
    for _ in range(300):
        programs, prose = rng.sample(PROGRAMS, 2), rng.sample(list(PROSE), 3)
        text = "\n\n".join([prose[0], programs[0], prose[1], programs[1], prose[2]])
        page = shown(text)
        assert set(lines_of("\n".join(programs))) <= set(lines_of(page.get_text())), text
        assert all(page.select(PROSE[part]) for part in prose), text


@pytest.mark.parametrize("start", ["1. Run this:\n   ", "- ", "> "])
def test_code_inside_a_list_or_a_quotation_is_kept(start):
    page = shown(f"{start}rm -r *old* *new*")
    assert "rm -r *old* *new*" in page.select_one("li, blockquote").get_text()


@pytest.mark.parametrize(
    ("text", "tags"),
    [
        ("# Title\n\nSome text follows here.", "h1 p"),
        ("# Title\nSome text follows here.", "h1 p"),
        ("# Title\n\n```sh\n# comment\nls\n```", "h1 pre"),
        ("# Cover letter\n\n[Your name]", "h1 p"),
        ("# Shopping\n- eggs\n- milk", "h1 ul"),
        ("# 标题\n这是正文。", "h1 p"),
        ("Area = length * width\n- *Length* is 5", "p ul"),
        ("# My essay\n\nE = mc^2 is *famous*.", "h1 p"),
        ("## Step 2\nx = 5", "h2 p"),
        ("### pandas\n- fast\n- flexible", "h3 ul"),
        ("Pros:\n- cheap\n  + very\n- quick\n\n---\n\n* * *", "p ul hr hr"),
        ("    indented = code\n    more(code)", "pre"),
    ],
)
def test_markdown_that_is_near_to_code_is_still_markdown(text, tags):
    assert " ".join(tag.name for tag in shown(text).find_all(recursive=False)) == tags


@pytest.mark.parametrize("depth", [5, 20, 50, 101, 600])
@pytest.mark.parametrize(
    "nest",
    [
        lambda words: "\n".join(f"{'  ' * at}- {word}" for at, word in enumerate(words)),
        lambda words: "\n".join(f"{'   ' * at}1. {word}" for at, word in enumerate(words)),
        lambda words: "\n\n".join(f"{chr(9) * at}* {word}" for at, word in enumerate(words)),
        lambda words: "\n".join(f"{'>' * (at + 1)} {word}" for at, word in enumerate(words)),
        lambda words: "> - " * len(words) + " ".join(words),
        lambda words: " ".join([*(f"*{word}" for word in words), *["end*"] * len(words)]),
        lambda words: "[" * len(words) + " ".join(words) + "](https://example.org/)" * len(words),
    ],
    ids=["bullets", "numbers", "tabs", "quotes", "one line", "emphasis", "links"],
)
def test_deep_nesting_loses_nothing_and_what_follows_is_rendered(nest, depth):
    words = [f"word{number}" for number in range(depth)]
    page = shown(f"{nest(words)}\n\nThe **end**.")
    assert re.findall(r"word\d+", page.get_text()) == words
    assert page.select("strong")[-1].text == "end"
    assert max(len(list(tag.parents)) for tag in page.find_all()) < 60


@pytest.mark.parametrize(
    ("text", "reads"),
    [
        ('[a](https://example.org/ "The title")', 'a "The title"'),
        ("[](https://example.org/)", "https://example.org/"),
        ("<https://example.org/a%20b>", "https://example.org/a%20b"),
        ("```Hello\nworld\n```", "Hello\nworld"),
        ('```python title="a.py"\nx\n```', 'python title="a.py"\nx'),
        ("## Press #", "Press #"),
        (">= 5 is enough", ">= 5 is enough"),
        ("*", "*"),
        (">", ">"),
        ("#", "#"),
    ],
)
def test_what_markdown_keeps_out_of_sight_is_shown(text, reads):
    assert shown(text).get_text().strip() == reads


def test_a_fence_shows_its_language():
    assert shown("```python\nx\n```").pre["data-language"] == "python"


def test_no_word_vanishes_from_any_jumble_of_marks():
    rng = random.Random(2)
    for _ in range(3000):
        text = "".join(rng.choice(SCRAPS) if rng.random() < 0.7 else f"w{at}q" for at in range(rng.randint(1, 40)))
        page = shown(text, typeset=False)
        on_the_page = " ".join([page.get_text(), *(link["href"] for link in page.select("a"))])
        assert not Counter(re.findall(r"w\d+q", text)) - Counter(re.findall(r"w\d+q", on_the_page)), text


def test_a_text_that_the_parser_would_still_cut_is_shown_whole():
    text = "$$\n" + "> " * 200 + "deep\n$$ and [a](https://example.org/?a&copy;b)"
    assert shown(text).select_one("pre.unrendered").get_text() == text


@pytest.mark.parametrize("piece", ["# a\n", "x = 1\n", "- ", " ", "a.b", "/*\n", "* ", "a(", '"', "# ", "a, ", "1 "])
def test_a_long_repetition_renders_in_linear_time(piece):
    start = time.process_time()
    render_markdown(f"a\n{piece * 20_000}z")
    assert time.process_time() - start < 3
