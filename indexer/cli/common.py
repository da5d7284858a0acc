"""What all commands share: the engine's options, opening a library, asking, and exit status 3."""

import sys
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

import click

from indexer.errors import ConflictError

if TYPE_CHECKING:
    from indexer.library import Connection, Library
    from indexer.progress import Reporter

Function = TypeVar("Function", bound=Callable[..., Any])
AnyCommand = TypeVar("AnyCommand", bound=click.Command)

SOME_REFUSED = 3
"""The exit status of a command that did its work but refused some records."""

_ENGINE_OPTIONS = {
    "url": ("URL", "The engine's nodes, with commas between. [default: $CATALOGIST_URL, or a local node]"),
    "home": ("FOLDER", "Where the local node and the model cache live. [default: $CATALOGIST_HOME]"),
}


class Session:
    """One run of the command line."""

    url: str | None = None
    home: str | None = None

    @cached_property
    def reporter(self) -> "Reporter":
        from indexer.cli.reporter import TerminalReporter

        return TerminalReporter()

    @cached_property
    def connection(self) -> "Connection":
        from indexer.library import Connection

        return Connection(self.url, self.home, self.reporter)

    def library(self, name: str) -> "Library":
        from indexer.library import Library

        return Library(name, connection=self.connection)


def session() -> Session:
    """The running command's session."""
    return click.get_current_context().find_root().ensure_object(Session)


def add_engine_options(command: AnyCommand) -> AnyCommand:
    """Let a command, and those under it, take --url and --home."""

    def remember(ctx: click.Context, option: click.Parameter, value: str | None) -> None:
        if value:
            setattr(session(), str(option.name), value)

    for name, (metavar, text) in _ENGINE_OPTIONS.items():
        # Eager, so that they are known when the LIBRARY argument is opened.
        command.params.append(
            click.Option(
                [f"--{name}"],
                metavar=metavar,
                help=text,
                is_eager=True,
                expose_value=False,
                callback=remember,
            )
        )
    if isinstance(command, click.Group):
        for subcommand in command.commands.values():
            add_engine_options(subcommand)
    return command


def library_argument(function: Function) -> Function:
    """The LIBRARY argument. The command receives an open `Library`."""

    def open_library(ctx: click.Context, argument: click.Parameter, name: str) -> "Library | None":
        return None if ctx.resilient_parsing else session().library(name)

    return click.argument("library", callback=open_library)(function)


def yes_option(function: Function) -> Function:
    return click.option("--yes", "-y", is_flag=True, help="Go ahead without asking.")(function)


def confirm(question: str, yes: bool) -> None:
    """Return if the user agrees. With nobody to answer, as in a scheduled job, only --yes agrees."""
    if yes:
        return
    session().reporter.notice(f"{question} [y/N]")
    answer = sys.stdin.readline() if sys.stdin and not sys.stdin.closed else ""
    if answer.strip().lower() not in ("y", "yes"):
        raise ConflictError("Stopped, since the answer was not yes. To go ahead without asking, add --yes.")


def exit_if_refused(refused: int) -> None:
    """End with the status that tells a script that some records were refused."""
    if refused:
        click.get_current_context().exit(SOME_REFUSED)
