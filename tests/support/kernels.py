"""Builds and runs kernel programs. Standard library only: GPU hosts may have nothing else."""

import json
import os
import shlex
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
FAULTS = ("corrupt-output", "dropped-work", "failed-launch")
TIMEOUT_S = 300

Line = dict[str, Any]
Arguments = str | Sequence[str | Path]


@dataclass(frozen=True)
class Trial:
    """One execution: its exit status, all that it printed, and the lines of its report."""

    status: int
    log: str
    report: list[Line]

    def scores(self) -> list[Line]:
        """Every line, having checked that the trial succeeded and that each line is verified."""
        assert self.status == 0, f"exit status {self.status}\n{self.log}"
        assert self.report, f"nothing was reported\n{self.log}"
        for line in self.report:
            assert line["status"] == "ok" and line["verified"] and "value" in line, self.log
        return self.report

    def score(self, case: str | None = None) -> Line:
        """The verified line of one case; without a name, of the trial's main case."""
        lines = [line for line in self.scores() if line.get("case") == case]
        assert len(lines) == 1, f"{len(lines)} lines for the case {case}\n{self.log}"
        return lines[0]

    def value(self, case: str | None = None) -> float:
        return float(self.score(case)["value"])

    def no_score(self, status: str = "failed") -> str:
        """The reasons, having checked that neither the report nor the log holds a score."""
        assert (self.status == 0) == (status == "skipped"), f"exit {self.status}\n{self.log}"
        assert self.report, f"nothing was reported\n{self.log}"
        assert all(line["status"] == status and "value" not in line for line in self.report), (
            f"expected every case to be {status}\n{self.log}"
        )
        assert not any(text.startswith("Result") for text in self.log.splitlines()), self.log
        return "\n".join(line["reason"] for line in self.report)


@dataclass(frozen=True)
class Kernel:
    name: str
    folder: Path
    backend: str

    def run(
        self,
        arguments: Arguments = (),
        env: Mapping[str, str] | None = None,
        under: Sequence[str] = (),
    ) -> Trial:
        """Runs the profile's executable. A string of arguments is split as a shell would."""
        words = shlex.split(arguments) if isinstance(arguments, str) else arguments
        with tempfile.NamedTemporaryFile("r", encoding="utf-8") as report:
            done = subprocess.run(
                [*under, self.folder / self.name, *words],
                env={
                    **os.environ,
                    "RUNNER_BACKEND": self.backend,
                    "RUNNER_REPORT": report.name,
                    **(env or {}),
                },
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                encoding="utf-8",
                errors="replace",
                timeout=TIMEOUT_S,
                check=False,
            )
            return Trial(done.returncode, done.stdout, [json.loads(line) for line in report])


def kernel_names() -> list[str]:
    return sorted(path.parent.name for path in ROOT.glob("kernels/*/main.c"))


def build(
    name: str, folder: Path, backend: str = "cpu", env: Mapping[str, str] | None = None
) -> Kernel:
    """Builds for the CPU only, or for RUNNER_CUDA_ARCH (default: this machine's GPUs)."""
    architecture = {"RUNNER_CUDA_ARCH": ""} if backend == "cpu" else {}
    done = subprocess.run(
        [ROOT / "kernels/build.sh", name, folder],
        env={**os.environ, **architecture, **(env or {})},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    assert done.returncode == 0, f"{name} did not build\n{done.stdout}"
    return Kernel(name, folder, backend)
