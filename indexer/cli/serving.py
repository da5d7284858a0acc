"""`serve`, and the commands that say who may change data through it."""

import sys
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import click

from indexer.cli.common import session
from indexer.cli.output import format_option, print_rows

if TYPE_CHECKING:
    from indexer.library.staff import Staff

_name_argument = click.argument("name")
_libraries_option = click.option(
    "--library", "libraries", metavar="LIBRARY", multiple=True, help="Only this library. [default: all]"
)


def _staff() -> "Staff":
    from indexer.library.staff import Staff

    return Staff(session().connection.engine)


def _new_password() -> str:
    """Never an option, which other users of the machine could read."""
    if sys.stdin.isatty():
        return str(click.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))
    return sys.stdin.readline().rstrip("\r\n")


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes a free one."
)
@click.option(
    "--workers", type=click.IntRange(1, 256), default=1, show_default=True, help="How many processes."
)
@click.option("--public-url", metavar="URL", default="", help="The address that a reverse proxy gives it.")
@click.option(
    "--allow-host", "allowed_hosts", metavar="NAME", multiple=True, help="Another name that it goes by."
)
@click.option(
    "--title", default="Library catalog", show_default=True, help="The name at the top of each page."
)
def serve(port: int, workers: int, **options: Any) -> None:
    """Serve the search pages, the review screen, the JSON API and Annif's API, for every library."""
    from indexer.errors import EngineError
    from indexer.web import server
    from indexer.web.site import Settings

    settings = Settings(session().url, session().home, **options)
    reporter = session().reporter
    with server.listen(settings.host, port) as listener:
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(settings.host, settings.host)
        own_address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        address = settings.public_url.rstrip("/") or own_address
        link = ""
        try:
            session().connection.ping()  # starts the local node, with progress, before any worker needs it
            link = _staff().create_link() if settings.is_private else ""
        except EngineError as error:
            reporter.warning(str(error))
        click.echo(
            f"Serving at {address}/" + (f" (through a proxy to {own_address}/)" * bool(settings.public_url))
        )
        if link:
            click.echo(f"Log in as a cataloger, once and within the hour: {address}/login?link={link}")
        sys.stdout.flush()
        with suppress(KeyboardInterrupt):
            server.run(settings, listener, workers)


@click.group()
def staff() -> None:
    """Manage the accounts with which catalogers log in to the review screen."""


@staff.command("add")
@_name_argument
@_libraries_option
def add_account(name: str, libraries: tuple[str, ...]) -> None:
    """Make an account. The password is asked for, or read from standard input."""
    _staff().add_account(name, _new_password(), libraries)
    session().reporter.notice(f'"{name}" can now log in.')


@staff.command("password")
@_name_argument
def change_password(name: str) -> None:
    """Change an account's password, and end its sessions."""
    _staff().set_password(name, _new_password())
    session().reporter.notice(f'"{name}" has a new password.')


@staff.command("list")
@format_option()
def list_accounts(output_format: str) -> None:
    """Show the accounts. One with no libraries named may change them all."""
    print_rows(
        _staff().members("account"), output_format, ("name", "libraries", "created"), "There are no accounts."
    )


@staff.command("remove")
@_name_argument
def remove_account(name: str) -> None:
    """Remove an account, and end its sessions. Its decisions stay."""
    _staff().remove("account", name)
    session().reporter.notice(f'"{name}" can no longer log in.')


@click.group()
def token() -> None:
    """Manage the tokens with which programs change data through the API."""


@token.command("create")
@_name_argument
@_libraries_option
def create_token(name: str, libraries: tuple[str, ...]) -> None:
    """Print a new token. Only its hash is stored, so it cannot be shown again."""
    click.echo(_staff().create_token(name, libraries))


@token.command("list")
@format_option()
def list_tokens(output_format: str) -> None:
    """Show the tokens' names. One with no libraries named may change them all."""
    print_rows(
        _staff().members("token"), output_format, ("name", "libraries", "created"), "There are no tokens."
    )


@token.command("revoke")
@_name_argument
def revoke_token(name: str) -> None:
    """Make a token worthless, at once."""
    _staff().remove("token", name)
    session().reporter.notice(f'Token "{name}" is revoked.')
