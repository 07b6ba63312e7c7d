"""Holds myocyte's trace against the reference data, on either back end. Standard library only."""

import csv
import tempfile
from pathlib import Path

from support.kernels import Kernel

Table = dict[int, dict[int, float]]  # by ms, then by state
POTENTIAL, CALCIUM = 38, 37


def read_table(path: Path) -> Table:
    """Each header after the time starts with `y` and the state's index."""
    with path.open(newline="", encoding="utf-8") as file:
        header, *rows = csv.reader(file)
    states = [int(name.split("_")[0][1:]) for name in header[1:]]
    return {int(row[0]): dict(zip(states, map(float, row[1:]))) for row in rows}


def trace(kernel: Kernel, arguments: str) -> Table:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "trace.csv")
        kernel.run(["--min-time=0", "--trace", path, *arguments.split()]).scores()
        return read_table(path)


def worst_error(ours: Table, reference: Table, state: int) -> float:
    return max(abs(ours[ms][state] - reference[ms][state]) for ms in ours if ms in reference)


def check_beat(ours: Table, folder: Path) -> None:
    trajectory = read_table(folder / "trajectory-reference-corrected.csv")
    states = read_table(folder / "states-reference-corrected.csv")
    assert list(ours) == list(range(1, 1001))
    assert worst_error(ours, trajectory, POTENTIAL) <= 0.25
    calcium_peak = max(row[CALCIUM] for row in trajectory.values())
    assert worst_error(ours, trajectory, CALCIUM) <= 0.002 * calcium_peak
    for state in range(91):
        largest = max(abs(row[state]) for row in ours.values())
        assert worst_error(ours, states, state) <= 0.01 * largest, f"state {state}"
        if state in trajectory[0]:
            assert worst_error(ours, trajectory, state) <= 0.01 * largest, f"state {state}"
