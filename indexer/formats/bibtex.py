"""BibTeX and biblatex."""

import logging
import re
from collections.abc import Iterator
from functools import lru_cache

from bibtexparser.middlewares.names import split_multiple_persons_names
from bibtexparser.model import Entry as BibEntry
from bibtexparser.model import ParsingFailedBlock, String
from bibtexparser.splitter import Splitter
from pylatexenc.latex2text import LatexNodes2Text

from indexer.errors import InputError
from indexer.formats import limits
from indexer.formats.fields import clean
from indexer.formats.keys import with_distinct_ids
from indexer.formats.sources import Entry, Source
from indexer.formats.tags import Tags, take_fields

_NAMES = {
    "id": "key",
    "title": "title booktitle",
    "subtitle": "subtitle",
    "abstract": "abstract abstractnote",
    "keywords": "keywords+keyword+author_keywords+keywords-plus+mendeley-tags",
    "authors": "author editor",
    "year": "year date",
    "language": "language langid",
    "publisher": "publisher institution school",
    "journal": "journal journaltitle booktitle",
    "url": "url",
    "isbn": "isbn",
    "doi": "doi",
}
_START = re.compile(r"\s*@\w+\s*[{(]")
_NOT_LATEX = ("url", "doi", "file", "eprint")
_PIECE = re.compile(r'\\.|[{}"#]', re.DOTALL)
_MARKS = {"{": "", "}": "", "~": " ", "--": "–", "---": "—", "``": "“", "''": "”"}
_MARKS |= {r"\textbraceleft": "{", r"\textbraceright": "}"}
_MARKUP = re.compile(
    r"""\\(?:[`'^"~=.]|[uvHtcdbkr](?![A-Za-z]))\ ?(?:\{\\?\w{0,2}\}|\\[ij]\b\ ?|\w)  # an accented letter
    | \\[A-Za-z]+\ ? | \\.  # any other command
    | [{}] | (?<![/\s])~(?!\d) | ---? | `` | ''
    """,
    re.VERBOSE,
)
_MATH = re.compile(r"(?<!\\)\$(?=[^\s\d]|\d+[\\^_$])([^$]{1,200})(?<![\s\\])\$")
_latex = LatexNodes2Text(math_mode="text", strict_latex_spaces=True)

# Both libraries log what they cannot parse. Here it is reported as a refused record.
for _library in ("bibtexparser", "pylatexenc"):
    logging.getLogger(_library).setLevel(logging.CRITICAL)


def read(source: Source) -> Iterator[Entry]:
    return with_distinct_ids(source, _entries(source))


def _entries(source: Source) -> Iterator[Entry]:
    strings: dict[str, str] = {}
    for position, lines in source.blocks(lambda line: "@" in line and bool(_START.match(line))):
        if lines is None:
            yield source.refusal(position, limits.TOO_LONG)
            continue
        text = "\n".join(line for line in lines if not line.lstrip().startswith("%") or "}" in line)
        for block in Splitter(text).split().blocks:
            if isinstance(block, ParsingFailedBlock):
                block = block.ignore_error_block or block
            try:
                if isinstance(block, String):
                    strings[block.key.lower()] = _value(block.value, strings)
                elif isinstance(block, BibEntry):
                    yield source.record(position, *take_fields(_tags(block, strings), _NAMES, source))
                elif isinstance(block, ParsingFailedBlock):
                    raise InputError("a brace, quotation mark or comma in it is missing")
            except InputError as error:
                yield source.refusal(position, str(error))


def _tags(entry: BibEntry, strings: dict[str, str]) -> Tags:
    tags: Tags = {"key": [entry.key.strip()], "entrytype": [entry.entry_type.lower()]}
    for field in entry.fields:
        name, value = field.key.lower().rpartition("\n")[2].strip(), _value(field.value, strings)
        if name in _NOT_LATEX:
            texts = [re.sub(r"\\(?=[_%&#~])|[{}]", "", value).strip()]
        elif name in ("author", "editor"):
            texts = [_plain(person) for person in split_multiple_persons_names(value) if person != "others"]
        else:
            texts = [_plain(value)]
        if any(texts):
            tags.setdefault(name, []).extend(filter(None, texts))
    return tags


def _value(raw: str, strings: dict[str, str]) -> str:
    """The text of a value: its parts between `#`, each without its delimiters or as its `@string`."""
    parts: list[str] = []
    start = depth = 0
    quoted = False
    for mark in _PIECE.finditer(raw):
        depth += (mark[0] == "{") - (mark[0] == "}")
        if depth > limits.NESTING:
            raise InputError(limits.TOO_DEEP)
        if not depth and mark[0] == '"':
            quoted = not quoted
        elif not depth and not quoted and mark[0] == "#":
            parts.append(raw[start : mark.start()].strip())
            start = mark.end()
    parts.append(raw[start:].strip())
    texts = [part[1:-1] if part[:1] in '{"' else strings.get(part.lower(), part) for part in parts]
    if sum(map(len, texts)) > limits.RECORD_SIZE:
        raise InputError(limits.TOO_LONG)
    return "".join(texts)


def _plain(latex: str) -> str:
    """Only the commands go to pylatexenc: exporters leave `%`, `&` and `$` bare, and mean them as text."""
    text = _MATH.sub(r"\1", latex) if "$" in latex else latex
    return clean(
        _MARKUP.sub(lambda found: _MARKS[found[0]] if found[0] in _MARKS else _command(found[0]), text)
    )


@lru_cache(maxsize=4096)
def _command(latex: str) -> str:
    # On a dotless i, an accent would not compose to the letter that is meant.
    dotted = re.sub(r"(?<=.)\\([ij])\b ?", r"{\1}", latex)
    try:
        text = str(_latex.latex_to_text(dotted))
    except Exception:  # it fails in many ways on a command without its arguments
        return ""
    # Those that only format their argument give nothing, and the argument stays.
    return "" if "%s" in text else text
