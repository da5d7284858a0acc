"""What the methods read of a record. Its categories are never among it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from analyzers import terms
from analyzers.languages import detect_language
from analyzers.sparse import Array
from analyzers.standard import standard_words
from analyzers.stoplists import listed_words
from analyzers.texts import Analysis, Text, Texts, keys_of
from indexer.options import TrainOptions
from indexer.records import Record, texts_in

MOST_CHARACTERS = 200_000
"""Of a longer text, only the start is read."""
_FEWEST_RECORDS = 3
_SMALLEST_SHARE = 0.001
_LONGEST_FACT = 100


def language_of(record: Record, likely: Sequence[str]) -> str:
    return record.language or detect_language(f"{record.title}\n{record.abstract}", likely)


def analysis_for(records: Iterable[Record], default_language: str, options: TrainOptions) -> Analysis:
    """An analysis for each language that has more than a stray record, the commonest first."""
    counts = Counter(record.language for record in records if record.language)
    fewest = max(_FEWEST_RECORDS, _SMALLEST_SHARE * counts.total())
    ranked = sorted(counts, key=lambda language: (-counts[language], language)) or [default_language]
    standard = {}
    for language in [ranked[0], *(other for other in ranked[1:] if counts[other] >= fewest)]:
        listed = standard_words(language) if options.standard is None else options.standard
        mild = listed_words([*listed, *options.stop], not options.paper) - listed_words(options.protect)
        standard[language] = tuple(sorted(mild))
    if options.paper:
        return Analysis(standard, stem=False, digits=False, title_weight=1, plain=True)
    return Analysis(standard)


@dataclass(frozen=True)
class Reader:
    """Turns records into analyzed texts."""

    analysis: Analysis
    fields: tuple[str, ...] = ()
    """Further fields of the source. Their values count as words, and short ones whole too."""

    def text(self, record: Record) -> Text:
        """A record in a language that the library lacks is analyzed as if in its main one."""
        languages = tuple(self.analysis.standard)
        language = language_of(record, languages)
        further = [(name, value) for name in self.fields for value in texts_in(record.extra.get(name))]
        named = [
            *(("author", author) for author in record.authors),
            *(("keyword", keyword) for keyword in record.keywords),
            ("publisher", record.publisher),
            ("journal", record.journal),
            *further,
        ]
        facts = [
            f"{name}:{value.lower().rstrip(' .,')}"
            for name, value in named
            if 0 < len(value) <= _LONGEST_FACT
        ]
        if record.year is not None:
            facts += [f"decade:{record.year // 10}", f"years:{record.year // 3}"]
        body = "\n".join([record.abstract, *record.keywords, *(value for _, value in further)])
        language = language if language in languages else languages[0]
        return Text(record.title[:MOST_CHARACTERS], body[:MOST_CHARACTERS], language, tuple(facts))

    def texts(self, records: Sequence[Record]) -> Texts:
        return Texts.analyze([self.text(record) for record in records], self.analysis)

    def spellings(self, record: Record, texts: Texts, row: int) -> dict[int, str]:
        """How a record first spells each of its words, by their numbers in the batch."""
        text, tokens = self.text(record), texts.tokens[texts.starts[row] : texts.starts[row + 1]].tolist()
        spelt = [
            word for part in (text.title, text.body) for word in terms.spellings(part, self.analysis.digits)
        ]
        first: dict[int, str] = {}
        for word, spelling in zip(
            tokens, spelt if len(spelt) == len(tokens) else texts.words[tokens], strict=True
        ):
            first.setdefault(word, spelling)
        return first


def identities(records: Sequence[Record]) -> Array:
    """A number for each record. Two files may number different records alike, so the title counts too;
    a source's prefix does not."""
    return keys_of([f"{r.id.rpartition(':')[2]}\n{(r.title or r.abstract)[:150]}" for r in records])
