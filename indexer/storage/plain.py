"""Frozen dataclasses of arrays as plain data: a JSON description and named arrays. Nothing is pickled."""

from collections.abc import Iterable, Mapping
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from analyzers.sparse import Array, from_rows
from indexer.errors import StoredDataError

_KIND = "is"


def flatten(value: Any) -> tuple[Any, dict[str, Array]]:
    """A description of the value, and the arrays that it names. One that is held twice is stored once."""
    arrays: dict[str, Array] = {}
    names: dict[tuple[Any, ...], str] = {}

    def describe(part: Any) -> Any:
        if isinstance(part, np.ndarray):
            memory = (part.ctypes.data, part.shape, part.strides, part.dtype.str)
            name = names.setdefault(memory, str(len(names)))
            arrays[name] = part
            return {_KIND: "array", "name": name}
        if isinstance(part, csr_array):
            return {
                _KIND: "matrix",
                "of": describe((part.data, part.indices, part.indptr)),
                "shape": part.shape,
            }
        if is_dataclass(part):
            return {
                _KIND: type(part).__name__,
                "of": {f.name: describe(getattr(part, f.name)) for f in fields(part)},
            }
        if isinstance(part, Mapping):
            return {_KIND: "mapping", "of": [[key, describe(each)] for key, each in part.items()]}
        if isinstance(part, tuple | list):
            return [describe(each) for each in part]
        return part.item() if isinstance(part, np.generic) else part

    return describe(value), arrays


def restore(description: Any, arrays: Mapping[str, Array], classes: Iterable[type]) -> Any:
    """The value that `flatten` described. It can be built only of these classes."""
    known = {each.__name__: each for each in classes}

    def build(part: Any) -> Any:
        if isinstance(part, list):
            return tuple(map(build, part))
        if not isinstance(part, dict):
            return part
        if part[_KIND] == "array":
            return np.asarray(arrays[part["name"]])
        if part[_KIND] == "matrix":
            values, columns, starts = build(part["of"])
            return from_rows(starts, columns, values, part["shape"][1])
        if part[_KIND] == "mapping":
            return {key: build(each) for key, each in part["of"]}
        return known[part[_KIND]](**{name: build(each) for name, each in part["of"].items()})

    try:
        return build(description)
    except (KeyError, TypeError) as error:
        raise StoredDataError(
            f"The model has a part that this catalogist does not know ({error}). Upgrade, or train again."
        ) from error
