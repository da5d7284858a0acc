import pytest

from indexer.identifiers import authority_of, canonical_id


@pytest.mark.parametrize(
    "spellings",
    [
        [
            "https://d-nb.info/gnd/4038403-2",
            "(DE-588)4038403-2",
            "<http://d-nb.info/gnd/4038403-2>",
            "gnd:4038403-2",
        ],
        ["http://id.worldcat.org/fast/993678", "(OCoLC)fst00993678", "https://id.worldcat.org/fast/00993678"],
        ["http://id.loc.gov/authorities/subjects/sh85038302", "(DLC)sh 85038302"],
        ["D001516", "(DNLM)D001516", "https://id.nlm.nih.gov/mesh/D001516"],
    ],
)
def test_spellings_of_one_number(spellings):
    assert {canonical_id(name) for name in spellings} == {spellings[0]}
    assert canonical_id(authority_of(spellings[0])[1]) == spellings[0]


@pytest.mark.parametrize("name", ["(DE-101)4038403-2", "4.12", "Bees", "gnd:Bienen"])
def test_other_names_are_left_alone(name):
    assert (canonical_id(name), authority_of(name)) == (name, ("", ""))
