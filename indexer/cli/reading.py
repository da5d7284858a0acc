"""The options of every command that reads records."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from indexer.errors import InputError
from indexer.formats.options import INPUT_FORMATS, ReadOptions


def parse_mapping(pairs: tuple[str, ...]) -> dict[str, str]:
    """`FIELD=COLUMN` pairs. A field that is given twice takes both columns."""
    mapping: dict[str, str] = {}
    for pair in pairs:
        name, equals, column = pair.partition("=")
        if not equals:
            raise click.BadParameter(
                f'Write FIELD=COLUMN, as in title=Name, not "{pair}".', param_hint="--map"
            )
        name, column = name.strip().lower(), column.strip()
        mapping[name] = f"{mapping[name]}+{column}" if name in mapping else column
    return mapping


_OPTIONS = {
    "input_format": click.option(
        "--input-format",
        type=click.Choice(INPUT_FORMATS, case_sensitive=False),
        metavar="FORMAT",
        help=f"The files' format, where it is not recognised: {', '.join(INPUT_FORMATS)}.",
    ),
    "encoding": click.option("--encoding", metavar="NAME", help="The files' encoding, such as windows-1250."),
    "mapping": click.option(
        "--map",
        "mapping",
        multiple=True,
        metavar="FIELD=COLUMN",
        help="Take a field from this column, key or tag. Repeat it for more; FIELD= takes none.",
    ),
    "subjects": click.option(
        "--subjects",
        metavar="CHOICE",
        help="Where categories come from: `keywords`; MARC fields and a thesaurus, as in 650,651:gnd; "
        "or a class number and its depth, as in 082:3. The default is 650.",
    ),
    "separator": click.option("--separator", metavar="TEXT", help="What divides the categories in one cell."),
    "sheet": click.option("--sheet", metavar="NAME", help="The workbook's sheet that holds the records."),
    "source": click.option(
        "--source", metavar="NAME", help="Put NAME: before each id, to keep these records apart from others."
    ),
    "oai_prefix": click.option(
        "--oai-prefix", metavar="PREFIX", help="The OAI-PMH metadata format to harvest."
    ),
    "oai_set": click.option("--oai-set", metavar="SET", help="The OAI-PMH set to harvest."),
}


def read_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options to a command, which receives them as one `reading: ReadOptions`."""

    @wraps(command)
    def with_reading(*arguments: Any, **given: Any) -> Any:
        values: dict[str, Any] = {name: given.pop(name) or "" for name in _OPTIONS}
        values["mapping"] = parse_mapping(tuple(values["mapping"]))
        try:
            reading = ReadOptions(**values)
        except InputError as error:
            raise click.UsageError(str(error)) from None
        return command(*arguments, reading=reading, **given)

    for option in reversed(_OPTIONS.values()):
        with_reading = option(with_reading)
    return with_reading
