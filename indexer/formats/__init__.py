"""Files in and out: records, vocabularies and stoplists. A format's libraries load when it is first met."""

from indexer.formats.citations import citation
from indexer.formats.json_form import from_json, to_json
from indexer.formats.options import ReadOptions
from indexer.formats.reading import read_records
from indexer.formats.stoplists import read_stoplist
from indexer.formats.vocabularies import read_vocabulary

__all__ = [
    "ReadOptions",
    "citation",
    "from_json",
    "read_records",
    "read_stoplist",
    "read_vocabulary",
    "to_json",
]
