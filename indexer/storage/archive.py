"""The backup file: gzipped JSON Lines, with a header, a line for each stored thing, and a closing count.

It holds no index's layout and no engine's scores, so any engine can take it.
"""

import gzip
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any

import msgspec

from indexer.decisions import Decision
from indexer.errors import InputError, StoredDataError
from indexer.storage.entries import Entry
from indexer.storage.state import State, decode_state
from indexer.vocabulary import Category

# Far above the largest record that can be ingested.
_LONGEST_LINE = 64 << 20


class Header(msgspec.Struct, tag="catalogist backup"):
    library: str
    made: str
    trained: bool
    settings: dict[str, Any]
    """A `State`. Its format version is read before anything else in the file."""


class RecordLine(msgspec.Struct, tag="record"):
    entry: Entry


class DecisionsLine(msgspec.Struct, tag="decisions"):
    history: tuple[Decision, ...]


class CategoryLine(msgspec.Struct, tag="category"):
    category: Category


class _End(msgspec.Struct, tag="end"):
    lines: int


Line = RecordLine | DecisionsLine | CategoryLine


def write_archive(file: IO[bytes], header: Header, lines: Iterable[Line]) -> None:
    encode = msgspec.json.encode
    # An empty name keeps a temporary file's name out of the archive.
    with gzip.GzipFile("", "wb", compresslevel=3, fileobj=file) as archive:
        archive.write(encode(header) + b"\n")
        count = 0
        for line in lines:
            archive.write(encode(line) + b"\n")
            count += 1
        archive.write(encode(_End(count)) + b"\n")


def is_archive(path: Path) -> bool:
    with path.open("rb") as file:
        return _header(file) is not None


class Archive:
    """A backup that can be read more than once. `name` is for messages."""

    def __init__(self, file: IO[bytes], name: str) -> None:
        self._file, self._name = file, name
        header = _header(file)
        if header is None:
            raise InputError(
                f"{name} is not a backup, or its beginning is damaged. Give a file that `catalogist backup` "
                "wrote; files of records go to `catalogist ingest`."
            )
        self.header = header
        self.settings: State = decode_state(header.library, header.settings)

    def lines(self) -> Iterator[Line]:
        """The lines after the header. Reading them to the end proves the file whole."""
        decode = msgspec.json.Decoder(Line | _End).decode
        texts = _texts(self._file)
        count, end = 0, None
        try:
            next(texts)
            for text in texts:
                line = decode(text)
                if isinstance(line, _End):
                    end = line
                else:
                    count += 1
                    yield line
        except _DAMAGE as error:
            raise self._damaged(str(error)) from error
        if end != _End(count):
            raise self._damaged("lines are missing")

    def _damaged(self, cause: str) -> StoredDataError:
        return StoredDataError(f"{self._name} is damaged or cut short ({cause}). Restore another backup.")


_DAMAGE = (gzip.BadGzipFile, EOFError, zlib.error, msgspec.DecodeError, UnicodeError, RecursionError)


def _texts(file: IO[bytes]) -> Iterator[bytes]:
    file.seek(0)
    with gzip.open(file) as archive:
        yield from iter(lambda: archive.readline(_LONGEST_LINE), b"")


def _header(file: IO[bytes]) -> Header | None:
    try:
        return msgspec.json.decode(next(_texts(file), b""), type=Header)
    except _DAMAGE:
        return None
