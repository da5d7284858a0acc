"""Many strings in two arrays, so that a model can map them into memory and read only those it needs."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from analyzers.sparse import Array, starts_of


@dataclass(frozen=True)
class Strings:
    """A list of strings."""

    utf8: Array
    starts: Array

    @classmethod
    def of(cls, strings: Iterable[str]) -> "Strings":
        encoded = [string.encode() for string in strings]
        return cls(np.frombuffer(b"".join(encoded), np.uint8), starts_of(list(map(len, encoded))))

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, position: int) -> str:
        return self.take(np.array([position]))[0]

    def take(self, positions: Array) -> list[str]:
        utf8, spans = (
            self.utf8.data,
            zip(self.starts[positions].tolist(), self.starts[positions + 1].tolist(), strict=True),
        )
        return [str(utf8[start:end], "utf-8") for start, end in spans]

    def tolist(self) -> list[str]:
        utf8 = self.utf8.tobytes()
        return [utf8[start:end].decode() for start, end in pairwise(self.starts.tolist())]
