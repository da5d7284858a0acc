"""The records that a user asks about, as opposed to loading them."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from indexer.formats import ReadOptions
from indexer.progress import Reporter
from indexer.records import Record, Refusal
from indexer.storage.store import Store
from indexer.workflows.sources import Source, read_sources

OnRefusal = Callable[[Refusal], None]


def asked_records(
    store: Store,
    sources: Iterable[Source],
    reading: ReadOptions,
    reporter: Reporter,
    on_refusal: OnRefusal | None,
) -> Iterator[Record]:
    """The sources' records. Their categories are read as the library's were. Refusals are warned of."""
    if not reading.subjects:
        reading = replace(reading, subjects=store.last_state().subjects)
    for item in read_sources(sources, reading, reporter, {}):
        if isinstance(item, Record):
            yield item
        elif isinstance(item, Refusal):
            reporter.warning(f"Refused: {item}")
            if on_refusal:
                on_refusal(item)
