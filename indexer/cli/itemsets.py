"""`itemsets` and `itemsets sweep`."""

from dataclasses import asdict
from itertools import chain, groupby, islice
from typing import TYPE_CHECKING, Any

import click

from indexer.cli.common import exit_if_refused, library_argument, session
from indexer.cli.output import format_option, print_rows, printable
from indexer.cli.parameters import itemset_options, itemset_settings, sweep_options
from indexer.cli.reading import read_options

if TYPE_CHECKING:
    from collections.abc import Iterable

    from indexer.experiments import ItemsetsResult, Rule
    from indexer.library import Library
    from indexer.records import Refusal

_OVERVIEW_RULES = 5
_OVERVIEW_CATEGORIES = 30


class _ShowsByDefault(click.Group):
    """Reads `itemsets LIBRARY` as `itemsets show LIBRARY`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        at = 0
        while args[at:] and args[at].partition("=")[0] in ("--url", "--home"):
            at += 1 if "=" in args[at] else 2
        if args[at:] and args[at] not in (*self.commands, *ctx.help_option_names):
            args = [*args[:at], "show", *args[at:]]
        return super().parse_args(ctx, args)


@click.group(cls=_ShowsByDefault, subcommand_metavar="LIBRARY [CATEGORY] | sweep LIBRARY")
def itemsets() -> None:
    """The sets of words that mark a category. `itemsets LIBRARY [CATEGORY]` is short for `itemsets show`."""


def _print_overview(rules: "Iterable[Rule]") -> None:
    groups = groupby(rules, lambda rule: (rule.category, rule.label, rule.category_records))
    rows = (
        {
            "category": id_,
            "label": label,
            "records": records,
            "best itemsets": [" + ".join(r.words) for r in own],
        }
        for (id_, label, records), own in groups
    )
    print_rows(islice(rows, _OVERVIEW_CATEGORIES), "table")
    if next(rows, None):
        click.echo(f"These are the {_OVERVIEW_CATEGORIES} largest categories; name one, or use --format csv.")


@itemsets.command()
@library_argument
@click.argument("category", default="")
@click.option("--size", type=click.IntRange(1), metavar="N", help="Only itemsets of N words.")
@click.option("--limit", type=click.IntRange(1), metavar="N", help="At most N itemsets for each category.")
@format_option()
def show(library: "Library", category: str, size: int | None, limit: int | None, output_format: str) -> None:
    """List a category's characteristic itemsets, or the best of each category's."""
    overview = output_format == "table" and not category
    rules = library.itemsets(category, limit or (_OVERVIEW_RULES if overview else None), size)
    first = next(rules, None)
    if first is None:
        session().reporter.notice(
            "There are no such itemsets: too few records have the category, or too few hold the same words. "
            "`train --min-records` and `--min-frequency` set how many must."
        )
    rules = chain([first] if first else [], rules)
    if overview:
        _print_overview(rules)
    elif output_format != "table":
        print_rows(rules, output_format)
    elif first:
        click.echo(printable(f"{first.label}: {first.category_records:,} training records.") + "\n")
        rows = (
            {
                "records with": " + ".join(rule.words),
                "have the category": f"{rule.in_category:,} of {rule.records:,}",
                "share": f"{rule.in_category / rule.records:.0%}",
                "weight": f"{rule.weight:#.4g}",
            }
            for rule in rules
        )
        print_rows(rows, "table")


def _flat(result: "ItemsetsResult") -> dict[str, Any]:
    setting = {**asdict(result.options), "min_frequencies": result.frequencies} if result.options else {}
    return {"column": result.column, **setting, "frequent": result.frequent, **result.measures}


@itemsets.command()
@library_argument
@sweep_options
@itemset_options
@click.option("--keep", is_flag=True, help="Make the best setting that of the next training.")
@click.option("--fusion/--no-fusion", default=True, help="Show the fusion too, which takes a training.")
@read_options
@format_option()
def sweep(library: "Library", test: tuple[str, ...], output_format: str, **options: Any) -> None:
    """Measure the thirteen settings of Hynek, Ježek and Rohlík, beside the fusion.

    --min-records holds for every column; any other parameter adds a column with your own setting. The sweep
    needs no model, and leaves the live one alone.
    """
    from indexer.reports.tables import itemsets_rows, itemsets_summary

    refused: list[Refusal] = []
    setting = itemset_settings(options)
    result = library.sweep_itemsets(*test, on_refusal=refused.append, **options, **setting)
    if output_format == "table":
        click.echo("\n".join(itemsets_summary(result)) + "\n")
        print_rows(itemsets_rows(result.results), "table")
    else:
        session().reporter.notice(" ".join(itemsets_summary(result)))
        print_rows(map(_flat, result.results), output_format)
    if options["keep"]:
        session().reporter.notice(
            f"Setting {result.best.column} is kept. Run `catalogist train {library.name}` to use it."
        )
    exit_if_refused(len(refused))
