"""MARC 21 authority and classification records."""

from collections.abc import Iterator
from dataclasses import replace

from analyzers.languages import language_code
from indexer.errors import InputError
from indexer.formats.marc import binary, maker, marcxml
from indexer.formats.marc.headings import text_of, whole_heading
from indexer.formats.marc.structure import Field, MarcRecord
from indexer.formats.sources import Source
from indexer.formats.xml_units import units
from indexer.identifiers import authority_of, canonical_id
from indexer.vocabulary import Category

_GND_BROADER = {"obal", "obge", "obin", "obpa"}
_NOTATIONS = ("153", "053", "083", "065")


def read_authorities(source: Source, kind: str) -> Iterator[Category]:
    read: list[tuple[Category, list[list[str]], list[list[str]]]] = []
    for position, record in _records(source, kind):
        if isinstance(record, str):
            raise InputError(f"{position} cannot be read: {record}. Correct it, or fetch the file again.")
        if record.leader[6] not in "zw" and record.control("245"):
            raise InputError(
                f"{position} describes a work, and is not an authority record. Give it to `ingest`."
            )
        if category := _category(record):
            successors = [_references(field) for field in record.tagged("682")]
            read.append((category, list(map(_references, filter(_is_broader, record.fields))), successors))
    # A reference gives a number, a heading or both. A replaced heading lives on as its successor's synonym.
    current = [category for category, _, _ in read if not category.deprecated]
    known = {name: category.id for category in current for name in category.synonyms}
    known |= {category.label: category.id for category in current}
    known |= {name: category.id for category, _, _ in read for name in (*category.aliases, category.id)}

    def targets(category: Category, references: list[list[str]]) -> list[str]:
        found = (next((known[name] for name in names if name in known), category.id) for names in references)
        return [target for target in dict.fromkeys(found) if target != category.id]

    for category, broader, successors in read:
        following = targets(category, successors or [[category.label]]) if category.deprecated else []
        yield replace(
            category,
            broader=tuple(targets(category, broader)),
            replaced_by=following[0] if len(following) == 1 else "",
        )


def _records(source: Source, kind: str) -> Iterator[tuple[str, MarcRecord | str]]:
    if kind != "marcxml":
        yield from (binary if kind == "marc" else maker).read(source)
        return
    for _, line, unit in units(source.text(), ["record"]):
        if record := unit if isinstance(unit, str) else marcxml.parse(unit):
            yield f"the record at line {line}", record


def _category(record: MarcRecord) -> Category | None:
    heading = next((field for field in record.fields if field.tag.startswith("1")), None)
    notation = next((text_of(value) for tag in _NOTATIONS for value in record.values(tag, "a")), "")
    captions = record.values("153", "j")
    label = text_of(captions[0]) if captions else whole_heading(heading) if heading else ""
    numbers = _numbers(record)
    if not (numbers or label):
        return None
    category_id = max(numbers, key=lambda name: (bool(authority_of(name)[0]), "://" in name), default=label)
    # Finto and the GND give a heading's equivalents in other languages as 7XX.
    equivalents = [field for field in record.fields if field.tag.startswith("7")]
    labels = {code: whole_heading(field) for field in equivalents if (code := _language(field))}
    synonyms = (whole_heading(field) for field in record.fields if field.tag.startswith("4"))
    return Category(
        id=category_id,
        label=label or category_id,
        labels=labels,
        synonyms=tuple(dict.fromkeys(filter(None, synonyms))),
        notation=notation,
        deprecated=record.leader[5] in "dsxo",
        aliases=tuple(name for name in numbers if name != category_id),
    )


def _numbers(record: MarcRecord) -> list[str]:
    """Every number by which a bibliographic record's `$0` may name this one."""
    number, agency = record.control("001").strip(), record.control("003").strip()
    names = [
        *(value for value in record.values("024", "a0") if "://" in value),
        *([f"({agency}){number}"] if agency and number else []),
        *(f"(DLC){value.strip()}" for value in record.values("010", "a")),
        *record.values("035", "a"),
        number,
    ]
    return list(dict.fromkeys(canonical_id(name.strip()) for name in names if name.strip()))


def _is_broader(field: Field) -> bool:
    return field.tag.startswith("5") and (
        any(code.startswith("g") for code in field.values("w"))
        or not _GND_BROADER.isdisjoint(field.values("4"))
    )


def _references(field: Field) -> list[str]:
    return [*(canonical_id(value.strip()) for value in field.values("0")), whole_heading(field)]


def _language(field: Field) -> str:
    stated = [value[2:] for value in field.values("9") if value.startswith("L:")]
    stated += [value.partition("/")[2] for value in field.values("2")]
    return next(filter(None, map(language_code, stated)), "")
