"""Fixtures for all tests: one real OpenSearch node, and libraries that are deleted afterwards."""

import os
import signal
import socket
import uuid
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from indexer import sample
from indexer.cli import main
from indexer.engine.client import Engine
from indexer.engine.node import LocalNode
from indexer.errors import NotFoundError
from indexer.library import Library
from tests.nodes import RELEASES, temporary_home

settings.register_profile(
    "repeatable", derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("repeatable")


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help="also run the tests marked slow")
    parser.addoption("--opensearch", choices=RELEASES, default="3.5", help="the release of the run's node")


def pytest_configure():
    # Tests must never reach the engine, or use the credentials, that the developer works with.
    for name in [name for name in os.environ if name.startswith("CATALOGIST_")]:
        if name not in ("CATALOGIST_TEST_URL", "CATALOGIST_CACHE", "CATALOGIST_CHROMIUM"):
            del os.environ[name]
    os.environ["CATALOGIST_DEBUG"] = "1"
    # A run that is told to stop ends as after Ctrl-C, so that its nodes are stopped too.
    signal.signal(signal.SIGTERM, signal.default_int_handler)


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--all") and not config.getoption("markexpr"):
        config.hook.pytest_deselected(items=[item for item in items if "slow" in item.keywords])
        items[:] = [item for item in items if "slow" not in item.keywords]


@pytest.fixture(scope="session", autouse=True)
def home():
    """The home of the whole run."""
    with temporary_home() as folder:
        os.environ["CATALOGIST_HOME"] = str(folder)
        yield folder


@pytest.fixture(scope="session")
def engine_url(home, pytestconfig):
    """CATALOGIST_TEST_URL, or else a local node for this run. Child processes find it in CATALOGIST_URL."""
    node = LocalNode(home, release=RELEASES[pytestconfig.getoption("--opensearch")])
    url = os.environ.get("CATALOGIST_TEST_URL") or node.start()
    os.environ["CATALOGIST_URL"] = url
    return url


@pytest.fixture(scope="session")
def engine(engine_url):
    return Engine(engine_url)


def _libraries(engine_url, home):
    made = []

    def new(name=None, **options):
        library = Library(name or f"test-{uuid.uuid4().hex[:12]}", url=engine_url, home=home, **options)
        made.append(library)
        return library

    yield new
    for library in made:
        with suppress(NotFoundError):
            library.delete()


# Each makes a `Library` with a name of its own, which does not exist in the engine yet.
new_library = pytest.fixture(_libraries, name="new_library")
module_library = pytest.fixture(_libraries, name="module_library", scope="module")
session_library = pytest.fixture(_libraries, name="session_library", scope="session")


@pytest.fixture(scope="session")
def sample_library(session_library):
    """The packaged sample, trained and categorized. Tests only read it."""
    library = session_library()
    library.run(sample.RECORDS, vocabulary=sample.VOCABULARY)
    return library


@pytest.fixture(scope="session")
def cli(engine_url):
    """Runs a command in this process; the result has `exit_code`, `stdout` and `stderr`."""

    def run(*arguments, input=None, env=None):
        return CliRunner().invoke(
            main, list(map(str, arguments)), input, env, catch_exceptions=False, prog_name="catalogist"
        )

    return run


@pytest.fixture(scope="session")
def shared():
    """The folder of real data beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "corpora").is_dir():
        pytest.skip("../shared is not there")
    return folder


@pytest.fixture
def dead_url():
    """An address on loopback that refuses connections, held so that nothing else can take it."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


@pytest.fixture
def new_home():
    """Makes homes for nodes of a test's own, and stops those nodes afterwards."""
    with ExitStack() as homes:
        yield lambda: homes.enter_context(temporary_home())
