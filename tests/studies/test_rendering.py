import pytest
from bs4 import BeautifulSoup

from studies.rendering import render_markdown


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


@pytest.mark.parametrize("formula", ["a_1 + b_1", r"2x_i * \frac{y}{2} \text{ per cent of <b>}", r"5^2 \times 3\%"])
def test_a_formula_is_typeset_alike_whichever_marks_a_system_uses(formula):
    inline, block = (
        {render_markdown(f"So {mark.format(formula)}.") for mark in marks}
        for marks in (("${}$", "$ {} $", r"\({}\)"), ("$${}$$", "\\[\n{}\n\\]"))
    )
    assert (len(inline), len(block)) == (1, 1)
    assert inline.pop().replace("<math>", '<math display="block">') == block.pop()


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


def test_list_items_keep_their_numbers():
    assert [item["value"] for item in shown("5. five\n9. nine").select("li")] == ["5", "9"]


def test_links_carry_no_referrer():
    assert "noreferrer" in shown("[x](https://example.org/)").a["rel"]
