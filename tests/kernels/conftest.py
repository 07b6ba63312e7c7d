import functools
import os

import pytest

from support.kernels import build

WARNINGS = "-Wall -Wextra -Werror"
SANITIZERS = "-O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all"


@pytest.fixture(scope="session")
def cpu_kernel(tmp_path_factory):
    """cpu_kernel("nbody") builds that kernel for the CPU, once, and gives a Kernel."""
    flags = f"{WARNINGS} {SANITIZERS}" if os.environ.get("SANITIZE") == "1" else WARNINGS

    @functools.cache
    def built(name):
        return build(name, tmp_path_factory.mktemp(name), env={"CFLAGS": flags})

    return built


@pytest.fixture(autouse=True)
def idle_threads_sleep(monkeypatch):
    """Spinning OpenMP threads make tests crawl on a busy machine."""
    monkeypatch.setenv("OMP_WAIT_POLICY", "passive")
