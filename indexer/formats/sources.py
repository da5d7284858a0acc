"""One input, as a stream of bytes, text or lines, in bounded memory."""

import codecs
import gzip
import io
import re
import sys
import zlib
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, cast

from indexer.errors import InputError
from indexer.formats import limits
from indexer.formats.encodings import UTF8, encoding_of
from indexer.formats.fields import make_record
from indexer.formats.options import KEYWORDS, ReadOptions
from indexer.progress import Reporter
from indexer.records import Deletion, Record, Refusal

Entry = Record | Deletion | Refusal

STANDARD_INPUT = "-"
CHUNK = 1 << 16
_SAMPLE_CHUNKS = 16
NOT_TEXT = re.compile("[\x01-\x08\udc80-\udcff]")
"""Finds a sign that decoded bytes were not text, or not in that encoding."""


class Source:
    """A named stream of bytes that is read once, with the options and the reporter of the reading."""

    def __init__(self, name: str, chunks: Iterator[bytes], options: ReadOptions, reporter: Reporter) -> None:
        self.name = name
        self.options = options
        self.reporter = reporter
        self.suffix = Path(name.lower().removesuffix(".gz")).suffix
        self.head = next(chunks, b"")
        self.chunks = chain([self.head], chunks)
        self._said: set[str] = set()

    @cached_property
    def preview(self) -> str:
        """The start of the text, with only its ASCII characters sure to be right: enough to tell formats."""
        text = self.head.replace(b"\0", b"").decode("latin-1").lstrip("\xef\xbb\xbf\xff\xfe")
        return text.replace("\r\n", "\n").replace("\r", "\n").lstrip()

    def text(self) -> Iterator[str]:
        """Blocks of text with `\\n` line ends, and without byte-order marks or the NULs that pad fields.

        A byte that cannot be decoded becomes a lone surrogate.
        """
        newlines = io.IncrementalNewlineDecoder(None, translate=True)
        padding = 0
        for block in self._decoded():
            text = newlines.decode(block).replace("\ufeff", "").replace("\0", "")
            padding = 0 if text else padding + len(block)
            limits.check_skipped(padding)
            yield text
        yield newlines.decode("", final=True)

    def lines(self) -> Iterator[str]:
        """The lines without their ends. One that is too long for a record is cut just past the limit."""
        for line in pieces(self.text(), "\n"):
            yield line.rstrip("\x1a")  # DOS programs end a file with it

    def blocks(self, starts: Callable[[str], bool]) -> Iterator[tuple[str, list[str] | None]]:
        """The position and the lines of each record that begins at a line; None for one that is too long."""
        position, size = "", 0
        held: list[str] = []
        for number, line in enumerate(self.lines(), 1):
            if starts(line):
                if position:
                    yield position, held if size <= limits.RECORD_SIZE else None
                position, held, size = f"line {number}", [], 0
            size += len(line) + 1
            if size > limits.RECORD_SIZE:
                limits.check_skipped(size)
            elif position and line.strip():
                held.append(line)
        if position:
            yield position, held if size <= limits.RECORD_SIZE else None

    def record(self, position: str, fields: Mapping[str, Any], extra: Mapping[str, Any]) -> Entry:
        """The record with these fields, or the reason why there is none."""
        if self.options.subjects == KEYWORDS and fields.get("keywords"):
            fields = {**fields, "categories": fields["keywords"], "keywords": (), "labels": {}, "aliases": {}}
        try:
            record = make_record(fields, extra, self.name, position)
        except InputError as error:
            return self.refusal(position, str(error))
        is_corpus = record.categories and fields.get("text") and not fields.get("title")
        if not is_corpus or "suppressed" in fields or "suppressed" in self.options.mapping:
            return record
        if self.options.categories:
            self.note_once(
                "corpus",
                "texts that have subjects and no title are taken as a training corpus, which patrons do not "
                "see. To show them, load them with `--map suppressed=`.",
            )
        # Set afterwards, since a derived id must not depend on whether the text has subjects.
        return replace(record, suppressed=True)

    def refusal(self, position: str, reason: str) -> Refusal:
        return Refusal(self.name, position, reason)

    def note_once(self, kind: str, message: str) -> None:
        self._say(self.reporter.notice, kind, message)

    def warn_once(self, kind: str, message: str) -> None:
        self._say(self.reporter.warning, kind, message)

    def _say(self, send: Callable[[str], None], kind: str, message: str) -> None:
        if kind not in self._said:
            self._said.add(kind)
            send(f"{self.name}: {message}")

    def _decoded(self) -> Iterator[str]:
        encoding, ahead = self.options.encoding, []
        if not encoding:
            # ASCII says nothing of the encoding, so the choice waits for the first other byte.
            for chunk in self.chunks:
                if not chunk.isascii() or b"\0" in chunk:
                    ahead = [chunk, *islice(self.chunks, _SAMPLE_CHUNKS)]
                    break
                yield chunk.decode()
            encoding = encoding_of(self.head, b"".join(ahead))
            if encoding != UTF8:
                self.note_once("encoding", f"read as {encoding}. If letters look wrong, give --encoding.")
        try:
            yield from codecs.iterdecode(chain(ahead, self.chunks), encoding, "surrogateescape")
        except (LookupError, UnicodeError):
            raise InputError(
                f'it cannot be read as "{encoding}". Give its encoding with --encoding, such as windows-1252.'
            ) from None


def pieces(blocks: Iterator[str], end: str) -> Iterator[str]:
    """The text between the `end` characters. A piece too long for a record is cut just past the limit."""
    held: list[str] = []
    size = 0
    for block in blocks:
        first, *others = block.split(end)
        if size <= limits.RECORD_SIZE:
            held.append(first[: limits.RECORD_SIZE + 1 - size])
        size += len(first)
        limits.check_skipped(size)
        if others:
            yield "".join(held)
            held = [others.pop()]
            size = len(held[0])
            yield from others
    if size:
        yield "".join(held)


def source_name(path: str | Path) -> str:
    return "standard input" if path == STANDARD_INPUT else str(path)


@contextmanager
def open_source(path: str | Path, options: ReadOptions, reporter: Reporter) -> Iterator[Source]:
    """A file or standard input, unpacked if it is gzip. An error within the block gets the file's name."""
    chunks = _chunks(path)
    try:
        yield Source(source_name(path), chunks, options, reporter)
    except InputError as error:
        raise InputError(f"{source_name(path)}: {error}") from None
    finally:
        chunks.close()


def _chunks(path: str | Path) -> Generator[bytes, None, None]:
    try:
        with nullcontext(sys.stdin.buffer) if path == STANDARD_INPUT else Path(path).open("rb") as file:
            stream = file if isinstance(file, io.BufferedReader) else io.BufferedReader(cast("Any", file))
            if stream.peek(2).startswith(b"\x1f\x8b"):
                yield from _unpacked(stream)
            else:
                yield from iter(partial(stream.read, CHUNK), b"")
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise InputError("the gzip data is damaged or cut short. Fetch or export the file again.") from None
    except OSError as error:
        raise InputError(
            f"it cannot be read ({error.strerror}). Check the path and its permissions."
        ) from None


def _unpacked(stream: io.BufferedReader) -> Iterator[bytes]:
    """Whole chunks, and before an error all that could be unpacked."""
    held = b""
    try:
        for chunk in iter(partial(gzip.GzipFile(fileobj=stream).read1, CHUNK), b""):
            held += chunk
            if len(held) >= CHUNK:
                yield held
                held = b""
    except EOFError:
        yield held
        raise
    yield held
