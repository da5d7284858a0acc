import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from indexer.errors import InputError
from indexer.formats import from_json, to_json
from indexer.formats.fields import year_in
from indexer.formats.json_objects import objects
from indexer.records import MachineCategory, Record


def test_the_json_form_goes_both_ways():
    record = Record(
        "1676",
        "The Compiler",
        "First.\n\nSecond.",
        ("compiler",),
        ("Mendicino, S. F.",),
        1968,
        "en",
        suppressed=True,
        categories=("4.12",),
        machine_categories=(MachineCategory("4.20", "Languages", 0.83),),
        labels={"4.12": "Compilers"},
        extra={"shelf": {"row": [1, 2]}, "subject": "not a category"},
    )
    form = json.loads(json.dumps(to_json(record)))
    assert form["machine_categories"] == [{"id": "4.20", "label": "Languages", "confidence": 0.83}]
    assert from_json(form) == record


def test_loose_values_are_taken():
    record = from_json(
        {"id": 7, "title": 1984, "year": "2020", "language": "ger", "categories": [4, " a ", "a"]}
    )
    assert record == Record("7", "1984", year=2020, language="de", categories=("4", "a"))


def test_an_unusable_form_is_named():
    with pytest.raises(InputError, match='Record "9" cannot be used: it has no title'):
        from_json({"id": "9"})


@pytest.mark.parametrize(
    "date", [1999, 1999.0, "c1999.", "[1999?]", "12/03/1999", "19990312", "1,999", "Jun1999", "36231"]
)
def test_the_year_of_a_date(date):
    assert year_in(date) == 1999


def test_a_derived_id_ignores_only_the_categories():
    def derived(**fields):
        return from_json({"title": "Bees", **fields}).id

    assert derived() == derived(categories=["x"]) == "b26995fef7b9452a105d"
    assert derived(a=1, b=2) == derived(b=2, a=1)
    assert len({derived(), derived(year=1), derived(shelf="A"), derived(abstract="Hives")}) == 4


def test_each_damaged_line_is_named(read):
    lines = [
        '{"title": "One"',
        '{"title": "Two", "x": NaN}',
        "",
        "3",
        '{"id": 4}',
        '{"title": "x", "suppressed": 2}',
    ]
    reading = read("\n".join([*lines, '{"title": "\\ud800"}', '{"title": "Last"},']))
    assert reading.titles == ["Two", "Last"]
    assert [refusal.position for refusal in reading.refusals] == [f"line {n}" for n in (1, 4, 5, 6, 7)]


def test_other_keys_are_not_guessed_for_fields_that_the_file_names(read):
    first = {"id": "1", "title": "A", "abstract": "B", "categories": ["c"]}
    second = {"id": "2", "title": "A", "description": "staff note", "subject": "mine"}
    record = read(f"{json.dumps(first)}\n{json.dumps(second)}").records[1]
    assert (record.abstract, record.categories) == ("", ())
    assert record.extra == {"description": "staff note", "subject": "mine"}


def test_a_guessed_key_is_kept_too_and_may_repeat(read):
    reading = read('{"key": "a", "title": "A", "link": "https://a.org"}\n{"key": "a", "title": "B"}')
    first, second = reading.records
    assert (first.id, first.url, first.extra) == ("a", "https://a.org", {"key": "a", "link": "https://a.org"})
    assert second.id != "a"
    assert 'the key "a"' in reading.warnings[0]


def test_a_mapped_key_does_not_hide_the_one_it_displaces(read):
    record = read('{"title": "Dr", "name": "Bees"}', mapping={"title": "name"}).record
    assert (record.title, to_json(record)["source_title"]) == ("Bees", "Dr")


EXPORTS = {
    "csl": [
        {
            "id": "x",
            "title": "Bees",
            "author": [{"family": "Lee", "given": "Ann"}],
            "issued": {"date-parts": [["1999", 3]]},
            "keyword": "hives, honey",
        }
    ],
    "zotero": [
        {
            "key": "x",
            "data": {
                "key": "x",
                "title": "Bees",
                "creators": [{"creatorType": "author", "firstName": "Ann", "lastName": "Lee"}],
                "date": "March 1999",
                "tags": [{"tag": "hives"}, {"tag": "honey", "type": 1}],
            },
        }
    ],
    "scopus": {
        "search-results": {
            "link": [{"@ref": "self"}],
            "entry": [
                {
                    "eid": "x",
                    "dc:title": "Bees",
                    "dc:creator": "Lee, Ann",
                    "prism:coverDate": "1999-03-01",
                    "authkeywords": "hives | honey",
                }
            ],
        }
    },
    "dspace": {
        "_embedded": {
            "items": [
                {
                    "id": "x",
                    "metadata": {
                        "dc.title": [{"value": "Bees", "authority": None}],
                        "dc.contributor.author": [{"value": "Lee, Ann", "authority": "u-1"}],
                        "dc.date.issued": [{"value": "1999-03"}],
                        "dc.subject.keywords": [{"value": "hives"}, {"value": "honey"}],
                    },
                }
            ]
        }
    },
    "capitals": {"ID": "x", "Title": "Bees", "Author": "Lee, Ann", "Year": 1999, "Keywords": "hives; honey"},
}


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("name", EXPORTS)
def test_other_programs_json(read, name, indent):
    record = read(json.dumps(EXPORTS[name], indent=indent)).record
    assert (record.id, record.title, record.authors, record.year) == ("x", "Bees", ("Lee, Ann",), 1999)
    assert record.keywords == ("hives", "honey")


def test_annif_json_lines(read):
    subjects = [{"uri": "http://example.org/1", "label": "bees"}, {"label": "honey"}]
    form = {"document_id": "d", "text": "On hives.", "metadata": {"title": "Bees"}, "subjects": subjects}
    record = read(json.dumps(form), "corpus.jsonl").record
    assert (record.id, record.title, record.abstract) == ("d", "Bees", "On hives.")
    assert (record.categories, record.labels) == (
        ("http://example.org/1", "honey"),
        {"http://example.org/1": "bees"},
    )


def test_a_damaged_object_in_an_array_spoils_no_other(read):
    reading = read('[{"title": "A"}, {"title": B}, {"title": "C"}, {"title": "D')
    assert reading.titles == ["A", "C"]
    assert [refusal.position for refusal in reading.refusals] == ["record 2", "after record 3"]


VALUES = st.recursive(
    st.text('a"\\[]{}\n,') | st.none(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["items", "}"]), inner),
    max_leaves=6,
)


@given(
    st.lists(st.fixed_dictionaries({"title": VALUES, "items": VALUES}), max_size=4),
    st.integers(1, 9),
    st.booleans(),
)
def test_objects_are_cut_out_wherever_the_blocks_end(forms, size, wrapped):
    text = json.dumps({"total": {"n": 1}, "records": forms} if wrapped else forms)
    blocks = (text[at : at + size] for at in range(0, len(text), size))
    assert list(map(json.loads, objects(blocks))) == forms
