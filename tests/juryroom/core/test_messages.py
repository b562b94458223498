"""A message is worded when it is shown, and is stored as a code and its parameters."""

import json

import pytest
from django.template import Context, Template
from django.utils import translation

from juryroom.core import messages
from juryroom.core.database.message_fields import MessageDecoder, MessageEncoder, VerbatimDecoder
from juryroom.core.messages import Day, Message, declare, duration, listed, paragraph, plural, worded

AWKWARD = "{name} {0} 100% %(name)s <b>bold</b>"


@pytest.fixture
def reword(monkeypatch):
    """Declares a code as a later release would, which may have other English for it, or none."""

    def reword(*templates):
        monkeypatch.setattr(messages, "_declared", {})
        return declare("test.paused", *templates) if templates else None

    return reword


def judgments(count):
    return plural("{count} judgment", "{count} judgments", count)


def stored(document):
    return json.dumps(document, cls=MessageEncoder)


def read(text, decoder=MessageDecoder):
    return json.loads(text, cls=decoder)


def on_a_page(message):
    return Template("{{ message }}").render(Context({"message": message}))


def test_it_is_worded_in_the_language_that_is_active_when_it_is_shown():
    with translation.override("zh-hans"):
        message = Message("{added} added, {present:,} already present.", added=judgments(1200), present=2)
        assert message.english == "1,200 judgments added, 2 already present."
        assert str(message) == f"{message}" == on_a_page(message)
        assert "1,200 个评判" in str(message)
    assert str(message) == message.english


def test_it_cannot_reach_json_by_accident():
    with pytest.raises(TypeError):
        json.dumps(Message("Paused."))


@pytest.mark.parametrize(
    ("count", "english"), [(0, "0 studies"), (1, "1 study"), (1.5, "1.5 studies"), (2, "2 studies")]
)
def test_a_count_chooses_the_form(count, english):
    assert plural("{count} study", "{count} studies", count).english == english


def test_chinese_takes_a_space_beside_a_latin_name_only():
    with translation.override("zh-hans"):
        assert str(listed(["orion", "天琴"])) == "orion 和天琴"


def test_lists_and_durations():
    assert str(listed(["a", "b", "c"], "or")) == "a, b or c"
    assert str(paragraph(["One.", "", None, Message("Two.")])) == "One. Two."
    assert [str(duration(seconds)) for seconds in (5, 65, 3700)] == ["5 s", "1 min 5 s", "1 h 1 min"]
    assert str(read(stored(paragraph(["Go."] * 5000)))).count("Go.") == 5000


def test_a_key_shows_as_code_and_a_users_backticks_as_text():
    message = Message("Say in `passing` which options of {key} are the good ones.", key="`<b>`")
    assert on_a_page(message) == "Say in <code>passing</code> which options of `&lt;b&gt;` are the good ones."


def test_a_document_survives_storage_and_typed_text_is_never_translated():
    document = {"notes": [judgments(1), Message("Paused.")], "typed": "Paused.", "code": 3, "params": {}}
    assert read(stored(document)) == document
    with translation.override("zh-hans"):
        assert worded(read(stored(document))) == document | {"notes": ["1 个评判", "已暂停。"]}


def test_a_users_text_stays_text():
    message = read(stored(Message("{email} is already a member.", email=AWKWARD)))
    assert message.english == f"{AWKWARD} is already a member."
    with translation.override("zh-hans"):
        assert str(message) == f"{AWKWARD} 已经是成员。"
        assert on_a_page(message) == "{name} {0} 100% %(name)s &lt;b&gt;bold&lt;/b&gt; 已经是成员。"


def test_a_declared_message_is_stored_by_its_code_and_follows_a_rewording(reword):
    row = stored(reword("Paused for {count} days.").format(count=2))
    assert (json.loads(row)["code"], json.loads(row)["params"]) == ("test.paused", {"count": "2"})
    reword("A pause of {count} days.")
    assert read(row).english == "A pause of 2 days."


@pytest.mark.parametrize("later", [(), ("{actor} paused you: {why}",)])
def test_a_code_that_is_gone_or_needs_a_new_field_shows_its_stored_text_and_is_kept(reword, later):
    row = stored(reword("Paused: {why}").format(why=AWKWARD))
    reword(*later)
    assert str(read(row)) == f"Paused: {AWKWARD}"
    assert stored(read(row)) == row


def test_what_was_agreed_to_is_translated_only_while_its_english_stands(reword):
    row = stored(reword("Paused.").format())
    with translation.override("zh-hans"):
        assert str(read(row, VerbatimDecoder)) == "已暂停。"
        reword("Withdrawn.")
        assert str(read(row, VerbatimDecoder)) == "Paused."


def test_a_code_is_declared_once(reword):
    reword("Paused.")
    with pytest.raises(ValueError, match="declared twice"):
        declare("test.paused", "Withdrawn.")


def test_a_stored_day_is_written_in_the_readers_language():
    stored = json.dumps(Message("On {day}", day=Day("2026-03-07T09:30:00+00:00")), cls=MessageEncoder)
    day = json.loads(stored, cls=MessageDecoder).params["day"]
    with translation.override("zh-hans"):
        assert (day.english, str(day)) == ("7 March 2026", "2026 年 3 月 7 日")


def test_a_page_keeps_a_right_to_left_name_apart_from_the_numbers_beside_it():
    sentence = paragraph([Message("{a} beats {b}, 80% to 20%.", a="Orion", b="מודל <1>"), "Sure."])
    page = Template("{{ sentence }}").render(Context({"sentence": sentence}))
    assert page == "Orion beats \u2068מודל &lt;1&gt;\u2069, 80% to 20%. Sure."
    assert str(sentence) == sentence.english == "Orion beats מודל <1>, 80% to 20%. Sure."
