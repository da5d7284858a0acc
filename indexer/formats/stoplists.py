"""Lists of stop words."""

import re
from pathlib import Path

from indexer.errors import InputError
from indexer.formats.fields import clean
from indexer.formats.options import ReadOptions
from indexer.formats.sources import NOT_TEXT, open_source
from indexer.progress import Reporter

_COMMENT = re.compile(r"(?:^|\s)#.*|\|.*")  # Solr's and Snowball's
_BETWEEN_WORDS = re.compile(r'[\s,;"“”\[\]]+')


def read_stoplist(path: str | Path, reporter: Reporter | None = None) -> list[str]:
    """The distinct words of a file, in lower case. Line ends, spaces or commas divide them."""
    with open_source(path, ReadOptions(), reporter or Reporter()) as source:
        text = clean(" ".join(_COMMENT.sub("", line) for line in source.lines())).lower()
        if NOT_TEXT.search(text):
            raise InputError("it is not plain text. Save the list as text, with a word on each line.")
        words = list(dict.fromkeys(filter(None, (word.strip("'") for word in _BETWEEN_WORDS.split(text)))))
        if not words:
            raise InputError("it holds no words. Give a file with a word on each line.")
        return words
