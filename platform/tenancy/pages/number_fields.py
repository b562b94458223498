"""The console's fields for numbers. They are text, and `typed_numbers` reads them."""

from typing import Any

from django import forms
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _

from juryroom.core.errors import Refusal
from juryroom.core.typed_numbers import as_percent, read_number, read_percent, typed_percent


class WholeNumberField(forms.IntegerField):
    widget = forms.TextInput(attrs={"inputmode": "numeric"})

    def to_python(self, value: Any) -> int | None:
        return super().to_python(read_number(value or "", whole=True))


class PercentInput(forms.TextInput):
    """A text field with a % sign after its value."""

    def render(self, name: str, value: Any, attrs: dict[str, Any] | None = None, renderer: Any = None) -> SafeString:
        field = super().render(name, value, {"inputmode": "decimal", **(attrs or {})}, renderer)
        return format_html('<span class="suffixed">{}<span>{}</span></span>', field, "" if "%" in str(value) else "%")


class PercentField(forms.Field):
    """Takes a percentage. Its initial value, its limits and its cleaned value are shares."""

    widget = PercentInput

    def __init__(self, *, min_value: float = 0, max_value: float = 1, is_large: bool = False, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.min_value, self.max_value, self.is_large = min_value, max_value, is_large

    def prepare_value(self, value: Any) -> Any:
        return value if value is None or isinstance(value, str) else typed_percent(value)

    def to_python(self, value: Any) -> float | None:
        if not (value or "").strip():
            return None
        try:
            share = float(read_percent(value, is_large=self.is_large))
        except Refusal as refusal:
            raise forms.ValidationError(str(refusal)) from None
        if not self.min_value <= share <= self.max_value:
            limits = {"least": as_percent(self.min_value), "most": as_percent(self.max_value)}
            raise forms.ValidationError(_("Type a percentage from {least} to {most}.").format(**limits))
        return share
