"""Local copies of what the engine holds. A damaged or missing copy is only a reason to fetch it again."""

import zlib
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import IO

from indexer.errors import InputError

_CHECKSUM_BYTES = 4


def _checksum(content: bytes) -> bytes:
    return zlib.crc32(content).to_bytes(_CHECKSUM_BYTES)


def replacing(path: Path) -> AbstractContextManager[IO[bytes]]:
    """A file that takes the path's place only when it is whole, so that readers never see a part."""
    from indexer.formats.files import whole_file

    with suppress(OSError):  # `whole_file` then names the fault
        path.parent.mkdir(parents=True, exist_ok=True)
    return whole_file(path)


def write_checked(path: Path, content: bytes) -> None:
    """Keep a copy if the disk allows it."""
    with suppress(InputError), replacing(path) as file:
        file.write(_checksum(content))
        file.write(content)


def read_checked(path: Path) -> bytes | None:
    """What `write_checked` wrote, or None if that is missing or damaged."""
    try:
        with path.open("rb") as file:
            checksum, content = file.read(_CHECKSUM_BYTES), file.read()
    except OSError:
        return None
    return content if checksum == _checksum(content) else None
