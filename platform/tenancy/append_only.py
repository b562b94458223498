"""A migration step that makes the database itself refuse to update or delete a table's rows.

SQLite drops a table's triggers whenever a migration rebuilds it. Such a migration must end with this step again.
"""

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

POSTGRESQL = """
CREATE OR REPLACE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION USING ERRCODE = 'integrity_constraint_violation', MESSAGE = TG_TABLE_NAME || ' is append-only';
END $$;
CREATE OR REPLACE TRIGGER {table}_{event} BEFORE {event} ON {table} FOR EACH ROW EXECUTE FUNCTION refuse_change()
"""
SQLITE = """
CREATE TRIGGER IF NOT EXISTS {table}_{event} BEFORE {event} ON {table}
BEGIN SELECT RAISE(ABORT, '{table} is append-only'); END
"""


def append_only(table: str) -> migrations.RunPython:
    def add_triggers(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
        statement = POSTGRESQL if editor.connection.vendor == "postgresql" else SQLITE
        for event in ("update", "delete"):
            editor.execute(statement.format(table=table, event=event), params=None)

    return migrations.RunPython(add_triggers, migrations.RunPython.noop)
