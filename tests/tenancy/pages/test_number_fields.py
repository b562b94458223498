import pytest
from django import forms

from tenancy.pages.number_fields import PercentField


@pytest.mark.parametrize(
    ("typed", "share"),
    [("80", 0.8), (" 80 % ", 0.8), ("８０％", 0.8), ("12,5", 0.125), ("12.125", 0.12125), ("0.8%", 0.008), ("1", 0.01)],
)
def test_a_percentage_is_read_as_a_share(typed, share):
    assert PercentField().clean(typed) == share


@pytest.mark.parametrize(
    ("typed", "advice"),
    [("0.8", "80% or 0.8%"), ("0,8", "80% or 0.8%"), ("1", "100% or 1%"), ("most", "such as 80"), ("101", "0 to 100")],
)
def test_a_doubtful_percentage_is_refused(typed, advice):
    with pytest.raises(forms.ValidationError, match=advice):
        PercentField(is_large=True).clean(typed)


@pytest.mark.parametrize("share", [0, 0.005, 0.01, 0.07, 0.999, 1, 1 / 3])
def test_a_share_comes_back_as_it_was_shown(share):
    field = PercentField(is_large=True)
    assert field.clean(field.prepare_value(share)) == share
