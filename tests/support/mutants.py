"""Kernels with a planted bug, which their verifiers must find."""

import os
import shutil
import subprocess
from pathlib import Path

from support.kernels import ROOT, Kernel


def build_mutant(folder: Path, source: str, right: str, wrong: str) -> Kernel:
    """Builds for the CPU, with one piece of `source`, such as "denoise/cpu.c", replaced."""
    kernels = shutil.copytree(ROOT / "kernels", folder / "kernels")
    text = (kernels / source).read_text()
    assert text.count(right) == 1, f"{source} should hold {right!r} once"
    (kernels / source).write_text(text.replace(right, wrong))
    name = Path(source).parent.name
    settings = {"RUNNER_CUDA_ARCH": "", "CFLAGS": "-O0"}
    subprocess.run([kernels / "build.sh", name, folder], env={**os.environ, **settings}, check=True)
    return Kernel(name, folder, "cpu")
