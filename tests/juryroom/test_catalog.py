"""The Chinese catalog against the code. `make messages` brings it up to date."""

import gettext
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from babel.messages.pofile import read_po
from django.urls import get_resolver

from juryroom.core.messages import _declared
from tests.support.needs import absent

ROOT = Path(__file__).parents[2]
CATALOG = Path("platform/tenancy/locale/zh_Hans/LC_MESSAGES/django.po")
FIELD = re.compile(r"\{(\w+)[:}]|%\((\w+)\)s|(</?\w+)")


def messages(path):
    with path.open("rb") as file:
        return {(message.context, message.id): message for message in read_po(file) if message.id}


def test_every_message_is_translated_with_its_fields_and_compiled():
    with (ROOT / CATALOG).with_suffix(".mo").open("rb") as file:
        compiled = gettext.GNUTranslations(file)
    for (context, english), message in messages(ROOT / CATALOG).items():
        if message.pluralizable:
            english, chinese, served = english[1], message.string[0], compiled.ngettext(*english, 2)
        else:
            chinese, served = (
                message.string,
                compiled.pgettext(context, english) if context else compiled.gettext(english),
            )
        assert chinese and not message.fuzzy, english
        assert (served, set(FIELD.findall(chinese))) == (chinese, set(FIELD.findall(english)))


def test_it_holds_every_declared_message():
    get_resolver().check()  # The pages import every module that declares one.
    templates = {message.template for message in _declared.values()}
    assert len(templates) > 80
    assert templates <= {english for _, english in messages(ROOT / CATALOG)}


def test_it_holds_every_message_of_the_code(tmp_path):
    if not shutil.which("xgettext"):
        absent("gettext is not installed.")
    for name in ("platform", "raters", "studies", "analytics"):
        shutil.copytree(ROOT / name, tmp_path / name, ignore=shutil.ignore_patterns("__pycache__", "*.po"))
    extract = [sys.executable, "-m", "django", "makemessages", "-l", "zh_Hans", "-e", "html,py"]
    places = {"PYTHONPATH": f"{tmp_path}{os.pathsep}{tmp_path / 'platform'}", "JURYROOM_DATA": str(tmp_path / "data")}
    subprocess.run(
        extract, cwd=tmp_path, env=os.environ | places | {"DJANGO_SETTINGS_MODULE": "juryroom.settings"}, check=True
    )
    assert messages(tmp_path / CATALOG).keys() == messages(ROOT / CATALOG).keys()
