"""Time catalogist on a large corpus and on its first tenth.

    python scripts/benchmark_scale.py FOLDER finna

FOLDER/finna has train.jsonl.gz, test.jsonl.gz and vocabulary.tsv. Run it on an otherwise idle Linux machine.
"""

import argparse
import json
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from urllib.parse import urlencode, urlsplit

from benchmarking.corpora import Corpus, records_in, write_lines
from benchmarking.processes import Client, serving
from benchmarking.tools import Catalogist, fresh_catalogist

from indexer import formats

_QUERIES = 300
_CLIENTS = 16
_LOAD_SECONDS = 60


def batch_work(catalogist: Catalogist, corpus: Corpus, uncategorized: Path) -> dict[str, object]:
    found: dict[str, object] = {"ingest and train": catalogist.train(corpus)}
    found["suggest for the test records"], suggestions = catalogist.suggest(corpus)
    found["nDCG@10"] = corpus.score(suggestions)["ndcg@10"]
    catalogist.run("ingest", corpus.name, uncategorized)
    found["categorize the same records"] = catalogist.run("categorize", corpus.name)
    found["export"] = catalogist.run("export", corpus.name)
    return found


def search_work(catalogist: Catalogist, corpus: Corpus) -> dict[str, object]:
    """Each query is two words of a test record's title. None is asked twice, so no answer is cached."""
    titles = (record.title.split() for record in records_in(corpus.test))
    distinct = dict.fromkeys(
        " ".join(word for word in words if word.isalpha() and len(word) > 3)[:60].lower() for words in titles
    )
    queries = list(dict.fromkeys(" ".join(query.split()[:2]) for query in distinct if query))
    pages = [f"/libraries/{corpus.name}?{urlencode({'q': query})}" for query in queries]
    engine, target = Client(urlsplit(catalogist.url).port or 0), f"/catalogist.{corpus.name}.records/_search"
    field = f"search.{next(records_in(corpus.test)).language}.title"
    with serving(catalogist.server, catalogist.environment) as (port, _):
        client = Client(port)
        page_times = [client.ask(page)[1] for page in pages[: 2 * _QUERIES]][_QUERIES:]
        bodies = (json.dumps({"query": {"match": {field: query}}}) for query in queries[: 2 * _QUERIES])
        bare_times = [engine.ask(target, body, {"Content-Type": "application/json"})[1] for body in bodies][
            _QUERIES:
        ]
        command = [*catalogist.program, "train", corpus.name]
        quiet = subprocess.DEVNULL
        with subprocess.Popen(command, env=catalogist.environment, stdout=quiet, stderr=quiet) as training:
            answers = _under_load(port, pages[2 * _QUERIES :])
    return {
        "a search page with facets, median": f"{median(page_times):.1f} ms",
        "a bare match query, median": f"{median(bare_times):.1f} ms",
        f"{_CLIENTS} clients for a minute while training": f"{len(answers):,} pages, "
        f"{sum(status != 200 for status in answers) + abs(training.returncode)} errors",
    }


def _under_load(port: int, pages: list[str]) -> list[int]:
    end = time.monotonic() + _LOAD_SECONDS

    def browse(number: int) -> list[int]:
        client, own, statuses = Client(port), cycle(pages[number::_CLIENTS]), []
        while time.monotonic() < end:
            statuses.append(client.ask(next(own))[0])
        return statuses

    with ThreadPoolExecutor(_CLIENTS) as pool:
        return [status for statuses in pool.map(browse, range(_CLIENTS)) for status in statuses]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("corpus")
    arguments = parser.parse_args()
    with fresh_catalogist() as catalogist:
        scratch = catalogist.scratch
        whole = Corpus.open(arguments.folder, arguments.corpus, scratch)
        count = sum(1 for _ in records_in(whole.train))
        first = map(formats.to_json, islice(records_in(whole.train), count // 10))
        tenth = replace(whole, name="tenth", train=write_lines(scratch / "tenth.jsonl", first))
        bare = (replace(record, id=f"test-{record.id}", categories=()) for record in records_in(whole.test))
        uncategorized = write_lines(scratch / "uncategorized.jsonl", map(formats.to_json, bare))
        catalogist.train(tenth)  # so that compiling and a cold node count against neither size
        catalogist.forget(tenth)
        small = batch_work(catalogist, tenth, uncategorized)
        print(f"| Work | {count // 10:,} records | {count:,} records |\n| --- | --- | --- |")
        for work, figure in batch_work(catalogist, whole, uncategorized).items():
            print(f"| {work} | {small[work]} | {figure} |", flush=True)
        for work, figure in search_work(catalogist, whole).items():
            print(f"| {work} | | {figure} |")


if __name__ == "__main__":
    main()
