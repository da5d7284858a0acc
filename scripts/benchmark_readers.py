"""Measure each reader's records a second, and its peak memory at two sizes of input.

The inputs are generated. Each is read in a process of its own, so that peak memory is the reader's.
"""

import argparse
import json
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import IO

from indexer.formats import citation, read_records
from indexer.records import Record
from indexer.vocabulary import Vocabulary

Write = Callable[[Iterable[Record], IO[bytes]], None]


def generate(count: int) -> Iterator[Record]:
    """Records with a title of 8 words, an abstract of 120, 2 authors, 3 keywords and 3 categories."""
    chance = random.Random(0)
    words = ["".join(chance.choices("etaoinshrdlucmé", k=chance.randint(3, 10))) for _ in range(20_000)]
    for number in range(count):
        yield Record(
            id=str(number),
            title=" ".join(chance.choices(words, k=8)),
            abstract=" ".join(chance.choices(words, k=120)),
            keywords=tuple(chance.choices(words, k=3)),
            authors=tuple(f"{name.title()}, A." for name in chance.choices(words, k=2)),
            year=chance.randint(1950, 2025),
            language="en",
            categories=tuple(f"http://example.org/{n}" for n in chance.sample(range(5000), 3)),
        )


def exported(name: str) -> Write:
    def write(records: Iterable[Record], file: IO[bytes]) -> None:
        from indexer.formats.marc.enriching import Enricher
        from indexer.formats.writing import Writer

        writer = Writer("benchmark", Vocabulary())
        if name.startswith("marc"):
            writer.write_marc(records, name, file, Enricher("benchmark", "", Vocabulary()))
        else:
            writer.write(records, name, file)

    return write


def framed(each: Callable[[Record], str], start: str = "", end: str = "") -> Write:
    def write(records: Iterable[Record], file: IO[bytes]) -> None:
        file.write(start.encode())
        file.writelines(each(record).encode() for record in records)
        file.write(end.encode())

    return write


def workbook(records: Iterable[Record], file: IO[bytes]) -> None:
    """As Excel saves it, with all texts in one table."""
    from xlsxwriter import Workbook

    with Workbook(file, {"strings_to_urls": False}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["id", "title", "abstract", "year", "authors", "keywords", "categories"])
        for row, record in enumerate(records, 1):
            lists = map("; ".join, (record.authors, record.keywords, record.categories))
            sheet.write_row(row, 0, [record.id, record.title, record.abstract, record.year, *lists])


def repeated(template: str, values: Iterable[str]) -> str:
    return "".join(map(template.format, values))


def nbib(record: Record) -> str:
    return (
        f"PMID- {record.id}\nDP  - {record.year}\nTI  - {record.title}\nAB  - {record.abstract}\n"
        + repeated("FAU - {}\n", record.authors)
        + repeated("MH  - {}\n", record.keywords)
    )


def pubmed(record: Record) -> str:
    return (
        f"<PubmedArticle><MedlineCitation><PMID>{record.id}</PMID><Article>"
        f"<ArticleTitle>{record.title}</ArticleTitle>"
        f"<Abstract><AbstractText>{record.abstract}</AbstractText></Abstract><AuthorList>"
        + repeated("<Author><LastName>{}</LastName></Author>", record.authors)
        + "</AuthorList></Article><MeshHeadingList>"
        + repeated("<MeshHeading><DescriptorName>{}</DescriptorName></MeshHeading>", record.keywords)
        + "</MeshHeadingList></MedlineCitation></PubmedArticle>\n"
    )


def dublin_core(record: Record) -> str:
    return (
        f"<record><header><identifier>{record.id}</identifier></header><metadata><dc>"
        f"<title>{record.title}</title><description>{record.abstract}</description><date>{record.year}</date>"
        + repeated("<creator>{}</creator>", record.authors)
        + repeated("<subject>{}</subject>", record.keywords)
        + "</dc></metadata></record>\n"
    )


def marcmaker(record: Record) -> str:
    from indexer.formats.marc.enriching import Enricher
    from indexer.formats.marc.maker import to_text

    return to_text(Enricher("benchmark", "", Vocabulary()).enrich(record)) + "\n\n"


def endnote(record: Record) -> str:
    described = f"%0 Book\n%M {record.id}\n%T {record.title}\n%X {record.abstract}\n%D {record.year}\n"
    return described + repeated("%A {}\n", record.authors) + repeated("%K {}\n", record.keywords)


def web_of_science(record: Record) -> str:
    described = f"PT J\nUT {record.id}\nTI {record.title}\nAB {record.abstract}\nPY {record.year}\n"
    return described + repeated("AU {}\n", record.authors) + f"DE {'; '.join(record.keywords)}\nER\n"


WRITERS: dict[str, Write] = {
    **{name: exported(name) for name in ("jsonl", "json", "csv", "dspace", "marc", "marcxml", "ris")},
    "xlsx": workbook,
    "mrk": framed(marcmaker),
    "bibtex": framed(lambda record: citation(record, "bibtex")),
    "nbib": framed(nbib),
    "endnote": framed(endnote),
    "wos": framed(web_of_science, "FN Web of Science\nVR 1.0\n", "EF\n"),
    "pubmed-xml": framed(pubmed, "<PubmedArticleSet>", "</PubmedArticleSet>"),
    "oai-dc": framed(dublin_core, "<OAI-PMH><ListRecords>", "</ListRecords></OAI-PMH>"),
    "annif": framed(lambda record: f"{record.title} {record.abstract}\t{' '.join(record.categories)}\n"),
}


def read(path: str) -> None:
    start = time.process_time()
    count = sum(isinstance(entry, Record) for entry in read_records(path))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(json.dumps([count, time.process_time() - start, peak]))


def measure(name: str, count: int) -> tuple[float, float]:
    """Records a CPU second, and peak MiB."""
    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder, "records"))
        # A child inherits its parent's peak memory, so the parent does not write either.
        subprocess.run([sys.executable, __file__, name, "--sizes", str(count), "--write", path], check=True)
        found, seconds, peak = json.loads(subprocess.check_output([sys.executable, __file__, "--read", path]))
    if found != count:
        sys.exit(f"{name}: read {found:,} of {count:,} records.")
    return count / seconds, peak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("formats", nargs="*", metavar="FORMAT", help=f"default: {' '.join(WRITERS)}")
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000], metavar="N")
    parser.add_argument("--read", help=argparse.SUPPRESS)
    parser.add_argument("--write", type=Path, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.read:
        read(arguments.read)
    elif arguments.write:
        with arguments.write.open("wb") as file:
            WRITERS[arguments.formats[0]](generate(arguments.sizes[0]), file)
    else:
        print("| Format | Records a second | " + " | ".join(f"MiB at {n:,}" for n in arguments.sizes) + " |")
        print("| --- |" + " ---: |" * (1 + len(arguments.sizes)))
        for name in arguments.formats or WRITERS:
            results = [measure(name, size) for size in arguments.sizes]
            peaks = " | ".join(f"{peak:.0f}" for _, peak in results)
            print(f"| {name} | {round(results[-1][0], -2):,.0f} | {peaks} |", flush=True)


if __name__ == "__main__":
    main()
