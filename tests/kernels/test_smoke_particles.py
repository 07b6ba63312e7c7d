import pytest

from support.kernels import FAULTS
from support.mutants import build_mutant

VARIANTS = ["plain", "tuned"]
BRIEF = "--min-time 0"


@pytest.fixture
def smoke(cpu_kernel):
    return cpu_kernel("smoke-particles")


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("size", [1, 2, 63, 20011, 300007])
def test_any_size_is_verified(smoke, variant, size):
    line = smoke.run(f"{BRIEF} --variant {variant} --size {size} --seed {size}").score()
    assert line["error"] <= line["tolerance"] <= 1e-4
    assert line["bound"] == "memory"


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_run_of_many_steps_is_verified(smoke, variant):
    trial = smoke.run(f"--min-time 0.1 --variant {variant} --size 999", {"OMP_NUM_THREADS": "1"})
    assert trial.score()["verified"]


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("size", [1, 50001])
def test_a_fault_gives_no_score(smoke, fault, size):
    assert "the output is wrong" in smoke.run(f"{BRIEF} --size {size} --fault {fault}").no_score()


@pytest.mark.parametrize(
    "right, wrong, found",
    [
        ("blend(near, far, share[2])", "near", "wind error"),
        ("int shift = 0;", "int shift = DIGIT_BITS;", "particles out of order"),
        # In order, but not every particle.
        ("order[i] = cpu.pairs[i]", "order[i] = cpu.pairs[i / 2]", "particles out of order"),
        # The last step is right, but there were too few before it.
        (
            "repetition == 0 ? &smoke->first : &smoke->before",
            "&smoke->before; memcpy(smoke->before.positions, smoke->first.positions, "
            "2 * smoke->count * sizeof(Vector))",
            "particles of the wrong age",
        ),
    ],
)
def test_each_check_finds_its_bug(tmp_path, right, wrong, found):
    mutant = build_mutant(tmp_path, "smoke-particles/cpu.c", right, wrong)
    assert found in mutant.run(f"{BRIEF} --size 5000").no_score()


def test_the_score_is_steps_a_second(smoke):
    line = smoke.run(f"{BRIEF} --size 1000").score()
    assert line["value"] == pytest.approx(2 / line["host_s"], rel=1e-5)
