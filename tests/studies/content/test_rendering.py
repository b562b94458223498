import json
import re
from collections import Counter
from urllib.parse import unquote

import pytest
from bs4 import BeautifulSoup

from studies.content.rendering import render_markdown
from tests.support.needs import shared


def shown(text):
    return BeautifulSoup(render_markdown(text), "html.parser")


@pytest.mark.parametrize(
    "text",
    [
        "It costs $5 and $10, or $5-$10, or $7 for US$ accounts",
        "从$5涨到10$",
        "cd $HOME/$USER and ${a}-${b}",
        r"$$ 50% + x_1 * y_1 $$",
        r"\( a_1 \phantom{+ b_1} \) \( \nosuchcommand{a_1} * b_1 \)",
        r"\[citation needed\] \[1\]",
        r"Match \[(.*?)\], \(([^)]+)\) or \[[0-9]+\] with sed 's/\(foo\)/\1/' or grep '\(a\|b\)'",
        r"^[\w.]+@\w+\.\w+$ and a\+b\? on \\server\share, \{1,2\}",
        r'print("Sum: \(a + b) of \(f(x))")',
        "SELECT COUNT(*) FROM a; SELECT COUNT(*) FROM b;",
        "Delete *.log and src/*.tmp and a/**/b/**/c",
        "int **q = &p; void f(char*, int*);",
        "Noma ($$$$), Bistro ($$), Cafe ($), Deli ($$). Rated $$ to $$$",
        "handlers[0](event) &lt;b&gt; &amp;",
        "2*3*4 = 24",
        r"Call __init__ on C:\Users\_me\*.txt",
        "![a chart](https://example.org/x.png)",
        "<script>alert(1)</script> </s>",
        "[1]: https://example.org/source",
        "[here](javascript:alert(1))",
    ],
)
def test_nothing_that_a_system_wrote_vanishes_or_runs(text):
    page = shown(text)
    assert page.get_text().strip() == text
    assert [tag.name for tag in page.find_all()] == ["p"]


@pytest.mark.parametrize(
    "formula",
    [
        "a_1 + b_1",
        r"2x_i * \frac{y}{2} \text{ per cent of <b>}",
        r"5^2 \times \$3",
        r"1, 2, \ldots, n",
        "f(x) = 5",
        r"\pmb{a} \tag{1}",
    ],
)
def test_a_formula_is_typeset_alike_whichever_marks_a_system_uses(formula):
    inline, block = (
        {re.sub(' data-written="[^"]*"', "", render_markdown(f"So {mark.format(formula)}.")) for mark in marks}
        for marks in (("${}$", "$ {} $", r"\({}\)"), ("$${}$$", "\\[\n{}\n\\]"))
    )
    assert (len(inline), len(block)) == (1, 1)
    assert inline.pop().replace("<math>", '<math display="block">') == block.pop()


@pytest.mark.parametrize(
    ("text", "reads"),
    [
        ("\\[\nf(x) = x^2\n- 4x\n+ 1\n\\]", "f(x)=x2−4x+1"),
        ("1. So $$\nA\n=\n- B\n$$\n2. Done", "SoA=−BDone"),
        ("\\begin{align*}\na &= 1 \\\\\n- b &= 2\n\\end{align*}", "a=1−b=2"),
    ],
)
def test_the_lines_of_a_formula_are_not_read_as_markdown(text, reads):
    page = shown(text)
    assert ("".join(page.get_text().split()), len(page.select("math")), page.select("ul, h1")) == (reads, 1, [])


def test_a_formula_keeps_its_lines_and_spaces_apart():
    assert [row.get_text() for row in shown(r"$$x = 1 \\ 2 = y$$").select("mtr")] == ["x=1", "2=y"]
    assert shown(r"$\text{20\% off}$").get_text().split() == ["20%", "off"]


@pytest.mark.parametrize(
    "text",
    [
        "| a | b |\n|--|--|\n| 1 | 2 | 3 |",
        "| a | b |\n|--|--|\n| `x || y` | or |",
        "| a |\n|--|\n| 1 | 2 |\n" * 2000 + "| end |",  # A model in a loop.
        "Total\n=\n5",
    ],
    ids=["extra cell", "bar in code", "many", "equals sign"],
)
def test_what_markdown_would_cut_short_is_shown_as_its_lines(text):
    assert shown(text).get_text().strip() == text.replace("`", "")


@pytest.mark.parametrize("code", ["SELECT name FROM users\nWHERE id = 1", "python print(42)", "<|end|>", "yes"])
def test_text_after_an_opening_fence_stays(code):
    assert shown(f"```{code}\n```").get_text().strip() == code


def test_bold_works_beside_chinese_and_japanese_punctuation_and_escapes_made_for_markdown_go():
    page = shown(r"**答案：**42，これは**「重要」**です。 my\_name is **\$5**, or **$6** and **$7**, 2 \* 3")
    assert [one.text for one in page.select("strong")] == ["答案：", "「重要」", "$5", "$6", "$7"]
    assert "my_name is $5, or $6 and $7, 2 * 3" in page.text


def test_no_word_or_number_of_real_answers_vanishes():
    answers = [
        json.loads(line)["result"] for line in shared("data/llmfao/results.jsonl").read_text("utf-8").splitlines()
    ]
    for answer in answers:
        page = BeautifulSoup(render_markdown(answer, typeset=False), "html.parser")
        numbers_and_links = [unquote(tag.get("value") or tag["href"]) for tag in page.select("li[value], a")]
        written = re.sub(r"``` ?[a-zA-Z][\w+#.-]* *$", "", answer, flags=re.MULTILINE)
        assert not Counter(re.findall(r"[^\W_]", written)) - Counter("".join([page.get_text(), *numbers_and_links])), (
            answer
        )


def test_a_formula_keeps_its_rules_and_alignment_and_cannot_colour_itself_away():
    page = shown(r"$$\begin{array}{r|l} a & \color{white} b \end{array}$$")
    assert [cell["class"] for cell in page.select("mtd")] == [["align-right", "border-right"], ["align-left"]]
    assert (page.get_text().strip(), page.select("[style]")) == ("ab", [])


@pytest.mark.parametrize("wrapper", ["{}", "```python\n{}\n```"])
def test_line_breaks_and_indents_stay(wrapper):
    code = "def f():\n    if x:\n        return 1"
    assert shown(wrapper.format(code)).get_text().replace("\xa0", " ").strip() == code


def test_markdown_and_code_are_rendered():
    page = shown("**Bold**\n\n- item\n\n| a |\n|--:|\n| 1 |\n\n```python\nimport os\n```")
    assert all(page.select(selector) for selector in ("strong", "li", "td.align-right", "pre .kn"))


def test_a_text_runs_in_the_direction_of_most_of_its_letters():
    assert [shown(text).div["dir"] for text in ("שלום means hello.", "API مرحبا بالعالم")] == ["ltr", "rtl"]


def test_list_items_keep_their_numbers():
    assert [item["value"] for item in shown("5. five\n9. nine").select("li")] == ["5", "9"]


def test_links_carry_no_referrer():
    assert "noreferrer" in shown("[x](https://example.org/)").a["rel"]
