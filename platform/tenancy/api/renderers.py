from typing import Any

from rest_framework import renderers
from rest_framework.utils.encoders import JSONEncoder

from juryroom.core.messages import Message


class EnglishEncoder(JSONEncoder):
    def default(self, value: Any) -> Any:
        return value.english if isinstance(value, Message) else super().default(value)


class JSONRenderer(renderers.JSONRenderer):
    """Writes each `Message` in an answer as English text."""

    encoder_class = EnglishEncoder
