"""The defaults on real records, measured by an independent scorer."""

import json
import subprocess
import sys

import pytest

pytestmark = pytest.mark.shared


@pytest.mark.parametrize(
    ("corpus", "ndcg", "recall"),
    [
        ("cacm", 0.575, 0.12),
        ("czech", 0.76, 0.38),
        pytest.param("tib-de", 0.665, 0.25, marks=pytest.mark.slow),
    ],
)
def test_accuracy_and_confidence(cli, new_library, shared, tmp_path, corpus, ndcg, recall):
    folder, library, output = shared / "corpora" / corpus, new_library(), tmp_path / "suggestions.jsonl"
    library.ingest(folder / "train.jsonl.gz", vocabulary=folder / "vocabulary.tsv")
    library.train()
    test = folder / "test.jsonl.gz"
    output.write_text(cli("suggest", library.name, test, "--limit", 20, "--format", "jsonl").stdout)
    scored = json.loads(subprocess.check_output([sys.executable, shared / "score.py", test, output]))
    assert scored["ndcg@10"] >= ndcg
    assert scored["recall@precision0.8"] >= recall
    assert scored["calibration_error"] <= 0.04
    assert scored["assigned_precision"] >= 0.65
    measures = library.evaluate(test).measures
    assert {name: measures[name] for name in scored} == pytest.approx(scored, abs=2e-4)
