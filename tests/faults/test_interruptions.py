"""A command is killed or interrupted half way, or runs beside another. The result is an undisturbed run's."""

import signal

import pytest

from indexer.errors import ConflictError
from tests.faults.catalog import contents, leftovers, paused, suggestions, writes_to

KILL = pytest.param(signal.SIGKILL, id="kill")
CTRL_C = pytest.param(signal.SIGINT, id="ctrl-c", marks=pytest.mark.slow)


def stop(process, how):
    process.send_signal(how)
    process.resume()
    _, said = process.communicate()
    assert process.returncode == (130 if how == signal.SIGINT else -how), said
    assert "Traceback" not in said


@pytest.mark.parametrize("how", [KILL, CTRL_C])
@pytest.mark.parametrize(
    ("step", "index"),
    [
        ("ingest", ".records"),
        ("categorize", ".records"),
        pytest.param("ingest", ".categories", marks=pytest.mark.slow),
    ],
)
def test_a_rerun_finishes_the_work(engine_url, new_library, catalog, undisturbed, step, index, how):
    library = new_library()
    catalog.advance(library, until=step)
    with paused(engine_url, catalog.command(step, library), writes_to(index)) as process:
        stop(process, how)
    catalog.advance(library, start=step)
    assert contents(library) == contents(undisturbed)
    assert leftovers(library) == []


@pytest.mark.parametrize("how", [KILL, CTRL_C])
@pytest.mark.parametrize("index", [".model", pytest.param(".neighbours", marks=pytest.mark.slow)])
def test_the_old_model_serves_until_the_new_one_is_whole(
    engine_url, new_library, catalog, undisturbed, index, how
):
    library = new_library()
    catalog.advance(library, until="categorize")
    model, before = library.status().model, suggestions(library)
    with paused(engine_url, ["train", library.name], writes_to(index)) as process:
        assert suggestions(library) == before
        stop(process, how)
    assert (library.status().model, suggestions(library)) == (model, before)
    assert bool(leftovers(library)) == (how == signal.SIGKILL)

    catalog.advance(library, start="train")
    assert library.status().previous_model == model
    assert leftovers(library) == []
    assert contents(library) == contents(undisturbed)


def test_of_two_trainings_the_second_is_refused(engine_url, new_library, catalog, undisturbed):
    library = new_library()
    catalog.advance(library, until="train")
    with paused(engine_url, ["train", library.name], writes_to(".neighbours")) as process:
        with pytest.raises(ConflictError, match=str(process.pid)):
            library.train()
        process.resume()
        assert process.wait() == 0
    library.categorize()
    assert contents(library) == contents(undisturbed)


@pytest.mark.parametrize("trainings", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_training_during_categorize(engine_url, new_library, catalog, undisturbed, trainings):
    """A second training deletes the model that the worker began with."""
    library = new_library()
    catalog.advance(library, until="categorize")
    with paused(
        engine_url, ["categorize", library.name], lambda request: request.path == "/_msearch"
    ) as process:
        for _ in range(trainings):
            library.train()
        process.resume()
        _, said = process.communicate()
        assert process.returncode == 0, said
    library.categorize()
    assert contents(library) == contents(undisturbed)
