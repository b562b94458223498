"""The whole installation in one file, which restores into either database and into any later release."""

import json
import os
import tempfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import DataError, IntegrityError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from juryroom import data_folder, secret_key, startup
from tenancy import archive
from tenancy.refusals import Refusal
from tenancy.snapshot import snapshot

FORMAT, VERSION = "juryroom-backup", 1
KEY = "secret-key"
# Migrating makes these anew. Sessions are left out, so everyone signs in again.
NOT_KEPT = ("admin", "auth", "contenttypes", "sessions")
DAMAGE = (BadZipFile, zlib.error, EOFError, KeyError, ValueError, TypeError, DataError, IntegrityError)


def write_backup(path: Path) -> dict[str, int]:
    """Returns the rows by table. A file that is there already is replaced only by a whole one."""
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=f".{path.name}-") as folder:
        (partial := Path(folder) / "backup").touch(mode=0o600)
        with partial.open("wb") as file:
            with snapshot(), ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as zipped:
                rows = {
                    model._meta.db_table: archive.write_table(
                        zipped, model._base_manager.all(), [one.attname for one in model._meta.concrete_fields]
                    )
                    for model in _kept(apps)
                }
                # One that the operator keeps elsewhere stays there.
                if not os.environ.get("JURYROOM_SECRET_KEY"):
                    zipped.writestr(KEY, settings.SECRET_KEY)
                applied = MigrationExecutor(connection).loader.graph.leaf_nodes()
                made = {"format": FORMAT, "version": VERSION, "created_at": timezone.now().isoformat()}
                about = {"migrations": applied, "key": secret_key.mark_of(settings.SECRET_KEY), "rows": rows}
                zipped.writestr(archive.MANIFEST, json.dumps(made | about, indent=2))
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    return rows


def restore_backup(path: Path, *, new_key: bool) -> dict[str, int]:
    """Into an empty installation: all of it, or none."""
    try:
        with ZipFile(path) as zipped, startup.one_process_at_a_time():
            manifest = json.loads(zipped.read(archive.MANIFEST))
            if manifest["format"] != FORMAT:
                raise Refusal(f"{path} is no backup. `juryroom backup` makes one.")
            key = _key_to_adopt(zipped, manifest, new_key=new_key)
            _load(zipped, manifest, _as_it_was(manifest), key)
            call_command("migrate", verbosity=0, skip_checks=True)
    except DAMAGE as error:
        raise Refusal(f"{path} is damaged, or no backup, so nothing was restored. ({type(error).__name__})") from None
    return manifest["rows"]


def _kept(registry: Any) -> Iterator[Any]:
    return (model for model in registry.get_models() if model._meta.app_label not in NOT_KEPT)


def _key_to_adopt(zipped: ZipFile, manifest: dict[str, Any], *, new_key: bool) -> str | None:
    if new_key or manifest["key"] == secret_key.mark_of(settings.SECRET_KEY):
        return None
    if KEY in zipped.namelist() and not os.environ.get("JURYROOM_SECRET_KEY"):
        return zipped.read(KEY).decode()
    where = f"It is in the zip, as {KEY}." if KEY in zipped.namelist() else "It is not in the backup."
    raise Refusal(
        f"Set JURYROOM_SECRET_KEY to the key that this backup was made under. {where} If that is lost, use --new-key."
    )


def _as_it_was(manifest: dict[str, Any]) -> Any:
    """Migrates to the backup's own tables, and returns their models."""
    executor, targets = MigrationExecutor(connection), [tuple(one) for one in manifest["migrations"]]
    if manifest["version"] != VERSION or not set(targets) <= executor.loader.graph.nodes.keys():
        raise Refusal("This backup is from a later Juryroom. Upgrade first.")
    tables = connection.introspection.table_names()
    with connection.cursor() as cursor:
        for table in {"tenancy_user", "tenancy_organization", "tenancy_erasure"} & set(tables):
            if cursor.execute(f"SELECT 1 FROM {table} LIMIT 1").fetchone():
                raise Refusal(
                    "This installation has data already. Restore into a new database, or a new JURYROOM_DATA."
                )
    if any(backwards for _, backwards in executor.migration_plan(targets)):
        raise Refusal("This database has later tables than the backup. Restore into a new one, before its first start.")
    return executor.migrate(targets).apps


@transaction.atomic
def _load(zipped: ZipFile, manifest: dict[str, Any], registry: Any, key: str | None) -> None:
    models = list(_kept(registry))
    with connection.cursor() as cursor:
        for table in ("tenancy_signinlink", "tenancy_keymark"):  # What a first start leaves.
            cursor.execute(f"DELETE FROM {table}")
        for model in models:
            if archive.load_table(zipped, model) != manifest["rows"][model._meta.db_table]:
                raise ValueError
        for statement in connection.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)
        connection.check_constraints()
        if connection.vendor == "postgresql":
            cursor.execute("ANALYZE")
    if key:
        data_folder.private_file(KEY).write_text(key)
