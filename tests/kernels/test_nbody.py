import pytest

from support.kernels import FAULTS

VARIANTS = ["aos", "soa", "ftz", "tiled", "unrolled", "tuned"]
BRIEF = "--min-time 0 --steps 1"


@pytest.fixture
def nbody(cpu_kernel):
    return cpu_kernel("nbody")


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("size", [1, 2, 65, 1024, 2051])
def test_any_size_is_verified(nbody, variant, size):
    line = nbody.run(f"{BRIEF} --variant {variant} --size {size}").score()
    assert line["error"] <= line["tolerance"] < 1e-5


@pytest.mark.parametrize("variant", ["aos", "tuned"])
@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("size", [2, 3000])
def test_a_fault_gives_no_score(nbody, variant, fault, size):
    trial = nbody.run(f"{BRIEF} --variant {variant} --size {size} --fault {fault}")
    assert "the output is wrong" in trial.no_score()


def test_the_score_is_bodies_squared_per_step_time(nbody):
    line = nbody.run("--min-time 0 --steps 3 --variant soa --size 1000").score()
    assert line["value"] == pytest.approx(3 * 1000**2 / line["host_s"] / 1e9, rel=1e-5)
    assert line["operations"] == 3 * 18 * 1000**2


def test_tuned_counts_each_pair_once_in_its_operations(nbody):
    line = nbody.run(f"{BRIEF} --variant tuned --size 1000").score()
    assert line["operations"] == 24 * 1000 * 999 / 2


def test_the_seed_chooses_the_input(nbody):
    def error(seed):
        return nbody.run(f"{BRIEF} --variant soa --size 500 --seed {seed}").score()["error"]

    assert error(1) == error(1) != error(2)
