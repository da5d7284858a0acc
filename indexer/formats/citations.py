"""A record as RIS or BibTeX."""

import re
from collections.abc import Iterator
from typing import Any, Literal

from indexer.records import Record

_ORIGIN = "catalogist"
# RIS has no place for categories, so they go under the tags that it leaves to users.
_CATEGORY, _MACHINE, _ACCEPTED, _FLAG = "U1", "U2", "U3", "U4"
_TAG = re.compile(r"(?!TY|ER|DB|U[1-4])[A-Z][A-Z0-9]")
_LATEX = {
    **{character: f"\\{character}" for character in "&%$#_"},
    **{character: f"\\text{name}{{}}" for character, name in [("{", "braceleft"), ("}", "braceright")]},
    "\\": "\\textbackslash{}",
    "~": "\\textasciitilde{}",
    "^": "\\textasciicircum{}",
}


def citation(record: Record, style: Literal["ris", "bibtex"]) -> str:
    """The bibliographic fields, for a reference manager. The categories' labels are among the keywords."""
    labels = [record.labels.get(name, name) for name in record.categories]
    keywords = list(dict.fromkeys((*record.keywords, *labels)))
    if style == "bibtex":
        return _bibtex(record, keywords)
    return _ris([*_description(record), *(("KW", keyword) for keyword in keywords)])


def export_ris(record: Record) -> str:
    """The whole record, with its keywords, people's categories and the machine's apart."""
    tags = [*_description(record), *(("KW", keyword) for keyword in record.keywords), ("DB", _ORIGIN)]
    tags += [(_CATEGORY, _named(name, record.labels.get(name, ""))) for name in record.categories]
    tags += [(_MACHINE, _named(category.id, category.label)) for category in record.machine_categories]
    tags += [(_ACCEPTED, name) for name in record.accepted_categories]
    tags += [(_FLAG, name) for name in ("needs_review", "suppressed") if getattr(record, name)]
    for tag, values in record.extra.items() if "TY" in record.extra else ():
        if _TAG.fullmatch(tag):
            tags += [(tag, value) for value in (values if isinstance(values, list) else [values])]
    return _ris(tags)


def take_own_fields(tags: dict[str, list[str]]) -> dict[str, Any] | None:
    """Remove what `export_ris` added and give it as fields; None if another program wrote the record."""
    if tags.get("DB") != [_ORIGIN]:
        return None
    own = {tag: tags.pop(tag, []) for tag in ("DB", _CATEGORY, _MACHINE, _ACCEPTED, _FLAG)}
    labels = {
        name.replace("||", "|"): label for name, _, label in (v.partition(" | ") for v in own[_CATEGORY])
    }
    flags = {name: name in own[_FLAG] for name in ("needs_review", "suppressed")}
    return {"categories": list(labels), "labels": labels, "accepted_categories": own[_ACCEPTED], **flags}


def _named(category: str, label: str) -> str:
    """`id | label`, with each bar in the id doubled."""
    return category.replace("|", "||") + (f" | {label}" if label else "")


def _description(record: Record) -> Iterator[tuple[str, object]]:
    kind = "JOUR" if record.journal else "BOOK" if record.isbn or record.publisher else "GEN"
    yield "TY", record.extra.get("TY") or kind
    yield from (("ID", record.id), ("TI", record.title), *(("AU", author) for author in record.authors))
    yield from (("PY", record.year), ("JF", record.journal), ("PB", record.publisher))
    yield from (("AB", record.abstract), ("LA", record.language), ("UR", record.url), ("DO", record.doi))
    if "SN" not in record.extra:
        yield "SN", record.isbn


def _ris(tags: list[tuple[str, Any]]) -> str:
    lines = (f"{tag}  - {' '.join(str(value).split())}\r\n" for tag, value in tags if value)
    return "".join(lines) + "ER  - \r\n\r\n"


def _bibtex(record: Record, keywords: list[str]) -> str:
    def latex(text: object) -> str:
        return "".join(_LATEX.get(character, character) for character in " ".join(str(text or "").split()))

    def verbatim(text: str) -> str:
        return re.sub(r"[{}\\\s]", lambda found: f"%{ord(found[0]):02X}", text)

    # Braces keep "Food and Drug Administration" one author.
    authors = (f"{{{latex(name)}}}" if " and " in name else latex(name) for name in record.authors)
    fields = {
        "author": " and ".join(authors),
        **{name: latex(getattr(record, name)) for name in ("title", "year", "journal", "publisher", "isbn")},
        "doi": verbatim(record.doi),
        "url": verbatim(record.url),
        "abstract": latex(record.abstract),
        "keywords": latex("; ".join(keywords)),
    }
    kind = "article" if record.journal else "book" if record.isbn or record.publisher else "misc"
    body = ",\n".join(f"  {name} = {{{value}}}" for name, value in fields.items() if value)
    return f"@{kind}{{{re.sub(r'[^A-Za-z0-9:._-]', '_', record.id)},\n{body}\n}}\n"
