"""The steps that the fault tests disturb, and how their results are compared."""

import itertools
import threading
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from indexer import sample
from indexer.storage.store import Store
from tests.nodes import spawn
from tests.proxy import proxy

STEPS = ("ingest", "review", "train", "categorize")
PROBE = "Pruning roses and sowing seeds in a small garden"


@dataclass
class Catalog:
    file: Path

    def advance(self, library, start="ingest", until=None):
        """Take a library from one step up to, but not including, another."""
        steps = {
            "ingest": lambda: library.ingest(self.file, vocabulary=sample.VOCABULARY),
            "review": lambda: (library.review("s003", "gardening"), library.review("s010", reject="cooking")),
            "train": library.train,
            "categorize": library.categorize,
        }
        for step in STEPS[STEPS.index(start) : STEPS.index(until) if until else None]:
            steps[step]()

    def command(self, step, library):
        files = [self.file, "--vocabulary", sample.VOCABULARY] if step == "ingest" else []
        return [step, library.name, *files]


def store_of(library):
    return Store(library.connection.engine, library.name, library.connection.home)


def contents(library):
    """The records, decisions and categories, without times and names of models."""
    store = store_of(library)
    store.records.refresh()
    decisions = (decision for history in store.decisions.histories() for decision in history)
    return {
        "records": list(store.records.scan(marc=True, in_order=True)),
        "decisions": sorted((each.record, each.category, each.verdict) for each in decisions),
        "categories": sorted(store.vocabulary(), key=lambda category: category.id),
    }


def leftovers(library):
    """The indexes that belong to no present or previous model or vocabulary."""
    store = store_of(library)
    state = store.state()
    kept = (state.model, state.previous_model, state.categories_index, state.previous_categories_index)
    kept += tuple(map(store.index, ("records", "decisions", "library")))
    return [
        name for name in store.engine.indexes(store.index()) if not name.endswith(tuple(filter(None, kept)))
    ]


def suggestions(library):
    return next(iter(library.suggest(text=PROBE))).suggestions


def writes_to(part, after=0):
    """Matches a bulk request to an index with `part` in its name, once `after` of them have passed."""
    count = itertools.count()
    return lambda request: (
        request.path == "/_bulk"
        and part.encode() in request.body.partition(b"\n")[0]
        and next(count) >= after
    )


@contextmanager
def paused(engine_url, arguments, at):
    """A command's process, held still: the engine has carried out the request `at`, but no answer comes.

    Calling `resume` on the process lets it go on.
    """
    reached, resume = threading.Event(), threading.Event()

    def handle(request):
        reply = request.forward()
        if not reached.is_set() and at(request):
            reached.set()
            resume.wait()
        return reply

    with proxy(engine_url, handle) as url, spawn(*arguments, "--url", url) as process:
        process.resume = resume.set
        try:
            while not reached.wait(0.05):
                assert process.poll() is None, f"it ended before that request: {process.stderr.read()}"
            yield process
        finally:
            resume.set()
            process.kill()
