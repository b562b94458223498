import pytest

from juryroom.core.database.search import containing
from tenancy.models import AuditEntry
from tenancy.records import audit


def found(team, stored, text):
    audit.record(team.id, "note", stored, actor="test")
    return AuditEntry.objects.filter(containing(text, "subject"), action="note").exists()


@pytest.mark.parametrize(
    ("stored", "text"),
    [
        ("Refund policy", "REFUND"),
        ("Привет, МИР", "привет, мир"),
        ("ΟΔΟΣ", "οδος"),
        ("οδός", "ΟΔΌΣ"),
        ("École d’été", "éCOLE D’ÉTÉ"),
        ("It's here", "it’s"),
        ("It’s here", "IT'S"),
        ("GPT4 的回答", "ｇｐｔ４"),
        ("STRASSE", "straße"),
        ("İstanbul", "İSTANBUL"),
        ("退款 Policy", "退款 policy"),
        ("Цена (в $) [1+1]*", "цена (В $) [1+1]*"),
    ],
)
def test_it_ignores_letter_case(team, rows, stored, text):
    assert found(team, stored, text)


@pytest.mark.parametrize(("stored", "text"), [("мир", "м.р"), ("мир", "м_р"), ("abc", "a%c"), ("мир", "мир|x")])
def test_no_character_is_a_wildcard(team, rows, stored, text):
    assert not found(team, stored, text)
