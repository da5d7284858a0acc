"""Records to a file, in each format that `export` offers."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import IO, TYPE_CHECKING, TypeVar

import msgspec

from indexer.errors import InputError
from indexer.formats import dspace, own_table, table_writing
from indexer.formats.citations import export_ris
from indexer.formats.json_form import to_json
from indexer.formats.options import OUTPUT_FORMATS
from indexer.records import Record, Refusal
from indexer.vocabulary import Vocabulary

if TYPE_CHECKING:
    from indexer.formats.marc.enriching import Enricher

Converted = TypeVar("Converted")

_BY_SUFFIX = {f".{name}": name for name in OUTPUT_FORMATS} | {".mrc": "marc", ".xml": "marcxml"}
_BY_SUFFIX |= {".ndjson": "jsonl"}


def output_format(chosen: str, path: str | Path | None) -> str:
    """The chosen format, else the one that the file's name says, else JSON Lines."""
    if chosen and chosen not in OUTPUT_FORMATS:
        raise InputError(f'There is no output format "{chosen}". Use one of: {", ".join(OUTPUT_FORMATS)}.')
    suffix = Path(str(path or "").lower().removesuffix(".gz")).suffix
    return chosen or _BY_SUFFIX.get(suffix, "jsonl")


@dataclass
class Writer:
    """Writes one library's records, and keeps count."""

    library: str
    vocabulary: Vocabulary
    written: int = 0
    refusals: list[Refusal] = field(default_factory=list)
    """The records that the format has no room for."""

    def write(self, records: Iterable[Record], name: str, file: IO[bytes]) -> None:
        """In any format but MARC."""
        each = partial(self._converted, records)
        if name == "jsonl":
            file.writelines(msgspec.json.encode(form) + b"\n" for form in each(to_json))
        elif name == "json":
            forms = enumerate(map(msgspec.json.encode, each(to_json)))
            file.write(b"[")
            file.writelines((b",\n" if number else b"\n") + form for number, form in forms)
            file.write(b"\n]\n")
        elif name == "ris":
            file.writelines(text.encode() for text in each(export_ris))
        elif name == "dspace":
            rows = each(lambda record: dspace.to_row(record, self.vocabulary))
            table_writing.write_csv(rows, dspace.COLUMNS, file, bare=dspace.NEW_ITEM)
        elif name == "xlsx":
            rows = each(lambda record: table_writing.fitted(own_table.to_row(record)))
            table_writing.write_xlsx(rows, own_table.COLUMNS, file)
        else:
            table_writing.write_csv(
                each(own_table.to_row), own_table.COLUMNS, file, "\t" if name == "tsv" else ","
            )

    def write_marc(self, records: Iterable[Record], name: str, file: IO[bytes], enricher: "Enricher") -> None:
        from indexer.formats.marc import binary, marcxml

        serialise = binary.serialise if name == "marc" else marcxml.serialise
        file.write(b"" if name == "marc" else marcxml.START)
        file.writelines(self._converted(records, lambda record: serialise(enricher.enrich(record))))
        file.write(b"" if name == "marc" else marcxml.END)

    def _converted(
        self, records: Iterable[Record], convert: Callable[[Record], Converted]
    ) -> Iterator[Converted]:
        for record in records:
            try:
                converted = convert(record)
            except InputError as error:
                self.refusals.append(
                    Refusal(f'library "{self.library}"', f'record "{record.id}"', str(error))
                )
            else:
                self.written += 1
                yield converted
