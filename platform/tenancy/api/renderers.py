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

    def render(self, data: Any, accepted_media_type: str | None = None, renderer_context: Any = None) -> bytes:
        if hasattr(data, "as_json_text"):
            return data.as_json_text(self.get_indent(accepted_media_type or "", renderer_context or {})).encode()
        return super().render(data, accepted_media_type, renderer_context)
