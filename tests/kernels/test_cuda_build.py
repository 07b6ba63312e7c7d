"""The CUDA build of a kernel, run against a fake runtime. It needs nvcc, but no GPU."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from support.kernels import ROOT, build

NVCC = shutil.which("nvcc") or shutil.which("/usr/local/cuda/bin/nvcc")
FAKE_RUNTIME = Path(__file__).with_name("fake_cudart.cu")
BRIEF = "--min-time 0 --size 1MB"

pytestmark = pytest.mark.skipif(not NVCC, reason="nvcc is not installed")


@pytest.fixture(scope="module")
def settings(tmp_path_factory):
    fake = tmp_path_factory.mktemp("fake") / "fake.o"
    subprocess.run([NVCC, "-x", "c++", "-c", FAKE_RUNTIME, "-o", fake], check=True)
    faked = re.findall(r"(?:^FAKE\(|^SUCCEED\(| __wrap_(?=host))(\w+)",
                       FAKE_RUNTIME.read_text(), re.MULTILINE)
    wraps = " ".join(f"-Wl,--wrap={name}" for name in faked)
    return {"RUNNER_CUDA_ARCH": "80,990", "LDFLAGS": f"{fake} {wraps}", "CFLAGS": ""}


@pytest.fixture(scope="module")
def bandwidth(tmp_path_factory, settings):
    return build("bandwidth", tmp_path_factory.mktemp("bandwidth"), "cuda", settings)


def test_the_same_sources_elsewhere_give_the_same_binary(bandwidth, settings, tmp_path):
    copy = shutil.copytree(ROOT / "kernels", tmp_path / "other place")
    command = [copy / "build.sh", "bandwidth", tmp_path]
    subprocess.run(command, env={**os.environ, **settings}, check=True)
    ours, theirs = (folder / "bandwidth.bin" for folder in (bandwidth.folder, tmp_path))
    assert ours.read_bytes() == theirs.read_bytes()


def test_a_gpu_newer_than_the_toolkit_gets_ptx(bandwidth):
    record = (bandwidth.folder / "runner-build.ini").read_text()
    assert "arch=compute_80,code=sm_80" in record
    assert re.search(r"arch=(compute_\d+),code=\1", record)
    assert re.search(r"^toolkit=1[23]\.", record, re.MULTILINE)


@pytest.mark.parametrize("wanted, advice", [("35", "an older toolkit"), ("hopper", "such as 90")])
def test_an_architecture_that_cannot_be_built_is_explained(tmp_path, wanted, advice):
    with pytest.raises(AssertionError, match=advice):
        build("bandwidth", tmp_path, "cuda", {"RUNNER_CUDA_ARCH": wanted})


@pytest.mark.parametrize(
    "when, code, advice",
    [
        ("START", 34, "stubs folder"),
        ("START", 35, "update the driver"),
        ("START", 100, "No GPU is visible"),
        ("START", 802, "nvidia-fabricmanager"),
        ("START", 803, "reboot"),
        ("LAUNCH", 209, "another GPU architecture"),
        ("LAUNCH", 222, "driver is too old"),
        ("LAUNCH", 702, "watchdog"),
    ],
)
def test_a_cuda_error_is_explained_and_gives_no_score(bandwidth, when, code, advice):
    reason = bandwidth.run(BRIEF, env={f"FAKE_{when}_ERROR": str(code)}).no_score()
    assert f"CUDA error {code} " in reason and advice in reason


@pytest.mark.parametrize(
    "variant, rate, ceiling",
    [("host-to-device", 1, "link"), ("device-to-device", 2, "memory")],
)
def test_a_megabyte_in_a_millisecond(bandwidth, variant, rate, ceiling):
    line = bandwidth.run(f"{BRIEF} --variant {variant}").score()
    assert (line["value"], line["ceiling"]) == (rate, ceiling)
    assert line["device_uuid"] == "GPU-00112233-4455-6677-8899-aabbccddeeff"


@pytest.mark.parametrize("size, labelled", [(2**21 - 1, True), (2**21, False)])
def test_under_four_times_l2_is_cache_resident(bandwidth, size, labelled):
    trial = bandwidth.run(f"--min-time 0 --variant device-to-device --size {size}")
    assert (trial.score().get("warnings") == ["cache-resident"]) == labelled
    assert ("data sheet" in trial.log) == labelled


@pytest.mark.parametrize("flag, node", [("", "3"), ("--numa-node 1", "1")])
def test_buffers_go_to_the_gpus_own_numa_node_by_default(bandwidth, flag, node):
    trial = bandwidth.run(f"{BRIEF} {flag}", env={"FAKE_GPU_NODE": "3"})
    assert re.findall(r"moved to node (\d+)", trial.log) == [node]
    assert "numa_node" in trial.score()


def test_capped_pinned_memory_is_skipped_with_the_reason(bandwidth):
    trial = bandwidth.run("--size 512MiB", env={"FAKE_PINNED_LIMIT": "500000000"})
    assert "cannot pin 537 MB" in trial.no_score("skipped")


def test_a_sweep_skips_only_the_points_above_the_cap(bandwidth):
    trial = bandwidth.run(
        "--min-time 0 --size sweep --sweep-end 8KiB", env={"FAKE_PINNED_LIMIT": "5000"}
    )
    reused = [line["status"] for line in trial.report if line["case"].startswith("Reused")]
    assert (trial.status, reused) == (0, ["ok", "ok", "ok", "skipped"])


def test_peer_to_peer_uses_the_second_gpu_that_the_runner_names(bandwidth):
    arguments = f"{BRIEF} --variant peer-to-peer"
    one = {"CUDA_VISIBLE_DEVICES": "GPU-1"}
    two = {**one, "RUNNER_PEER_DEVICE": "GPU-2"}
    apart = {**two, "FAKE_PEER_ACCESS": "0"}
    assert "only one" in bandwidth.run(arguments, env=one).no_score("skipped")
    assert "cannot reach" in bandwidth.run(arguments, env=apart).no_score("skipped")
    assert "ceiling" not in bandwidth.run(arguments, env=two).score()
