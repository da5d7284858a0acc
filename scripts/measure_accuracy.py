"""Train on each corpus with the defaults, and score the suggestions for its test records.

    python scripts/measure_accuracy.py FOLDER cacm medline tib-de+tib-en

FOLDER has a folder for each corpus, with train.jsonl.gz, test.jsonl.gz and vocabulary.tsv.
`a+b` puts two corpora in one library, with only the categories that their training records use.
"""

import argparse
from pathlib import Path

from benchmarking.corpora import Corpus
from benchmarking.tools import Annif, Catalogist, fresh_catalogist

from indexer.options import METHODS

_RANKING = ("ndcg@10", "recall@precision0.8")
_FUSION = (*_RANKING, "calibration_error", "assigned_precision", "assigned_recall")


def ours(catalogist: Catalogist, corpus: Corpus) -> dict[str, float]:
    catalogist.train(corpus)
    fusion, *singles = (corpus.score(catalogist.suggest(corpus, method)[1]) for method in METHODS)
    catalogist.forget(corpus)
    return {name: fusion[name] for name in _FUSION} | {
        f"{method} {name}": found[name]
        for name in ("ndcg@10", "calibration_error")
        for method, found in zip(METHODS[1:], singles, strict=True)
    }


def theirs(annif: Annif, corpus: Corpus) -> dict[str, float]:
    """Each measure's better value, of Bonsai alone and of the ensemble."""
    annif.train(corpus)
    found = [corpus.score(annif.suggest(corpus, part)[1]) for part in ("-bonsai", "")]
    return {f"Annif {name}": max(each[name] for each in found) for name in _RANKING}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("corpora", nargs="+")
    parser.add_argument("--annif", type=Path, help="also measure Annif, which is or gets installed here")
    arguments = parser.parse_args()
    columns = []
    with fresh_catalogist() as catalogist:
        annif = arguments.annif and Annif(catalogist.scratch, arguments.annif.resolve())
        for name in arguments.corpora:
            corpus = Corpus.open(arguments.folder, name, catalogist.scratch)
            columns.append(
                ours(catalogist, corpus) | (theirs(annif, corpus) if annif and "+" not in name else {})
            )
    print("| | " + " | ".join(arguments.corpora) + " |\n" + "| --- " * (len(columns) + 1) + "|")
    for measure in dict.fromkeys(name for column in columns for name in column):
        cells = (f"{column[measure]:.4f}" if measure in column else "" for column in columns)
        print(f"| {measure} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
