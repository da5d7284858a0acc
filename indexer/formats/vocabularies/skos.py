"""SKOS in Turtle, N-Triples, RDF/XML or JSON-LD."""

import json
import re
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from typing import IO

from lxml import etree
from pyoxigraph import Literal, NamedNode, RdfFormat, parse

from analyzers.languages import language_code
from indexer.errors import InputError
from indexer.formats import limits
from indexer.formats.fields import clean
from indexer.formats.sources import Source
from indexer.formats.vocabularies.names import choose_label
from indexer.vocabulary import Category

_SKOS = "http://www.w3.org/2004/02/skos/core#"
_SKOS_XL = "http://www.w3.org/2008/05/skos-xl#"
_TERMS = "http://purl.org/dc/terms/"
_GND = "https://d-nb.info/standards/elementset/gnd#"
_PROPERTIES = {
    "http://www.w3.org/1999/02/22-rdf-syntax-ns#type": "type",
    "http://www.w3.org/2000/01/rdf-schema#label": "label",
    "http://www.w3.org/2002/07/owl#deprecated": "deprecated",
    **{
        _SKOS + name: name
        for name in ("prefLabel", "altLabel", "hiddenLabel", "notation", "broader", "narrower")
    },
    **{_SKOS_XL + name: name for name in ("prefLabel", "altLabel", "hiddenLabel", "literalForm")},
    _TERMS + "isReplacedBy": "isReplacedBy",
    _TERMS + "replaces": "replaces",
    "http://www.loc.gov/mads/rdf/v1#useInstead": "isReplacedBy",
    _GND + "preferredNameForTheSubjectHeading": "prefLabel",
    _GND + "variantNameForTheSubjectHeading": "altLabel",
    _GND + "broaderTermGeneral": "broader",
}
_INVERSES = {"narrower": "broader", "replaces": "isReplacedBy"}
_NOT_CONCEPTS = re.compile(r"[#/](?:ConceptScheme|(?:Ordered)?Collection|Ontology|\w*Property|Dataset)$")
_FORMATS = {"turtle": RdfFormat.TURTLE, "xml": RdfFormat.RDF_XML, "json-ld": RdfFormat.JSON_LD}
_TRIPLE_TERMS = 2000  # many more, one within another, overflow the parser's stack
_BASE = "file:///"

Statements = dict[str, list[tuple[str, str | None]]]
"""For each property its values, each with its language: empty for none, None for a resource."""


def read_skos(source: Source, kind: str, language: str) -> Iterator[Category]:
    resources = _resources(source, kind)
    for uri, statements in resources.items():
        types = [value for value, _ in statements.get("type", ())]
        is_concept = _SKOS + "Concept" in types or (
            ("prefLabel" in statements or "isReplacedBy" in statements)
            and not any(map(_NOT_CONCEPTS.search, types))
        )
        if is_concept and not uri.startswith("_:"):
            yield _category(uri, statements, resources, language)


def _resources(source: Source, kind: str) -> dict[str, Statements]:
    resources: dict[str, Statements] = defaultdict(dict)
    with tempfile.TemporaryFile() as file:
        file.writelines(block.encode(errors="surrogateescape") for block in _checked(source, kind))
        _check_structure(file, kind)
        try:
            for quad in parse(file, _FORMATS[kind], base_iri=_BASE, lenient=True):
                if name := _PROPERTIES.get(quad.predicate.value):
                    subject, target = _name(quad.subject), quad.object
                    if name in _INVERSES:
                        resources[_name(target)].setdefault(_INVERSES[name], []).append((subject, None))
                    elif isinstance(target, Literal):
                        resources[subject].setdefault(name, []).append((target.value, target.language or ""))
                    else:
                        resources[subject].setdefault(name, []).append((_name(target), None))
        except (SyntaxError, MemoryError, OSError) as error:
            raise InputError(
                f"it is not valid RDF ({clean(str(error))[:300]}). Correct it, or fetch it again."
            ) from None
    return resources


def _checked(source: Source, kind: str) -> Iterator[str]:
    """The text, without an XML declaration of the encoding that it no longer has."""
    tail, first, unbroken, triple_terms = "", True, 0, 0
    for block in source.text():
        if kind == "xml" and "<!ENTITY" in tail + block:
            raise InputError(
                "it declares XML entities, which are never expanded. Use its Turtle edition, or expand "
                "them with `xmllint --noent --dropdtd`."
            )
        triple_terms += block.count("<<(")
        if triple_terms > _TRIPLE_TERMS:
            raise InputError(
                f"it has over {_TRIPLE_TERMS:,} triple terms, which SKOS does not use. Remove them."
            )
        unbroken = 0 if "<" in block or "\n" in block else unbroken + len(block)
        limits.check_skipped(unbroken)
        yield re.sub(r"\A\s*<\?xml[^>]*>", "", block) if first else block
        tail, first = (tail + block)[-10:], False


def _check_structure(file: IO[bytes], kind: str) -> None:
    """Refuse what pyoxigraph would not: nesting that overflows its stack, and XML that is cut short."""
    file.seek(0)
    try:
        if kind == "json-ld":
            limits.check_nesting([json.load(file)])
        elif kind == "xml":
            for _, element in etree.iterparse(file, resolve_entities=False):
                element.clear()
    except RecursionError:
        raise InputError(limits.TOO_DEEP) from None
    except (ValueError, etree.XMLSyntaxError) as error:
        raise InputError(f"it is damaged or cut short ({clean(str(error))[:300]}). Fetch it again.") from None
    file.seek(0)


def _name(term: object) -> str:
    return term.value.removeprefix(_BASE) if isinstance(term, NamedNode) else str(term)


def _category(uri: str, statements: Statements, resources: dict[str, Statements], language: str) -> Category:
    def values(name: str) -> list[str]:
        return sorted({value for value, _ in statements.get(name, ())} - {uri})

    def names(name: str) -> list[tuple[str, str]]:
        # In SKOS-XL a label is a resource of its own.
        literals = (
            literal
            for value, tag in statements.get(name, ())
            for literal in (
                resources.get(value, {}).get("literalForm", ()) if tag is None else [(value, tag)]
            )
        )
        return sorted((tag or "", clean(text)) for text, tag in literals if text.strip())

    preferred = names("prefLabel") or names("label")
    labels = {language_code(tag): text for tag, text in reversed(preferred)}
    notation = next(iter(values("notation")), "").strip()
    label = choose_label(labels, language, notation or uri)
    others = (text for _, text in (*preferred, *names("altLabel"), *names("hiddenLabel")))
    successors = values("isReplacedBy")
    return Category(
        id=uri,
        label=label,
        labels={code: text for code, text in sorted(labels.items()) if code},
        synonyms=tuple(dict.fromkeys(text for text in others if text not in labels.values())),
        notation=notation,
        broader=tuple(values("broader")),
        deprecated=bool(successors)
        or not {"true", "1"}.isdisjoint(map(str.lower, values("deprecated")))
        or any("Deprecated" in name for name in values("type")),
        # A heading that was split has no one successor.
        replaced_by=successors[0] if len(successors) == 1 else "",
    )
