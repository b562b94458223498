import pytest

from juryroom.core.errors import Refusal
from juryroom.core.typed_text import required_text


@pytest.mark.parametrize(
    ("text", "field", "advice"),
    [
        (" ", "appeal", "Say why you think that the decision is wrong."),
        ("", "series", "This cannot be left empty."),
        ("four", "reason", "This is too long. Shorten it to 3 characters."),
    ],
)
def test_a_refusal_says_what_to_write(text, field, advice):
    with pytest.raises(Refusal) as refused:
        required_text(text, field, longest=3)
    [problem] = refused.value.problems
    assert (str(problem.message), problem.field) == (advice, field)
