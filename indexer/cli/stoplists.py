"""`stoplist show`, `export`, `push` and `sweep`."""

import sys
from typing import TYPE_CHECKING, Any

import click

from indexer.cli.attaching import push
from indexer.cli.common import exit_if_refused, library_argument, session
from indexer.cli.output import format_option, print_rows
from indexer.cli.parameters import Parsed, parse_cut, sweep_options, word_options, word_settings
from indexer.cli.reading import read_options
from indexer.cli.training import cut_line
from indexer.options import SWEPT_METHODS

if TYPE_CHECKING:
    from indexer.library import Library
    from indexer.records import Refusal

_TABLE_WORDS = 40


@click.group()
def stoplist() -> None:
    """The words that say too little about related records to be worth searching by."""


@stoplist.command()
@library_argument
@click.argument("words", nargs=-1, metavar="[WORD...]")
@click.option("--language", default="", metavar="CODE", help="Only this language's words.")
@click.option("--stopped/--kept", default=None, help="Only the stopped words, or only the others.")
@click.option("--commonest-first", is_flag=True, help="Sort by records, not by strength.")
@click.option(
    "--limit",
    type=click.IntRange(1),
    metavar="N",
    help=f"At most N words. [default: {_TABLE_WORDS} in a table, else all]",
)
@format_option()
def show(library: "Library", words: tuple[str, ...], output_format: str, **options: Any) -> None:
    """List words with their strengths, and whether they are stopped.

    A word's strength is the chance that a related record has it too. "Chance" is the strength that a random
    word of the same frequency would hardly exceed.
    """
    shortened = output_format == "table" and not (options["limit"] or words)
    if shortened:
        options["limit"] = _TABLE_WORDS
    found = list(library.word_strengths(*words, **options))
    if output_format == "table":
        click.echo("\n".join(map(cut_line, library.training_report().cuts)) + "\n")
    print_rows(found, output_format)
    if shortened and len(found) == _TABLE_WORDS:
        click.echo(f"These are the first {_TABLE_WORDS}; --limit or --format csv gives more.")


@stoplist.command()
@library_argument
@click.option("--language", default="", metavar="CODE", help="Whose word list. [default: the main language]")
@click.option(
    "--output", "-o", default="-", metavar="FILE", help="Where to write. [default: standard output]"
)
@format_option("text", "json")
def export(library: "Library", language: str, output: str, output_format: str) -> None:
    """Write the stoplist as a word list or as analyzer settings.

    Text has a word on each line, as `train --stoplist` and the engine's `stopwords_path` read it. JSON is the
    body of a request that creates an index with an analyzer for each language.
    """
    import msgspec

    from indexer.formats.files import whole_file

    if output_format == "text":
        content = "".join(f"{word}\n" for word in library.stoplist(language)).encode()
    elif language:
        raise click.UsageError("The analyzer settings hold every language. Leave out --language.")
    else:
        content = msgspec.json.format(msgspec.json.encode(library.analyzer_settings()), indent=2) + b"\n"
    if output == "-":
        sys.stdout.buffer.writelines(content.splitlines(keepends=True))
        return
    with whole_file(output) as file:
        file.write(content)


stoplist.add_command(push)


@stoplist.command()
@library_argument
@sweep_options
@click.option(
    "--cuts",
    type=Parsed(parse_cut, "strengths from 0 to below 1, or chance, as in 0,0.1,chance", several=True),
    metavar="S,S,...",
    help="The thresholds to try; `chance` is Wilbur and Sirotkin's test. [default: 0,0.1,...,0.9]",
)
@click.option(
    "--method",
    "methods",
    multiple=True,
    type=click.Choice(SWEPT_METHODS, case_sensitive=False),
    help="Only this method. Repeat it for more.",
)
@word_options
@click.option(
    "--neighbours", type=click.IntRange(1, 1000), metavar="N", help="ExpNet's voters. [default: 30]"
)
@click.option(
    "--svd/--no-svd",
    default=None,
    help="Solve LLSF exactly, or per category as `train` does. [default: exactly with --paper]",
)
@click.option("--rank", type=click.IntRange(1), metavar="K", help="Truncate the SVD to K singular values.")
@click.option(
    "--ridge", type=click.FloatRange(0), metavar="L", help="Add this penalty to the SVD, such as 1."
)
@click.option(
    "--weighting",
    metavar="LETTERS",
    help="A SMART weighting for WBM, such as bnn, ltc or lnc.ltc. [default: atc with --paper]",
)
@read_options
@format_option()
def sweep(library: "Library", test: tuple[str, ...], output_format: str, **options: Any) -> None:
    """Measure what each method loses and saves as more words are stopped.

    This is Yang and Wilbur's experiment. It needs no model, and changes nothing in the library. The options
    on words default to those of the last training.
    """
    from indexer.reports.tables import stoplist_rows, stoplist_summary

    refused: list[Refusal] = []
    result = library.sweep_stoplists(*test, on_refusal=refused.append, **word_settings(options))
    if output_format == "table":
        click.echo("\n".join(stoplist_summary(result)) + "\n")
    else:
        session().reporter.notice(" ".join(stoplist_summary(result)))
    print_rows(stoplist_rows(result.results) if output_format == "table" else result.results, output_format)
    exit_if_refused(len(refused))
