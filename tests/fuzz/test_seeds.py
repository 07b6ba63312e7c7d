"""Each fuzz target passes on its seeds, among which is every input that once broke it."""
import subprocess
from pathlib import Path

import pytest

from support.machine import BUILD

HERE = Path(__file__).parent


@pytest.mark.parametrize("source", sorted(HERE.glob("fuzz_*.c")), ids=lambda path: path.stem)
def test_seeds(machine, source):
    seeds = sorted((HERE / "seeds" / source.stem.removeprefix("fuzz_")).iterdir())
    done = subprocess.run([BUILD / "tests" / source.stem, *seeds], env=machine.env,
                          capture_output=True, text=True, errors="replace")
    assert seeds and done.returncode == 0, done.stderr + done.stdout[-500:]
