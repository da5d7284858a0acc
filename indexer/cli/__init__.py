"""The `catalogist` command. A subcommand's module is imported only when that subcommand runs."""

import gc
import os
import signal
import sys
import warnings
from importlib import import_module
from typing import Any

import click

from indexer.cli.common import Session, add_engine_options
from indexer.cli.output import printable
from indexer.errors import CatalogistError

# For each heading of the help: name -> ("module:function" in this package, summary).
COMMANDS: dict[str, dict[str, tuple[str, str]]] = {
    "Start here": {
        "demo": ("running:demo", "Categorize a small sample and show the results."),
        "run": ("running:run", "Ingest files, train and categorize, in one go."),
    },
    "Records and vocabulary": {
        "ingest": ("loading:ingest", "Add or replace records, from files of any known format."),
        "remove": ("loading:remove", "Withdraw records."),
        "vocabulary": ("loading:vocabulary", "Load or update the categories."),
        "export": ("exporting:export", "Write the records with their categories."),
    },
    "Learning and categorizing": {
        "train": ("training:train", "Learn a model from the categorized records."),
        "rollback": ("training:rollback", "Go back to the previous model."),
        "categorize": ("loading:categorize", "Write categories to the records that have none."),
        "suggest": ("suggesting:suggest", "Rank categories for records or a text; write nothing."),
        "evaluate": ("suggesting:evaluate", "Measure suggestions against people's categories."),
        "stoplist": ("stoplists:stoplist", "Show, export, push or sweep the word-strength stoplist."),
        "itemsets": ("itemsets:itemsets", "Show the sets of words that mark a category."),
    },
    "Searching and reviewing": {
        "search": ("searching:search", "Search as a patron does."),
        "review": ("reviewing:review", "Accept or reject a record's categories."),
        "block": ("reviewing:block", "Bar a category from all suggestions."),
        "unblock": ("reviewing:unblock", "Allow a blocked category again."),
        "serve": ("serving:serve", "Serve the search pages, the review screen and the API."),
        "public-fields": ("searching:public_fields", "Choose which other fields patrons see."),
        "staff": ("serving:staff", "Manage the catalogers' accounts."),
        "token": ("serving:token", "Manage the API's tokens."),
    },
    "Someone else's index": {
        "attach": ("attaching:attach", "Use an index that another program fills."),
        "watch": ("attaching:watch", "Keep categorizing what arrives."),
    },
    "Care": {
        "status": ("care:status", "Show the libraries, or one in detail."),
        "backup": ("care:backup", "Write a library to one portable file."),
        "restore": ("care:restore", "Rebuild a library from a backup."),
        "delete": ("care:delete", "Delete a library."),
        "node": ("node:node", "Start, stop or inspect the local OpenSearch node."),
    },
}
_TARGETS = {name: target for section in COMMANDS.values() for name, (target, _) in section.items()}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_TARGETS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in _TARGETS and cmd_name not in self.commands:
            module, function = _TARGETS[cmd_name].split(":")
            command = getattr(import_module(f"{__name__}.{module}"), function)
            self.add_command(add_engine_options(command), cmd_name)
        return self.commands.get(cmd_name)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in _TARGETS and not ctx.resilient_parsing:
            from difflib import get_close_matches

            hints = "".join(f" Did you mean '{name}'?" for name in get_close_matches(args[0], _TARGETS, 1))
            ctx.fail(f"No such command '{args[0]}'.{hints}")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, _TARGETS))
        for heading, section in COMMANDS.items():
            with formatter.section(heading):
                formatter.write_dl([(name.ljust(width), summary) for name, (_, summary) in section.items()])

    def invoke(self, ctx: click.Context) -> Any:
        """Run a command, and turn whatever stops it into one message and an exit status."""
        try:
            try:
                return super().invoke(ctx)
            finally:
                sys.stdout.flush()
        except (click.ClickException, click.exceptions.Exit, click.Abort):
            raise
        except CatalogistError as error:
            raise click.ClickException(printable(str(error))) from error
        except BrokenPipeError:
            # The reader has what it wanted. Python flushes once more at exit, so that must go nowhere.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            ctx.exit(128 + signal.SIGPIPE)
        except KeyboardInterrupt:
            click.echo("\nInterrupted. Run the command again to finish the work.", err=True)
            ctx.exit(128 + signal.SIGINT)
        except Exception as error:
            if os.environ.get("CATALOGIST_DEBUG") and not isinstance(error, OSError):
                raise
            raise click.ClickException(printable(_explain(error))) from error


def _explain(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "The machine ran out of memory. Close other programs, or use a machine with more."
    if isinstance(error, OSError) and error.strerror:
        where = f"{error.filename}: " if error.filename else ""
        return f"{where}{error.strerror}. Check the path, its permissions and the free disk space."
    return (
        f"catalogist met a fault of its own ({type(error).__name__}: {error}). "
        "Run the command again with CATALOGIST_DEBUG=1, and report what it prints."
    )


@add_engine_options
@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(package_name="catalogist", prog_name="catalogist")
@click.pass_context
def main(ctx: click.Context) -> None:
    """Give library records their subject categories, and make them searchable in OpenSearch."""
    ctx.ensure_object(Session)
    # Loads make millions of objects and hardly a cycle, so Python's frequent collections only cost time.
    gc.set_threshold(100_000, 20, 100)
    # The engine's deprecation notices are for its administrator, who has them in its log.
    warnings.filterwarnings("ignore", module="opensearchpy")
    # A service manager's request to stop is met like Ctrl-C, so that work is cleared away.
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    ctx.call_on_close(lambda: signal.signal(signal.SIGTERM, previous))
