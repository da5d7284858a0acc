"""A model's arrays as one file, which the engine keeps in checksummed chunks."""

import binascii
import hashlib
import math
import mmap
import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from indexer.engine.client import Action, Engine, path
from indexer.errors import StoredDataError
from indexer.storage.cache import read_checked, replacing, write_checked

# Small enough that the engine's copies of a chunk are ordinary objects in a small heap.
_CHUNK_BYTES = 3 << 17
_ALIGNMENT = 64


@dataclass(frozen=True, slots=True)
class Placement:
    """Where one array lies in the file."""

    dtype: str
    shape: tuple[int, ...]
    offset: int


@dataclass(frozen=True, slots=True)
class Packing:
    """What the file holds."""

    arrays: Mapping[str, Placement]
    chunk_bytes: int
    checksums: tuple[str, ...]
    """The SHA-256 of each chunk."""


def _checksum(chunk: bytes) -> str:
    return hashlib.sha256(chunk).hexdigest()


def _chunks(file: IO[bytes], size: int) -> Iterator[bytes]:
    return iter(partial(file.read, size), b"")


def _signature(file: IO[bytes]) -> bytes:
    """Any write to the file changes this, so a file that still has it need not be hashed again."""
    status = os.fstat(file.fileno())
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}".encode()


class ArrayFile:
    """One model's arrays, in an index and in a folder of the cache."""

    def __init__(self, engine: Engine, index: str, folder: Path) -> None:
        self._engine = engine
        self._index = index
        self._file = folder / "arrays"
        self._verified = folder / "verified"

    def save(self, arrays: Mapping[str, NDArray[Any]]) -> Packing:
        """Write the arrays to the cache, and from there to the engine."""
        placements = {}
        with self._writing() as file:
            for name, array in arrays.items():
                if array.dtype.hasobject:
                    raise TypeError(f"The array {name} holds Python objects, which cannot be stored.")
                placements[name] = Placement(array.dtype.str, array.shape, file.tell())
                file.write(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)
                file.write(bytes(_ALIGNMENT - file.tell() % _ALIGNMENT))
            file.write(b"\0")  # an empty file cannot be mapped
        checksums = []

        def writes(file: IO[bytes]) -> Iterator[Action]:
            for number, chunk in enumerate(_chunks(file, _CHUNK_BYTES)):
                checksums.append(_checksum(chunk))
                document = b'{"data":"%b"}' % binascii.b2a_base64(chunk, newline=False)
                yield Action("index", self._index, str(number), document)

        with self._file.open("rb") as file:
            self._engine.write(writes(file))
        return Packing(placements, _CHUNK_BYTES, tuple(checksums))

    def open(self, packing: Packing) -> dict[str, NDArray[Any]]:
        """The arrays, mapped into memory. A missing or damaged file is fetched first."""
        if not self._is_whole(packing):
            self._fetch_once(packing)
        with self._file.open("rb") as file:
            content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        return {
            name: np.frombuffer(content, place.dtype, math.prod(place.shape), place.offset).reshape(
                place.shape
            )
            for name, place in packing.arrays.items()
        }

    def _is_whole(self, packing: Packing) -> bool:
        with suppress(OSError), self._file.open("rb") as file:
            signature = _signature(file)
            if read_checked(self._verified) == signature:
                return True
            if tuple(map(_checksum, _chunks(file, packing.chunk_bytes))) == packing.checksums:
                write_checked(self._verified, signature)
                return True
        return False

    def _fetch_once(self, packing: Packing) -> None:
        """Processes that each fetched a copy would map different files, and so not share their memory."""
        from filelock import FileLock

        with ExitStack() as held:
            with suppress(OSError):  # writing then names the fault
                held.enter_context(FileLock(self._file.with_name("lock")))
            if not self._is_whole(packing):
                self._fetch(packing)

    def _fetch(self, packing: Packing) -> None:
        with self._writing() as file:
            for number, checksum in enumerate(packing.checksums):
                answer = self._engine.request("GET", path(self._index, "_doc", str(number)), allow=(404,))
                chunk = b""
                with suppress(KeyError, ValueError):
                    chunk = binascii.a2b_base64(answer["_source"]["data"])
                if _checksum(chunk) != checksum:
                    raise StoredDataError(
                        f"The model in index {self._index} is damaged: part {number} is missing or changed. "
                        "Run `catalogist train` again, or `catalogist rollback`."
                    )
                file.write(chunk)

    @contextmanager
    def _writing(self) -> Iterator[IO[bytes]]:
        with replacing(self._file) as file:
            yield file
        with self._file.open("rb") as file:
            write_checked(self._verified, _signature(file))
