"""What the commands share. Django is loaded only inside them, so that --help is quick."""

from collections.abc import Iterator
from contextlib import contextmanager

from juryroom.core.errors import Refusal


@contextmanager
def explain_setup_errors() -> Iterator[None]:
    """Turns a wrong setting, an unusable database or an unusable data folder into a refusal with advice."""
    from django.core.exceptions import ImproperlyConfigured
    from django.db import DatabaseError

    try:
        yield
    except ImproperlyConfigured as mistake:
        raise Refusal(str(mistake)) from None
    except DatabaseError as error:
        reason = " ".join(str(error).split())
        raise Refusal(f"Cannot use the database. Check DATABASE_URL or JURYROOM_DATA. It said: {reason}") from None
    except (PermissionError, FileExistsError, NotADirectoryError, FileNotFoundError) as error:
        advice = "JURYROOM_DATA must name a folder that you can write to."
        raise Refusal(f"Cannot use {error.filename}: {error.strerror}. {advice}") from None


def start(*, migrate: bool = True, with_any_key: bool = False) -> None:
    """Sets up Django and checks the database and the secret key. A command that only reads must not migrate."""
    from juryroom import startup

    startup.set_up_django()
    if migrate:
        startup.migrate()
    elif not startup.is_migrated():
        raise Refusal(
            "This database is empty, or from another release. Give this command the server's own DATABASE_URL or "
            "JURYROOM_DATA, and run it from the server's release."
        )
    if not with_any_key:
        from juryroom import secret_key

        secret_key.require_the_installations()
