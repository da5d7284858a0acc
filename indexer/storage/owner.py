"""What catalogist must know of an index that someone else owns, and the one mapping that it adds there."""

import re
from dataclasses import dataclass
from typing import Any

from indexer.engine.client import Engine, RefusedError, path
from indexer.errors import ConflictError, InputError, NotFoundError
from indexer.storage.layout import ANNOTATION, PREFIX, Json, annotation_mapping


@dataclass(frozen=True, slots=True)
class OwnerIndex:
    """One index behind a name or alias."""

    name: str
    mappings: Json
    settings: Json
    """Flat, as in `index.number_of_shards`."""

    @property
    def has_source(self) -> bool:
        source = self.mappings.get("_source", {})
        return source.get("enabled", True) is not False and self._source_mode != "disabled"

    @property
    def keeps_whole_source(self) -> bool:
        """An update rebuilds a document from its `_source`, so whatever that lacks would be lost."""
        source = self.mappings.get("_source", {})
        rebuilt = (
            self._source_mode == "synthetic" or self.settings.get("index.derived_source.enabled") == "true"
        )
        return self.has_source and not (rebuilt or source.get("includes") or source.get("excludes"))

    @property
    def _source_mode(self) -> str:
        mode = self.mappings.get("_source", {}).get("mode") or self.settings.get(
            "index.mapping.source.mode", ""
        )
        return str(mode).lower()

    def field(self, dotted: str) -> Json | None:
        """The mapping of a field or object."""
        node: Any = self.mappings
        for name in dotted.split("."):
            node = node.get("properties", {}).get(name)
            if node is None:
                return None
        return dict(node)


def foreign_indexes(engine: Engine, name: str) -> list[OwnerIndex]:
    """The index of this name, or those behind this alias. None of them is a library's own."""
    if not re.fullmatch(r"[^-_+<*,:\s][^*,:\s]*", name):
        raise InputError(
            f'"{name}" is not the name of one index or alias. For several indexes, make an alias.'
        )
    answer = engine.request("GET", path(name), params={"flat_settings": True}, allow=(404,))
    if answer.get("status") == 404 or not answer:
        raise NotFoundError(f'The engine has no index or alias "{name}". Check the name, and --url.')
    if own := next((index for index in answer if index.startswith(PREFIX)), None):
        raise InputError(f'"{own}" is one of catalogist\'s own indexes. Name one that you fill yourself.')
    return [
        OwnerIndex(index, found["mappings"], found["settings"]) for index, found in sorted(answer.items())
    ]


def mean_document_bytes(engine: Engine, name: str) -> float:
    """A rough size of a document's source, from the room that the index takes."""
    answer = engine.request(
        "GET", path(name, "_stats", "docs,store"), params={"filter_path": "_all.primaries"}
    )
    totals = answer.get("_all", {}).get("primaries", {})
    return float(
        totals.get("store", {}).get("size_in_bytes", 0) / max(totals.get("docs", {}).get("count", 0), 1)
    )


def prepare_for_writing(engine: Engine, name: str) -> None:
    """Check that annotations can do no harm, and map their object wherever it is not mapped yet."""
    indexes, wanted = foreign_indexes(engine, name), annotation_mapping()
    for index in indexes:
        if not index.keeps_whole_source:
            raise ConflictError(
                f'The index "{index.name}" does not keep its documents\' whole _source, so an update '
                "would lose fields, and catalogist will not write to it. Use `catalogist suggest`, or "
                "reindex the documents with a full _source."
            )
    for index in indexes:
        present = index.field(ANNOTATION) or {}
        if (
            present.get("dynamic") == "false"
            and present.get("properties", {}).keys() >= wanted["properties"].keys()
        ):
            continue
        try:
            engine.request("PUT", path(index.name, "_mapping"), {"properties": {ANNOTATION: wanted}})
        except RefusedError as error:
            if error.status != 400:
                raise
            raise ConflictError(
                f'The index "{index.name}" cannot take the object "{ANNOTATION}": {error.reason}. If it '
                "is a copy of an attached one, copy that one's mapping of the object too."
            ) from error
