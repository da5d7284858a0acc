"""The packaged sample: a small library for the demo and for tests.

The records are invented and model-labelled: a language model wrote them and gave
them their categories. They describe no real books, publishers or organizations,
and quality measured on them says nothing about a real catalog.

About a third of the records have no categories, which leaves something to categorize.
"""

from pathlib import Path

RECORDS = Path(__file__).with_name("records.jsonl")
VOCABULARY = Path(__file__).with_name("vocabulary.tsv")
