import uuid

import pytest

from indexer.engine.client import Action
from indexer.library.searching import Search, results

TEXT = {"type": "text", "analyzer": "english"}
BOTH = {"type": "text", "fields": {"raw": {"type": "keyword"}}}
MAPPING = {
    "dynamic": "strict",
    "properties": {
        "bib": {"properties": {"name": BOTH, "summary": TEXT, "issued": {"type": "date"}, "by": BOTH}},
        "terms": {"type": "nested", "properties": {"word": TEXT}},
        "subjects": {"type": "keyword"},
        "hide": {"type": "keyword"},
        "staff": TEXT,
    },
}
PATHS = {
    "title": "bib.name",
    "abstract": "bib.summary",
    "year": "bib.issued",
    "authors": "bib.by",
    "keywords": "terms.word",
    "categories": "subjects",
    "suppressed": "hide",
}


def document(name, summary, issued, subjects, **more):
    bib = {"name": name, "summary": summary, "issued": issued, "by": ["O'Brien, Pat"]}
    return {"bib": bib, "subjects": subjects, "staff": "zebedee", **more}


DOCUMENTS = {
    "1": document("Herons", "Wading in the rivers", "1968-03-01", ["Birds"], terms=[{"word": "wetlands"}]),
    "2": document("Eels", "Swimming in the rivers", "1975-12-31", ["Fishes"], hide="No"),
    "3": document("Hidden", "Under the rivers", "1975-01-01", ["Birds"], hide="x"),
}


@pytest.fixture(scope="module")
def library(engine, module_library):
    index = f"test-owner-{uuid.uuid4().hex[:12]}"
    engine.create_index(index, {"mappings": MAPPING})
    engine.write(Action("index", index, key, source) for key, source in DOCUMENTS.items())
    engine.refresh(index)
    library = module_library()
    library.attach(index, PATHS)
    yield library
    engine.delete_index(index)


def ids(library, query="", **options):
    return [hit.record.id for hit in library.search(Search(query, **options)).hits]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("river", "1 2"),
        ("wading in the rivers", "1"),
        ("wetland", "1"),
        ("O'Brien eels", "2"),
        ("fishes", "2"),
        ("zebedee", ""),
    ],
)
def test_the_owners_fields_are_searched_and_no_others(library, query, expected):
    assert sorted(ids(library, query)) == expected.split()


def test_facets_filters_and_sorting_use_the_owners_mapping(library):
    found = library.search(Search(facets=results.FACETS))
    assert {facet.name: {v.value: v.count for v in facet.values} for facet in found.facets} == {
        "category": {"Birds": 1, "Fishes": 1},
        "year": {"1975": 1, "1968": 1},
        "language": {},
        "author": {"O'Brien, Pat": 2},
    }
    assert ids(library, year_from=1975, year_to=1975) == ["2"]
    assert ids(library, sort="title") == ids(library, sort="newest") == ["2", "1"]
    assert [record.id for record in library.similar_records("1")] == ["2"]
    assert library.search("swiming eeels").spelling == "swimming eels"


def test_a_review_changes_what_a_category_finds(library):
    library.review("2", accept="Birds", reject="Fishes")
    assert (sorted(ids(library, categories=("Birds",))), ids(library, categories=("Fishes",))) == (
        ["1", "2"],
        [],
    )
    library.review("2", undo=True)
    assert [(branch.category.id, branch.count) for branch in library.browse_categories().branches] == [
        ("Birds", 1),
        ("Fishes", 1),
    ]
