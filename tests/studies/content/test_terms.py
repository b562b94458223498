"""The team's own words are found however an output spells them, and inside no other word."""

import time

import pytest

from studies.content.terms import find_spellings

TERMS = ["Acme Labs", "Bluejay", "Éclair", "C++", "kite-7", "蓝鸟", "Сокол"]


@pytest.mark.parametrize(
    "spelling",
    [
        *("Acme  Labs", "Acme\nLabs", "Acme\u00a0Labs", "ACME-LABS", "AcmeLabs", "acme_labs", "Acme** Labs"),
        *("Blue\u00adjay", "Blue\u200bjay", "Blue**jay", "\uff22\uff4c\uff55\uff45\uff4a\uff41\uff59"),
        *("E\u0301clair", "éCLAIR", "c++", "Kite 7", "kite7", "蓝鸟", "Соколом"),
    ],
)
def test_a_term_is_found_in_any_spelling(spelling):
    assert find_spellings(f"用{spelling}, too", TERMS) == [(1, 1 + len(spelling))]


def test_a_term_is_found_inside_an_identifier():
    assert find_spellings("myBluejayBot bluejay_v2", TERMS) == [(2, 9), (13, 20)]


@pytest.mark.parametrize("text", ["bluejays", "a blue jay", "Acme. Labs", "kite-70", "ABC++", "Высоколобый", "C, C+"])
def test_other_words_are_left(text):
    assert find_spellings(text, TERMS) == []


def test_a_long_text_takes_no_long_time():
    started = time.process_time()
    assert len(find_spellings("Acme" + " " * 200_000 + "Acme *" * 30_000 + "Acme Labs", TERMS)) == 1
    assert time.process_time() - started < 3
