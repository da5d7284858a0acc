"""The language of a record that states none."""

from collections import Counter
from collections.abc import Sequence

from analyzers.languages import detect_language, language_shares
from indexer.records import Record

_SAMPLE_SIZE = 2000
_COMMON_SHARE = 0.02
_SHORT_TEXT = 100


def text_of(record: Record) -> str:
    return "\n".join((record.title, record.abstract, *record.keywords))


class LanguageSample:
    """The languages that the first records of a source state, or that are plain from their text."""

    def __init__(self) -> None:
        self._found: Counter[str] = Counter()
        self.size = 0

    def add(self, record: Record) -> None:
        if self.size < _SAMPLE_SIZE:
            self.size += 1
            if language := record.language or next(iter(language_shares(text_of(record))), ""):
                self._found[language] += 1

    @property
    def common(self) -> list[str]:
        """The commonest first."""
        least = self._found.total() * _COMMON_SHARE
        return [code for code, count in self._found.most_common() if count >= least]


def detected_language(record: Record, likely: Sequence[str]) -> str:
    """A short text is always taken for one of the `likely`: the detector finds Latin in many a title."""
    text = text_of(record)
    language = detect_language(text, likely)
    return language if language in likely or len(text) >= _SHORT_TEXT else likely[0]
