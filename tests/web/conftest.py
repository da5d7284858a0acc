import pytest

from indexer import sample
from tests.web import serving

# Records that the model cannot be sure of, so that they wait for review.
PUZZLES = [
    {"id": f"puzzle/{number} é", "title": title, "language": "en"}
    for number, title in enumerate(
        ["Stars and soups", "The law of the garden", "Songs of money", "Rocks, birds and bridges",
         "A doctor's computer", "Planets in the kitchen", "Courts and concerts", "Markets of the empire"]
    )
]  # fmt: skip


@pytest.fixture(scope="session")
def server(engine_url):
    with serving.served() as server:
        yield server


@pytest.fixture
def client(server):
    with server.client() as client:
        yield client


@pytest.fixture(scope="session")
def desk(session_library):
    """A trained library that tests may change."""
    library = session_library()
    library.ingest(sample.RECORDS, PUZZLES, vocabulary=sample.VOCABULARY)
    library.train()
    library.categorize()
    return library


@pytest.fixture(scope="session")
def cataloger(engine, desk):
    with serving.account(engine, desk) as name:
        yield name


@pytest.fixture(scope="session")
def token(engine, desk):
    with serving.token(engine, desk) as secret:
        yield secret
