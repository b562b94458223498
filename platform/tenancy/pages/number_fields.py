"""The console's fields for numbers. They are text, and `typed_numbers` reads them."""

from typing import Any

from django import forms
from django.http import QueryDict
from rest_framework import serializers

from juryroom.core.typed_numbers import read_number


class WholeNumberField(forms.IntegerField):
    widget = forms.TextInput(attrs={"inputmode": "numeric"})

    def to_python(self, value: Any) -> int | None:
        return super().to_python(read_number(value or "", whole=True))


def with_numbers_read(typed: QueryDict, shape: type[serializers.Serializer]) -> QueryDict:
    """Returns what a form sent, with its numbers written as the API takes them."""
    data = typed.copy()
    for name, field in shape().fields.items():
        is_whole = isinstance(field, serializers.IntegerField)
        if name in typed and (is_whole or isinstance(field, serializers.DecimalField | serializers.FloatField)):
            data[name] = read_number(typed.get(name, ""), whole=is_whole, field=name)
    return data
