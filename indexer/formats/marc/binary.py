"""ISO 2709, the binary form.

Records and fields are cut at their terminators, since exporters get the lengths wrong far more often.
"""

import re
from collections.abc import Iterator

from indexer.errors import InputError
from indexer.formats import limits
from indexer.formats.encodings import is_utf8
from indexer.formats.marc import marc8
from indexer.formats.marc.structure import SUBFIELD, Field, MarcRecord, sound_leader
from indexer.formats.sources import Source, pieces

_FIELD_END, _RECORD_END = "\x1e", "\x1d"
_FIELD_BYTES, _RECORD_BYTES = 9_999, 99_999
_BETWEEN_RECORDS = "\r\n\0\x1a\xef\xbb\xbf\t"
_DIRECTORY = re.compile(r"(?:[0-9A-Za-z]{3}\d{9})+")


def read(source: Source) -> Iterator[tuple[str, MarcRecord | str]]:
    """Each record's position, with the record or the reason why it cannot be read."""
    number = 0
    for piece in pieces((chunk.decode("latin-1") for chunk in source.chunks), _RECORD_END):
        if piece.strip(_BETWEEN_RECORDS + " "):
            number += 1
            try:
                yield f"record {number}", _parse(piece.lstrip(_BETWEEN_RECORDS), source, number)
            except InputError as error:
                yield f"record {number}", str(error)


def _parse(raw: str, source: Source, number: int) -> MarcRecord:
    if len(raw) > limits.RECORD_SIZE:
        raise InputError(limits.TOO_LONG)
    head, _, body = raw.partition(_FIELD_END)
    directory = head[24 + len(head) % 12 :]
    if not _DIRECTORY.fullmatch(directory):
        raise InputError("its leader or directory is damaged")
    # The leader's length is taken up by stray bytes before it, or by a character of several within it.
    start = len(head) % 12 if head[: len(head) % 12].isspace() else 0
    leader = sound_leader(head[start : start + 24])
    tags = [directory[at : at + 3] for at in range(0, len(directory), 12)]
    *values, rest = _decode(body.encode("latin-1"), leader, source, number).split(_FIELD_END)
    if len(values) != len(tags) or rest.strip():
        raise InputError("its directory does not match its fields: it is cut short or damaged")
    offsets = [directory[at + 7 : at + 12] for at in range(0, len(directory), 12)]
    if offsets != sorted(offsets) and len(body) <= _RECORD_BYTES:
        stored = dict(zip(sorted(range(len(tags)), key=offsets.__getitem__), values, strict=True))
        values = [stored[entry] for entry in range(len(tags))]
    return MarcRecord(leader, list(map(Field, tags, values)))


def _decode(body: bytes, leader: str, source: Source, number: int) -> str:
    """Decode by content: the leader's claim is often wrong."""
    if body.isascii() and b"\x1b" not in body:
        return body.decode() if leader[9] == "a" else marc8.with_references(body.decode())
    chosen = source.options.encoding
    if chosen:
        encoding = "MARC-8" if chosen.upper().replace("-", "") == "MARC8" else chosen
    elif not body.isascii() and is_utf8(body):
        encoding = "UTF-8"
    else:
        encoding = "Windows-1252" if marc8.UNDEFINED.search(body) else "MARC-8"
    claimed = "UTF-8" if leader[9] == "a" else "MARC-8"
    if not chosen and encoding != claimed:
        source.warn_once(
            encoding,
            f"the leader of record {number} says {claimed}, but it was read as {encoding}, which its bytes "
            "are. So were any others like it. If letters look wrong, give --encoding.",
        )
    try:
        if encoding != "MARC-8":
            return body.decode(encoding)
        if body.isascii() and leader[9] == "a":
            return body.decode()  # it is sound UTF-8 too, so it stays as it came; `text_of` reads its escapes
        return marc8.with_references("".join(map(marc8.decode, re.split(rb"(\x1e|\x1f.)", body))))
    except (UnicodeDecodeError, LookupError):
        raise InputError(f"it holds bytes that are not {encoding} (see --encoding)") from None


def serialise(record: MarcRecord) -> bytes:
    """The record in UTF-8. A field that is too long is repeated; an `InputError` says what cannot fit."""
    directory, body = bytearray(), bytearray()
    for field in record.fields:
        for data in _fitted(field):
            directory += b"%3b%04d%05d" % (field.tag.encode("ascii", "replace")[:3], len(data) + 1, len(body))
            body += data + b"\x1e"
    base = 24 + len(directory) + 1
    length = base + len(body) + 1
    if length > _RECORD_BYTES:
        raise InputError(
            f"it has {length:,} bytes, and binary MARC holds {_RECORD_BYTES:,}; --format marcxml has room"
        )
    leader = f"{length:05}{record.leader[5:9]}a22{base:05}{record.leader[17:20]}4500"
    return leader.encode() + directory + b"\x1e" + body + b"\x1d"


def _fitted(field: Field) -> Iterator[bytes]:
    data = field.data.replace(_FIELD_END, " ").replace(_RECORD_END, " ").encode()
    while len(data) >= _FIELD_BYTES:
        if field.is_control:
            raise InputError(f"its field {field.tag} is too long for binary MARC; --format marcxml has room")
        room = data[: _FIELD_BYTES - 1].decode(errors="ignore").encode()
        last = room.rfind(SUBFIELD.encode())
        if last > 2:
            yield data[:last]
            data = data[:2] + data[last:]
        else:
            cut = space if (space := room.rfind(b" ")) > 4 else len(room)
            yield data[:cut]
            data = data[:4] + data[cut:].lstrip(b" ")
    yield data
