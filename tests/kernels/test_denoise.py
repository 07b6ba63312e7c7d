import pytest

from support.kernels import FAULTS
from support.mutants import build_mutant

BRIEF = "--min-time 0"
CLIP_FRAMES = 8


@pytest.fixture
def denoise(cpu_kernel):
    return cpu_kernel("denoise")


@pytest.mark.parametrize("variant", ["plain", "tuned"])
@pytest.mark.parametrize("size, seed", [("32x32", 1), ("65X33", 2), ("33x49", 3)])
def test_any_size_is_verified(denoise, variant, size, seed):
    line = denoise.run(f"{BRIEF} --variant {variant} --size {size} --seed {seed}").score()
    assert 0.4 < line["error"] <= line["tolerance"] == 0.51
    assert line["bound"] == "arithmetic"


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_gives_no_score(denoise, fault):
    assert "the output is wrong" in denoise.run(f"{BRIEF} --size 71x40 --fault {fault}").no_score()


@pytest.mark.parametrize(
    "source, right, wrong, found",
    [
        ("cpu.c", "window.planes[t]", "window.planes[1]", "levels from the reference"),
        # One pixel, in a tile that is not sampled.
        (
            "cpu.c",
            "level_of(sums.weighted",
            "frame == 3 && left + x == 30 && top + y == 2 ? 255 : level_of(sums.weighted",
            "pixels outside the video range",
        ),
        # The reference agrees, but the filter is useless.
        ("denoise.h", "STRENGTH 14.0", "STRENGTH 4.0", "share of the noise left"),
    ],
)
def test_each_check_finds_its_bug(tmp_path, source, right, wrong, found):
    mutant = build_mutant(tmp_path, f"denoise/{source}", right, wrong)
    assert found in mutant.run(f"{BRIEF} --size 64x48").no_score()


def test_the_score_is_frames_a_second(denoise):
    line = denoise.run(f"{BRIEF} --variant plain --size 64x32").score()
    assert line["value"] == pytest.approx(CLIP_FRAMES / line["host_s"], rel=1e-5)
    assert line["operations"] == CLIP_FRAMES * 64 * 32 * 147 * (3 * 25 + 4)


@pytest.mark.parametrize("size", ["", "8k", "640", "640x", "31x32", "32x8193", "64x64x3", "-64x64"])
def test_a_bad_size_is_explained(denoise, size):
    trial = denoise.run([f"--size={size}"])
    assert trial.status == 2 and "WIDTHxHEIGHT with each from 32 to 8192" in trial.no_score()
