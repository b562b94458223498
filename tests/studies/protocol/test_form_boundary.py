"""A form is its module, its template and its entry in the registry. No other code knows which forms there are."""

import ast
import re
from pathlib import Path

import pytest
from django.template.loader import get_template

from studies.protocol.forms.registry import FORMS

ROOT = Path(__file__).parents[3]
PACKAGES = ("platform", "raters", "studies", "analytics")
OWN_FOLDERS = ("studies/protocol/forms/", "studies/templates/rater/forms/")
CLASSES = {form.__name__ for form in FORMS.values()}
MODULES = {form.__module__ for form in FORMS.values()}
NAMES = "|".join(FORMS)
IN_A_TEMPLATE = re.compile(
    rf"""\bform\s+(==|!=|in|not in)\s+["']({NAMES})|["']({NAMES})["']\s+(not )?in\s+\S*\.forms"""
)


def sources(pattern):
    paths = (path for package in PACKAGES for path in (ROOT / package).rglob(pattern))
    names = sorted(path.relative_to(ROOT).as_posix() for path in paths)
    return {name: (ROOT / name).read_text("utf-8") for name in names if not name.startswith(OWN_FOLDERS)}


def names_in(nodes):
    return {node.value for node in nodes if isinstance(node, ast.Constant) and node.value in FORMS}


def names_a_form(node):
    if isinstance(node, ast.ImportFrom):
        return node.module in MODULES and any(alias.name in CLASSES for alias in node.names)
    if isinstance(node, ast.Attribute):
        return node.attr in CLASSES and ast.unparse(node.value).rpartition(".")[2] in FORMS
    if isinstance(node, ast.Compare | ast.BinOp | ast.Match):
        compared = ast.unparse(node.subject if isinstance(node, ast.Match) else node)
        return bool(names_in(ast.walk(node)) and re.search(r"\.forms?\b|\['form'\]|^form\b", compared))
    return isinstance(node, ast.Dict) and len(names_in(node.keys)) > 1 and len(names_in(node.keys)) == len(node.keys)


def offending_lines(source):
    return [node.lineno for node in ast.walk(ast.parse(source)) if names_a_form(node)]


@pytest.mark.parametrize(
    "source",
    [
        "from studies.protocol.forms.scale import Scale",
        "isinstance(criterion, pairwise.Pairwise)",
        "criterion.form == 'ranking'",
        "results['form'] not in ('checklist', 'outcome')",
        "'text' in protocol.forms",
        "NOUNS = {'scale': 'label', 'ranking': 'order'}",
    ],
)
def test_the_check_finds_each_way_to_branch_on_a_form(source):
    assert offending_lines(source) == [1]


def test_no_other_code_branches_on_a_form():
    assert {name: lines for name, source in sources("*.py").items() if (lines := offending_lines(source))} == {}


def test_no_other_template_branches_on_a_form():
    assert IN_A_TEMPLATE.search('{% if criterion.form == "ranking" %}')
    assert [name for name, source in sources("*.html").items() if IN_A_TEMPLATE.search(source)] == []


@pytest.mark.parametrize("name", FORMS)
def test_each_form_has_its_template_and_its_example(name):
    assert get_template(FORMS[name].model_construct(form=name).template)
    assert (ROOT / "examples" / name / "protocol.yaml").exists()
