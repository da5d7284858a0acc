"""Time catalogist and Annif side by side, as whole processes, and score their suggestions from the same run.

    python scripts/benchmark.py FOLDER tib-de medline

FOLDER has a folder for each corpus, with train.jsonl.gz, test.jsonl.gz and vocabulary.tsv.
Run it on an otherwise idle Linux machine.
"""

import argparse
from itertools import islice
from pathlib import Path
from statistics import median
from urllib.parse import urlencode

from benchmarking.corpora import Corpus, records_in
from benchmarking.processes import Client, Cost, serving
from benchmarking.tools import Annif, Catalogist, fresh_catalogist, text_of

_COMMANDS = 3
_REQUESTS = 300
_WARMING_REQUESTS = 50


def one_by_command(tool: Annif | Catalogist, corpus: Corpus) -> Cost:
    costs = (
        tool.suggest_one(corpus, text_of(record)) for record in islice(records_in(corpus.test), _COMMANDS)
    )
    return sorted(costs, key=lambda cost: cost.wall)[_COMMANDS // 2]


def one_by_http(tool: Annif | Catalogist, corpus: Corpus) -> tuple[float, float]:
    """The median milliseconds of Annif's suggest call, which both answer, and the server's MiB after them."""
    texts = map(text_of, islice(records_in(corpus.test), _WARMING_REQUESTS + _REQUESTS))
    with serving(tool.server, tool.environment) as (port, server):
        client = Client(port)
        answers = [
            client.ask(f"/v1/projects/{corpus.name}/suggest", urlencode({"text": text})) for text in texts
        ]
        memory = server.memory_info().rss / 2**20
    if any(status != 200 for status, _ in answers):
        raise SystemExit(f"{type(tool).__name__}'s server refused a request.")
    return median(taken for _, taken in answers[_WARMING_REQUESTS:]), memory


def row(work: str, theirs: object, ours: object, ratio: float | None = None) -> None:
    print(f"| {work} | {theirs} | {ours} | {'' if ratio is None else f'{ratio:.1f}×'} |", flush=True)


def compare(annif: Annif, catalogist: Catalogist, corpus: Corpus, first: bool) -> None:
    def costs(work: str, theirs: Cost, ours: Cost) -> None:
        row(f"{corpus.name}: {work}", theirs, ours, theirs.wall / ours.wall)

    trained, (suggested, their_suggestions) = annif.train(corpus), annif.suggest(corpus)
    if first:
        costs("ingest and train, first run after installing", trained, catalogist.train(corpus))
        costs("suggest, first run", suggested, catalogist.suggest(corpus)[0])
        catalogist.forget(corpus)
    costs("ingest and train", trained, catalogist.train(corpus))
    cost, our_suggestions = catalogist.suggest(corpus)
    costs(f"suggest for {len(our_suggestions):,} records", suggested, cost)
    costs("one record by command", one_by_command(annif, corpus), one_by_command(catalogist, corpus))
    theirs, ours = one_by_http(annif, corpus), one_by_http(catalogist, corpus)
    served = (f"{taken:.1f} ms, {memory:,.0f} MiB" for taken, memory in (theirs, ours))
    row(f"{corpus.name}: one record over HTTP", next(served), next(served), theirs[0] / ours[0])
    scores = [f"{corpus.score(each)['ndcg@10']:.3f}" for each in (their_suggestions, our_suggestions)]
    row(f"{corpus.name}: nDCG@10", scores[0], scores[1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("corpora", nargs="+")
    parser.add_argument(
        "--annif", type=Path, default=Path(".venv-annif"), help="where Annif is or gets installed"
    )
    arguments = parser.parse_args()
    with fresh_catalogist() as catalogist:
        annif = Annif(catalogist.scratch, arguments.annif.resolve())
        print("| Work | Annif | catalogist | Faster |\n| --- | --- | --- | --- |")
        for at, name in enumerate(arguments.corpora):
            compare(annif, catalogist, Corpus.open(arguments.folder, name, catalogist.scratch), first=at == 0)


if __name__ == "__main__":
    main()
