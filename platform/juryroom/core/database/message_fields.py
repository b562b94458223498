"""A column that holds messages as their codes and parameters, so that each reader gets them in their own language."""

import json
from typing import Any

from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import ProjectState

from juryroom.core.messages import Message, StoredText


class MessageEncoder(json.JSONEncoder):
    def default(self, value: Any) -> Any:
        return value.as_json() if isinstance(value, Message) else super().default(value)


class MessageDecoder(json.JSONDecoder):
    def __init__(self, **options: Any) -> None:
        super().__init__(object_hook=self.read_object, **options)

    def read_object(self, stored: dict[str, Any]) -> Any:
        is_message = isinstance(stored.get("code"), str) and isinstance(stored.get("params"), dict)
        return Message.from_json(stored) if is_message else stored


class VerbatimDecoder(MessageDecoder):
    """Reads what someone agreed to: a message whose English has since been reworded is shown as it was stored."""

    def read_object(self, stored: dict[str, Any]) -> Any:
        value = super().read_object(stored)
        is_reworded = isinstance(value, Message) and value.code and value.english != stored["text"]
        return StoredText(stored) if is_reworded else value


class MessageField(models.JSONField):
    """Holds a message, a user's text, or a JSON document with messages anywhere in it."""

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **{"encoder": MessageEncoder, "decoder": MessageDecoder, **options})


class TextToMessageField(migrations.AlterField):
    """A migration step that turns a text column into a `MessageField`. Each row keeps its text."""

    def database_forwards(self, app_label: str, editor: BaseDatabaseSchemaEditor, *states: ProjectState) -> None:
        table, column = f"{app_label}_{self.model_name_lower}", self.name
        if editor.connection.vendor == "postgresql":
            editor.execute(f"ALTER TABLE {table} ALTER COLUMN {column} TYPE jsonb USING to_jsonb({column})")
        else:
            editor.execute(f"UPDATE {table} SET {column} = json_quote({column})")
            super().database_forwards(app_label, editor, *states)

    def database_backwards(self, app_label: str, editor: BaseDatabaseSchemaEditor, *states: ProjectState) -> None:
        table, column = f"{app_label}_{self.model_name_lower}", self.name
        if editor.connection.vendor == "postgresql":
            editor.execute(f"ALTER TABLE {table} ALTER COLUMN {column} TYPE text USING {column} #>> '{{}}'")
        else:
            super().database_forwards(app_label, editor, *states)
            editor.execute(f"UPDATE {table} SET {column} = json_extract({column}, '$')")
