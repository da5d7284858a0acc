"""Vocabularies as tables, with or without a header, and as plain lists of names."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice

from analyzers.languages import language_code
from indexer.errors import InputError
from indexer.formats import delimited
from indexer.formats.cells import is_nothing, join_cell, split_cell
from indexer.formats.columns import Columns, plain_name
from indexer.formats.delimited import Row
from indexer.formats.fields import clean
from indexer.formats.json_objects import objects, parse
from indexer.formats.sources import NOT_TEXT, Source
from indexer.formats.tables import find_header
from indexer.formats.vocabularies.names import choose_label
from indexer.vocabulary import Category

_NAMES = {
    "id": "id uri identifier categoryid subjectid conceptid concepturi url code key",
    "label": """label preflabel preferredlabel name heading term preferredterm category subject caption title
        categoryname categories subjects names labels terms headings description bezeichnung benennung""",
    "notation": "notation code class classnumber number",
    "broader": "broader broaderid broaderids broaderterm broaderterms bt parent parentid parents",
    "synonyms": "synonyms synonym altlabel altlabels alternativelabels usedfor uf aliases",
    "deprecated": "deprecated obsolete",
    "replaced_by": "replacedby isreplacedby successor",
}
_IN_LANGUAGE = re.compile(r"(?:pref_?)?label[_ @-]([a-z]{2,3})(?:[_-]\w+)?", re.IGNORECASE)
_CODE = re.compile(r"<[^\s>]+>|\w+://\S+|(?=\S*\d)\S+")


def read_list(source: Source, kind: str, language: str) -> Iterator[Category]:
    rows = {"xlsx": _sheet, "json": _json_rows, "csv": _text_rows}[kind](source)
    first = list(islice(rows, delimited.HEADER_SEARCH))
    top = find_header(first, _header_score)
    filled = [cells for _, cells in first if isinstance(cells, list) and len(cells) > 1 and cells[1]]
    if top is not None and (_header_score(first[top][1]) > 1 or top == 0):
        header, first = list(first[top][1]), first[top + 1 :]
    else:
        header = _header_for(filled)
        coded = [bool(_CODE.fullmatch(cells[0])) for cells in filled]
        if len(coded) > 2 and not coded[0] and all(coded[1:]):
            source.note_once(
                "header", f'"{filled[0][0][:60]}" and "{filled[0][1][:60]}" are taken for a header.'
            )
            first = [row for row in first if row[1] is not filled[0]]
    of_records = Columns(header, {}).taken.keys()
    if "title" in of_records and of_records & {"authors", "year", "keywords", "categories"}:
        raise InputError("it holds records, not a vocabulary. Give it to `ingest` as a FILE.")
    taken = Columns(header, {}, names=_NAMES).taken
    languages = {
        at: language_code(found[1]) for at, found in enumerate(map(_IN_LANGUAGE.fullmatch, header)) if found
    }
    seen: dict[str, Category] = {}
    for position, cells in chain(first, rows):
        if isinstance(cells, str):
            raise InputError(f"{position} cannot be read: {cells}. Correct it.")
        if NOT_TEXT.search("".join(cells)):
            raise InputError(
                f"{position} is not text in the file's encoding. Correct it, or give --encoding."
            )
        if len(header) > 1 and _is_remark(cells, filled):
            source.warn_once(
                "remark", f'"{cells[0][:60]}" in {position} is taken for a remark, not a category.'
            )
        elif cells != header:
            row = [*cells, *[""] * len(header)]
            values = {
                field: "|".join(filter(None, (row[at] for at in found))) for field, found in taken.items()
            }
            labels = {code: clean(row[at]) for at, code in languages.items() if row[at]}
            category = _category(values, labels, language, unnamed_is_deprecated=bool(languages))
            if not category.id:
                raise InputError(f"{position} has neither an id nor a label. Correct or delete it.")
            if category.id in seen:
                category = _merged(seen[category.id], category)
            seen[category.id] = category
    yield from seen.values()


def _header_for(filled: list[list[str]]) -> list[str]:
    """The columns of a table that does not name them: Annif's, or those with the name first."""
    if not filled:
        return ["label"]
    codes = [sum(bool(_CODE.fullmatch(cells[at])) for cells in filled) for at in (0, 1)]
    return ["label", "id"] if codes[1] > 2 * codes[0] else ["id", "label", "notation"]


def _is_remark(cells: list[str], filled: list[list[str]]) -> bool:
    """A title or a footer: a lone cell of words where the other rows begin with a code."""
    if any(cells[1:]) or _CODE.fullmatch(cells[0]) or cells[0].isalpha():
        return False
    return sum(bool(_CODE.fullmatch(row[0])) for row in filled) >= max(2, len(filled) - 1)


def _sheet(source: Source) -> Iterator[Row]:
    from indexer.formats.workbooks import sheet_rows

    return sheet_rows(source, _header_score)


def _json_rows(source: Source) -> Iterator[Row]:
    forms = [parse(text) for text in objects(source.text())]
    for form in forms:
        if isinstance(form.get("labels"), dict):
            form |= {f"label_{code}": label for code, label in form.pop("labels").items()}
    header = list(dict.fromkeys(key for form in forms for key in form))
    yield "the keys", header
    for number, form in enumerate(forms, 1):
        values = ("" if form.get(key) is None else form[key] for key in header)
        yield (
            f"object {number}",
            [
                join_cell(list(map(str, value)), "") if isinstance(value, list) else str(value)
                for value in values
            ],
        )


def _text_rows(source: Source) -> Iterator[Row]:
    lines = source.lines()
    first = delimited.first_lines(lines)
    delimiter = delimited.find_delimiter(first, lambda cells: _header_score(cells) if len(cells) > 1 else 0)
    filled = [line for line in first if line.strip() and not line.startswith("#")]
    # With no header, a comma belongs to a name ("Cookery, French") unless a code stands before it.
    for candidate in "" if delimiter else "\t;,|":
        starts = [line.partition(candidate)[0].strip('" ') for line in filled if candidate in line]
        if 2 * len(starts) > len(filled) and (candidate == "\t" or all(map(_CODE.fullmatch, starts))):
            delimiter = delimiter or candidate
    every = ("" if line.startswith("# ") else line for line in chain(first, lines))
    return delimited.rows(every, delimiter or "\t")


def _header_score(cells: Sequence[str]) -> int:
    taken = Columns([cell[:200] for cell in cells], {}, names=_NAMES).taken
    in_languages = sum(bool(_IN_LANGUAGE.fullmatch(cell)) for cell in cells)
    if len(cells) == 1:
        return int(
            plain_name(cells[0][:200]) in ("label", "name", "heading", "term", "category", "subject", "id")
        )
    named = {at for positions in taken.values() for at in positions}
    return len(named) + in_languages if {"id", "label"} & taken.keys() or in_languages else 0


def _category(
    values: dict[str, str], labels: dict[str, str], language: str, unnamed_is_deprecated: bool
) -> Category:
    label = clean(values.get("label", "")) or choose_label(labels, language, "")
    label = labels.get(language, label)
    notation = clean(values.get("notation", ""))
    category_id = _bare(values.get("id", "")) or notation or label
    successor = _bare(values.get("replaced_by", ""))
    withdrawn = values.get("deprecated", "").lower() in ("true", "yes", "y", "1", "x")
    return Category(
        id=category_id,
        label=label or category_id,
        labels=labels,
        synonyms=tuple(map(clean, split_cell(values.get("synonyms", ""), "synonyms"))),
        notation=notation,
        broader=tuple(map(_bare, split_cell(values.get("broader", ""), "broader"))),
        deprecated=withdrawn or bool(successor) or (unnamed_is_deprecated and not label),
        replaced_by=successor,
    )


def _merged(first: Category, second: Category) -> Category:
    """Two rows with one id: the second's label is a synonym."""
    names = (*first.synonyms, second.label, *second.synonyms)
    return replace(
        first,
        labels={**second.labels, **first.labels},
        synonyms=tuple(name for name in dict.fromkeys(names) if name not in (first.label, first.id)),
        broader=tuple(dict.fromkeys(first.broader + second.broader)),
    )


def _bare(name: str) -> str:
    name = "" if is_nothing(name) else clean(name)
    return name[1:-1] if name.startswith("<") and name.endswith(">") else name
