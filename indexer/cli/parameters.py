"""The options for the two papers' parameters, which `train` shares with the sweeps."""

from collections.abc import Callable
from dataclasses import fields
from typing import Any

import click

from indexer.cli.common import Function
from indexer.options import USUAL_MIN_RECORDS, ItemsetOptions, Threshold


def all_of(*options: Callable[[Function], Function]) -> Callable[[Function], Function]:
    """Several options as one decorator."""

    def decorate(function: Function) -> Function:
        for option in reversed(options):
            function = option(function)
        return function

    return decorate


def given(options: dict[str, Any]) -> dict[str, Any]:
    """The options that the user set, for a method of `Library`."""
    return {name: value for name, value in options.items() if value is not None and value != ()}


class Parsed(click.ParamType):  # type: ignore[type-arg]  # not generic in every supported click
    """A value that a function reads, or several with commas between them."""

    name = "value"

    def __init__(self, parse: Callable[[str], Any], wanted: str, several: bool = False) -> None:
        self._parse, self._wanted, self._several = parse, wanted, several

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            if self._several:
                return tuple(self._parse(part.strip()) for part in value.split(","))
            return self._parse(value.strip())
        except ValueError:
            self.fail(f'Give {self._wanted}, not "{value}".', param, ctx)


def _share(text: str) -> float:
    share = round(float(text[:-1]) / 100, 12) if text.endswith("%") else float(text)
    if not 0 < share <= 1:
        raise ValueError(text)
    return share


def parse_cut(text: str) -> Threshold:
    if text.lower() == "chance":
        return "chance"
    if not 0 <= float(text) < 1:
        raise ValueError(text)
    return float(text)


def _words(ctx: click.Context, option: click.Parameter, files: tuple[str, ...]) -> tuple[str, ...]:
    if not files:
        return ()
    from indexer.formats import read_stoplist

    return tuple(word for file in files for word in read_stoplist(file))


def _word_file(name: str, text: str) -> Callable[[Function], Function]:
    return click.option(name, multiple=True, metavar="FILE", callback=_words, help=text)


def word_options(function: Function) -> Function:
    """Which records are read, how they become words, and which are related. See `word_settings`."""
    return all_of(
        click.option("--stop", multiple=True, metavar="WORD", help="Stop this word too."),
        _word_file("--stoplist", "Stop this file's words too."),
        click.option("--protect", multiple=True, metavar="WORD", help="Never stop this word."),
        _word_file("--protect-list", "Never stop this file's words."),
        _word_file("--standard", "A list to use as the standard stop words."),
        click.option(
            "--cosine", type=click.FloatRange(0, 1, True, True), help="Records above this cosine are related."
        ),
        click.option(
            "--related",
            type=click.FloatRange(0, 100, True),
            metavar="N",
            help="Or else: about N related records each. [default: 10]",
        ),
        click.option(
            "--paper/--no-paper",
            default=None,
            help="Yang and Wilbur's conditions: plain words, no stems, no digits.",
        ),
        click.option(
            "--max-records",
            type=click.IntRange(100),
            metavar="N",
            help="Train on a sample past N records. [default: 750000]",
        ),
    )(function)


def word_settings(options: dict[str, Any]) -> dict[str, Any]:
    """The options that the user set, with those of `word_options` as fields of `TrainOptions`."""
    if options["cosine"] is not None and options["related"] is not None:
        raise click.UsageError("Give --cosine or --related, not both.")
    options["stop"] += options.pop("stoplist")
    options["protect"] += options.pop("protect_list")
    return {**({} if options["related"] is None else {"cosine": None}), **given(options)}


def itemset_options(function: Function) -> Function:
    """The fields of `ItemsetOptions`. See `itemset_settings`."""
    return all_of(
        click.option(
            "--min-frequency",
            "min_frequencies",
            type=Parsed(_share, "a share for each size, as in 0.6%,2.1% or 0.006,0.021", several=True),
            metavar="F1,F2,...",
            help="Itemsets: the share of the records that must hold a term, a pair and so on. "
            "There are as many sizes as values. [default: 0.6%,2.1%, raised where there are too many pairs]",
        ),
        click.option(
            "--alpha",
            type=click.IntRange(0),
            metavar="N",
            help=f"Itemsets: the single terms kept for a category. [default: {ItemsetOptions.alpha}]",
        ),
        click.option(
            "--beta",
            type=Parsed(int, "whole numbers, as in 20,10", several=True),
            metavar="N2,N3,...",
            help=f"Itemsets: the pairs, triples and so on kept. [default: {ItemsetOptions.beta[0]}]",
        ),
        click.option(
            "--weight-factors",
            type=Parsed(float, "a number for each size, as in 10,1", several=True),
            metavar="W1,W2,...",
            help="Itemsets: how much each size counts. [default: 10,1]",
        ),
        click.option(
            "--theta",
            type=Parsed(_share, "a share, as in 75% or 0.75"),
            metavar="SHARE",
            help="Itemsets: assign the categories that reach this share of the best score. [default: 75%]",
        ),
        click.option(
            "--min-records",
            type=click.IntRange(1),
            metavar="N",
            help="Itemsets: the least records in a category. "
            f"[default: up to {USUAL_MIN_RECORDS}; in a sweep, up to 50]",
        ),
    )(function)


def itemset_settings(options: dict[str, Any]) -> dict[str, Any]:
    """Take the values of `itemset_options` out of a command's options, and give those that the user set."""
    return given({each.name: options.pop(each.name) for each in fields(ItemsetOptions)})


def report_option(function: Function) -> Function:
    return click.option("--report", metavar="FILE", help="Also write an HTML page with charts.")(function)


def sweep_options(function: Function) -> Function:
    """--test and --report."""
    text = "Categorized records to measure on. [default: a quarter of the library's, at most 2,000]"
    return click.option("--test", multiple=True, metavar="FILE", help=text)(report_option(function))
