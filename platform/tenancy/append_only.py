"""A migration step that makes the database itself refuse to update or delete a table's rows.

Rows can be deleted only while their organization is being erased. SQLite drops a table's triggers whenever a migration
rebuilds it, so such a migration must end with this step again.
"""

from django.apps.registry import Apps
from django.db import connection, migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

ERASING = "EXISTS (SELECT 1 FROM tenancy_erasure WHERE organization_id = OLD.organization_id AND finished_at IS NULL)"
POSTGRESQL = f"""
CREATE OR REPLACE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_OP = 'DELETE' AND {ERASING} THEN RETURN OLD; END IF;
    RAISE EXCEPTION USING ERRCODE = 'integrity_constraint_violation', MESSAGE = TG_TABLE_NAME || ' is append-only';
END $$;
CREATE OR REPLACE TRIGGER {{table}}_{{event}} BEFORE {{event}} ON {{table}}
FOR EACH ROW EXECUTE FUNCTION refuse_change()
"""
SQLITE = f"""
CREATE TRIGGER IF NOT EXISTS {{table}}_{{event}} BEFORE {{event}} ON {{table}}
WHEN NOT ('{{event}}' = 'delete' AND {ERASING})
BEGIN SELECT RAISE(ABORT, '{{table}} is append-only'); END
"""
EVENTS = ("update", "delete")


def append_only(table: str) -> migrations.RunPython:
    def add_triggers(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
        statement = POSTGRESQL if editor.connection.vendor == "postgresql" else SQLITE
        for event in EVENTS:
            editor.execute(statement.format(table=table, event=event), params=None)

    return migrations.RunPython(add_triggers, migrations.RunPython.noop)


def is_guarded(table: str) -> bool:
    """Returns whether the table still has its append-only triggers."""
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT tgname FROM pg_trigger WHERE tgenabled <> 'D'"
            if connection.vendor == "postgresql"
            else "SELECT name FROM sqlite_master WHERE type = 'trigger'"
        )
        return {f"{table}_{event}" for event in EVENTS} <= {name for (name,) in cursor.fetchall()}
