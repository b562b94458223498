"""The `juryroom` command. Imports that need Django's settings stay inside the commands, so that --help is quick."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click

from juryroom.analyze_command import analyze
from studies.wording import printable
from tenancy.refusals import Refusal


@click.group(commands=[analyze])
@click.version_option(package_name="juryroom")
def juryroom() -> None:
    """Blind human evaluation of AI outputs."""


def main() -> None:
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]  # A terminal may lack a name's script.
    try:
        juryroom()
    except Refusal as mistake:
        click.echo(f"Error: {printable(str(mistake))}", err=True)
        sys.exit(2)


@contextmanager
def _set_up_mistakes() -> Iterator[None]:
    from django.core.exceptions import ImproperlyConfigured
    from django.db import OperationalError

    try:
        yield
    except ImproperlyConfigured as mistake:
        raise Refusal(str(mistake)) from None
    except OperationalError as error:
        said = " ".join(str(error).split())
        raise Refusal(f"Cannot use the database. Check DATABASE_URL or JURYROOM_DATA. It said: {said}") from None
    except (PermissionError, FileExistsError, NotADirectoryError, FileNotFoundError) as error:
        advice = "JURYROOM_DATA must name a folder that you can write to."
        raise Refusal(f"Cannot use {error.filename}: {error.strerror}. {advice}") from None


def _start() -> None:
    from juryroom import startup

    startup.set_up_django()
    startup.migrate()


@juryroom.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 shares it with your network.")
@click.option("--port", default=8000, show_default=True, type=click.IntRange(0, 65535))
@click.option("--demo", is_flag=True, help="Add a demo organization, and print a link that signs you in to it.")
@_set_up_mistakes()
def serve(host: str, port: int, demo: bool) -> None:
    """Migrate the database and serve the console, the rater pages and the API."""
    from juryroom import data_folder, server

    listener, address = server.listen(host, port)
    data_folder.remember_address(address)
    _start()

    from django.conf import settings

    from juryroom import worker
    from tenancy import accounts
    from tenancy.models import User

    lines = [f"Juryroom is serving at {settings.SITE_URL}. Ctrl-C stops it."]
    lines.append("Data: PostgreSQL" if settings.DATABASE_URL else f"Data: {data_folder.data_folder()}")
    if demo:
        from juryroom.demo.build import demo_owner

        lines.append(f"\nSign in to the demo (this link works once):\n  {accounts.sign_in_url(demo_owner())}")
    elif not User.objects.exists():
        lines.append(f"\nSet up your organization (this link works once):\n  {accounts.sign_in_url(None)}")
    if settings.REDIS_URL:
        lines.append("\nResults and large uploads need `juryroom worker` running.")
    else:
        worker.keep_a_child_worker()
    click.echo("\n".join(lines))
    server.run_server(listener)


@juryroom.command()
@click.option("--concurrency", default=3, show_default=True, type=click.IntRange(1, 64), help="Tasks at a time.")
@_set_up_mistakes()
def worker(concurrency: int) -> None:
    """Run a Celery worker with the periodic tasks. Any number may run."""
    _start()

    from juryroom.worker import run_worker

    click.echo("The worker is running. Ctrl-C stops it.")
    run_worker(concurrency)


@juryroom.group()
def org() -> None:
    """Manage organizations."""


@org.command()
@click.argument("slug")
@click.option("--owner", required=True, metavar="EMAIL")
@click.option("--name", default="", help="The name that members and raters see. By default, the slug.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@_set_up_mistakes()
def create(slug: str, owner: str, name: str, as_json: bool) -> None:
    """Create an organization. Prints an API token and a one-time sign-in link for its owner."""
    _start()

    from tenancy import accounts, audit, members, tokens

    member = members.create_organization(slug, owner, name=name, actor=audit.COMMAND_LINE)
    _, token = tokens.create_token(member, "First token", actor=audit.COMMAND_LINE)
    created = {"organization": slug, "token": token, "sign_in_url": accounts.sign_in_url(member.user)}
    click.echo(json.dumps(created) if as_json else "\n".join(f"{key}: {value}" for key, value in created.items()))


@juryroom.command("sign-in")
@click.argument("email")
@click.option("--operator", is_flag=True, help="Also grant Django's admin, creating the account if need be.")
@_set_up_mistakes()
def sign_in(email: str, operator: bool) -> None:
    """Print a fresh one-time sign-in link."""
    _start()

    from tenancy import accounts

    user = accounts.find_user(email)
    if operator:
        user = user or accounts.create_user(email)
        accounts.make_operator(user)
    if user is None:
        raise Refusal(f"No account has the address {email}. `juryroom org create` makes one, with an organization.")
    if not user.is_active:
        raise Refusal(f"The account {email} is switched off. An operator can switch it on at /admin/.")
    click.echo(accounts.sign_in_url(user))
