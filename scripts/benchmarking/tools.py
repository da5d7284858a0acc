"""catalogist and Annif, each driven through its own command line."""

import json
import os
import subprocess
import sys
import tempfile
import venv
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote, unquote

import psutil

from analyzers.terms import SNOWBALL
from benchmarking.corpora import Corpus, Suggested, records_in
from benchmarking.processes import Command, Cost, timed
from indexer import Record, formats
from indexer.engine.node import LocalNode

LIMIT = "20"
_URI = "http://example.org/category/"
_NLTK_STEMMERS = {"ar", "da", "de", "en", "es", "fi", "fr", "hu", "it", "nl", "no", "pt", "ro", "ru", "sv"}
_EMPTY_PUNKT = """
import pathlib, sys
from nltk.tokenize.punkt import PunktParameters, save_punkt_params
folder = pathlib.Path(sys.argv[1], "tokenizers", "punkt_tab", "english")
folder.mkdir(parents=True, exist_ok=True)
save_punkt_params(PunktParameters(), str(folder))
"""
_PROJECT = """
[{id}]
name={id}
language={language}
vocab={vocabulary}
analyzer={analyzer}
"""
_BACKENDS = {
    "-bonsai": "backend=omikuji\ncluster_balanced=False\ncluster_k=100\nmax_depth=3\n",
    "-mllm": "backend=mllm\n",
    "": "backend=ensemble\nsources={name}-bonsai:2,{name}-mllm:1\n",
}


def text_of(record: Record) -> str:
    return "\n".join(filter(None, [record.title, record.abstract, *record.keywords]))


def _usual_environment() -> dict[str, str]:
    """Without settings that would slow either tool's start, or point it elsewhere."""
    return {k: v for k, v in os.environ.items() if not k.startswith(("CATALOGIST_", "PYTHON", "ANNIF_"))}


class Catalogist:
    """Its CPU time includes the engine's."""

    def __init__(self, scratch: Path, url: str, node: psutil.Process) -> None:
        self.scratch, self.url, self.node = scratch, url, node
        self.program: Command = [Path(sys.executable).with_name("catalogist")]
        # An empty cache for numba, so that the first run compiles as it does after installing.
        own = {"CATALOGIST_HOME": str(scratch), "NUMBA_CACHE_DIR": str(scratch / "numba")}
        self.environment = _usual_environment() | own
        self.server: Command = [*self.program, "serve"]

    def _engine_cpu(self) -> float:
        return sum(self.node.cpu_times()[:2])

    def run(self, *arguments: str | Path, output: Path | None = None) -> Cost:
        before = self._engine_cpu()
        cost = timed([*self.program, *arguments], self.environment, output)
        return replace(cost, cpu=cost.cpu + self._engine_cpu() - before)

    def train(self, corpus: Corpus) -> Cost:
        return self.run("ingest", corpus.name, corpus.train, "--vocabulary", corpus.vocabulary) + self.run(
            "train", corpus.name
        )

    def suggest(self, corpus: Corpus, method: str = "fusion") -> tuple[Cost, list[list[Suggested]]]:
        output = self.scratch / "suggestions.jsonl"
        cost = self.run(
            "suggest",
            corpus.name,
            corpus.test,
            "--method",
            method,
            "--limit",
            LIMIT,
            "--format",
            "jsonl",
            output=output,
        )
        with output.open(encoding="utf-8") as lines:
            found = [json.loads(line)["suggestions"] for line in lines]
        return cost, [[(each["id"], each["confidence"], each["assigned"]) for each in own] for own in found]

    def suggest_one(self, corpus: Corpus, text: str) -> Cost:
        return self.run("suggest", corpus.name, "--text", text)

    def forget(self, corpus: Corpus) -> None:
        self.run("delete", corpus.name, "--yes")


@contextmanager
def fresh_catalogist() -> Iterator[Catalogist]:
    """With a new home and its own node, which is already up."""
    with tempfile.TemporaryDirectory(prefix="catalogist-benchmark-") as name:
        home = Path(name)
        home.chmod(0o755)
        node = LocalNode(home)
        try:
            url = node.start()
            yield Catalogist(home, url, psutil.Process(node.status().pid))
        finally:
            node.stop()


class Annif:
    """Annif 1.5.0 as its tutorial sets it up: Omikuji Bonsai and MLLM in a 2:1 ensemble."""

    def __init__(self, scratch: Path, installation: Path) -> None:
        self.scratch = scratch / "annif"
        self.scratch.mkdir()
        python, self._program = installation / "bin" / "python", installation / "bin" / "annif"
        if not self._program.exists():
            venv.create(installation, with_pip=True)
            subprocess.run([python, "-m", "pip", "install", "--quiet", "annif[omikuji]==1.5.0"], check=True)
        own = {"NLTK_DATA": "nltk", "ANNIF_DATADIR": "data", "ANNIF_PROJECTS": "projects.cfg"}
        self.environment = _usual_environment() | {key: str(self.scratch / name) for key, name in own.items()}
        subprocess.run([python, "-c", _EMPTY_PUNKT, self.scratch / "nltk"], env=self.environment, check=True)
        self.server: Command = [self._program, "run", "--verbosity", "ERROR"]

    def run(self, *arguments: str | Path, output: Path | None = None) -> Cost:
        return timed([self._program, *arguments], self.environment, output)

    def _documents(self, file: Path) -> Path:
        """As TSV, which Annif reads much faster than JSON Lines."""
        documents = self.scratch / "documents.tsv"
        with documents.open("w", encoding="utf-8") as lines:
            for record in records_in(file):
                subjects = " ".join(f"<{_URI}{quote(each, '')}>" for each in record.categories)
                lines.write(f"{' '.join(text_of(record).split())}\t{subjects}\n")
        return documents

    def train(self, corpus: Corpus) -> Cost:
        """Converting the files is not timed."""
        name, language = corpus.name, next(records_in(corpus.train)).language
        analyzer = (
            f"snowball({SNOWBALL[language]})" if language in _NLTK_STEMMERS else f"simplemma({language})"
        )
        categories = list(formats.read_vocabulary(corpus.vocabulary))
        # MLLM fails on a vocabulary with no words, such as bare class numbers.
        named = any(character.isalpha() for category in categories for character in category.label)
        backends = _BACKENDS if named else dict.fromkeys(["-bonsai", ""], _BACKENDS["-bonsai"])
        projects = (
            _PROJECT.format(id=name + part, language=language, vocabulary=name, analyzer=analyzer)
            + backend.format(name=name)
            for part, backend in backends.items()
        )
        (self.scratch / "projects.cfg").write_text("".join(projects))
        vocabulary, documents = self.scratch / "vocabulary.tsv", self._documents(corpus.train)
        rows = (f"<{_URI}{quote(c.id, '')}>\t{c.label}\n" for c in categories)
        vocabulary.write_text("".join(rows), "utf-8")
        return (
            self.run("load-vocab", name, vocabulary, "--language", language)
            + self.run("train", f"{name}-bonsai", documents)
            + (
                self.run("train", f"{name}-mllm", documents, "--docs-limit", "1500")
                if named
                else self.run("train", name, documents)
            )
        )

    def suggest(self, corpus: Corpus, part: str = "") -> tuple[Cost, list[list[Suggested]]]:
        """With the ensemble, or with the part `-bonsai` alone."""
        output, documents = self.scratch / "suggestions.jsonl", self._documents(corpus.test)
        cost = self.run(
            "index",
            corpus.name + part,
            documents,
            "--limit",
            LIMIT,
            "--no-include-doc",
            "--force",
            "--output",
            output,
        )
        with output.open(encoding="utf-8") as lines:
            found = [json.loads(line)["results"] for line in lines]
        return cost, [
            [(unquote(each["uri"].removeprefix(_URI)), each["score"], False) for each in own] for own in found
        ]

    def suggest_one(self, corpus: Corpus, text: str) -> Cost:
        file = self.scratch / "one.txt"
        file.write_text(text, "utf-8")
        return self.run("suggest", corpus.name, file)
