import re
from pathlib import Path

from bs4 import BeautifulSoup
from django.template import Context, Engine, Template

from tenancy.pages.glossary import GLOSSARY

ROOT = Path(__file__).parents[3]
SOURCE = ("platform", "raters", "studies", "analytics")


def files(pattern):
    return [file for folder in SOURCE for file in (ROOT / folder).rglob(pattern)]


def test_each_explanation_has_an_id_of_its_own_also_across_includes():
    engine = Engine(libraries={"components": "tenancy.templatetags.components"})
    part = engine.from_string('{% load components %}{% explain "gold" %}')
    page = engine.from_string("{% include part %}{% include part only %}").render(Context({"part": part}))
    html = BeautifulSoup(page, "html.parser")
    targets = [button["popovertarget"] for button in html.select("button")]
    assert len(set(targets)) == 2
    assert [html.find(id=target).get_text() for target in targets] == [GLOSSARY["gold"][1]] * 2


def test_a_dialogs_title_stays_text():
    template = Template('{% load components %}{% dialog "x" title %}<p>Body</p>{% enddialog %}')
    html = BeautifulSoup(template.render(Context({"title": "<b>Orion</b>"})), "html.parser")
    assert (html.h2.get_text(), html.b, html.p.get_text()) == ("<b>Orion</b>", None, "Body")


def test_every_term_that_a_page_explains_is_in_the_glossary():
    pages = "".join(file.read_text("utf-8") for file in files("*.html"))
    assert set(re.findall(r'{% explain "([^"]+)"', pages)) <= set(GLOSSARY)


def test_every_token_that_a_style_sheet_names_is_defined():
    styles = "".join(file.read_text("utf-8") for file in files("*.css"))
    assert set(re.findall(r"var\((--[\w-]+)\)", styles)) <= set(re.findall(r"(--[\w-]+):", styles))
