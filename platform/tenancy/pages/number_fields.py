"""The console's fields for numbers. They are text, and `typed_numbers` reads them."""

from typing import Any

from django import forms

from juryroom.core.typed_numbers import read_number


class WholeNumberField(forms.IntegerField):
    widget = forms.TextInput(attrs={"inputmode": "numeric"})

    def to_python(self, value: Any) -> int | None:
        return super().to_python(read_number(value or "", whole=True))
