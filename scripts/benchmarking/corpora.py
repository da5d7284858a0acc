"""A corpus is a folder with `train.jsonl.gz`, `test.jsonl.gz` and `vocabulary.tsv`."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from analyzers.sparse import from_rows, starts_of
from indexer import Record, formats
from indexer.evaluation.measures import Trial, measures

Suggested = tuple[str, float, bool]
"""A category's id, its confidence, and whether it is assigned."""


def records_in(file: Path) -> Iterator[Record]:
    return (each for each in formats.read_records(file) if isinstance(each, Record))


def write_lines(file: Path, rows: Iterable[object]) -> Path:
    with file.open("w", encoding="utf-8") as lines:
        lines.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
    return file


@dataclass(frozen=True)
class Corpus:
    name: str
    train: Path
    test: Path
    vocabulary: Path

    @classmethod
    def open(cls, folder: Path, name: str, scratch: Path) -> "Corpus":
        """`a+b` is both corpora in one, with only the categories that their training records use."""
        if "+" not in name:
            own = folder.resolve() / name
            return cls(name, own / "train.jsonl.gz", own / "test.jsonl.gz", own / "vocabulary.tsv")
        parts, joined = [cls.open(folder, part, scratch) for part in name.split("+")], name.replace("+", "_")
        train = [record for part in parts for record in records_in(part.train)]
        test = (record for part in parts for record in records_in(part.test))
        used = {category for record in train for category in record.categories}
        header, *rows = (line for part in parts for line in part.vocabulary.read_text("utf-8").splitlines())
        vocabulary = scratch / f"{joined}.tsv"
        kept = dict.fromkeys(row for row in rows if row.partition("\t")[0] in used)
        vocabulary.write_text("\n".join([header, *kept]) + "\n", "utf-8")
        return cls(
            joined,
            write_lines(scratch / f"{joined}-train.jsonl", map(formats.to_json, train)),
            write_lines(scratch / f"{joined}-test.jsonl", map(formats.to_json, test)),
            vocabulary,
        )

    def score(self, suggestions: Sequence[Sequence[Suggested]]) -> dict[str, float]:
        """The measures of suggestions for each test record."""
        truth = [set(record.categories) for record in records_in(self.test)]
        flat = [each for own, _ in zip(suggestions, truth, strict=True) for each in own]
        ids, columns = np.unique(
            [each[0] for each in flat] + [c for own in truth for c in own], return_inverse=True
        )
        confidences, assigned = np.array([each[1:] for each in flat]).T
        suggested = from_rows(
            starts_of(list(map(len, suggestions))), columns[: len(flat)], confidences, len(ids)
        )
        given = from_rows(starts_of(list(map(len, truth))), columns[len(flat) :], None, len(ids))
        return measures(Trial(suggested, given, assigned > 0))
