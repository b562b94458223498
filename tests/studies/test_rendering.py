import pytest
from bs4 import BeautifulSoup

from studies.rendering import render_markdown


def shown(text):
    return BeautifulSoup(render_markdown(text), "html.parser")


@pytest.mark.parametrize(
    "text",
    [
        r"\[ a_1 + b_1 \]",
        r"$$ a_1 + b_1 $$",
        r"\( x_i * y_i * z \) and $a_1 * b_1 * c$",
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
