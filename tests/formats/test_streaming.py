import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "scripts" / "benchmark_readers.py"


@pytest.mark.slow
def test_every_reader_keeps_its_memory_flat():
    table = subprocess.check_output([sys.executable, SCRIPT, "--sizes", "2000", "12000"], text=True)
    rows = [line.strip("| ").split(" | ") for line in table.splitlines()[2:]]
    growth = {name: int(large) - int(small) for name, _, small, large in rows}
    assert len(growth) == 16
    # The 10,000 further records are about 10 MiB of text.
    assert max(growth.values()) <= 5, growth
