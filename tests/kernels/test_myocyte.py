import pytest

from support.heart_beats import POTENTIAL, check_beat, read_table, trace, worst_error
from support.kernels import FAULTS

BRIEF = "--min-time 0 --duration 10"


@pytest.fixture
def myocyte(cpu_kernel):
    return cpu_kernel("myocyte")


@pytest.mark.parametrize("precision", ["single", "double"])
def test_the_beat_is_the_reference_and_not_rodinias_variant(myocyte, shared_data, precision):
    ours = trace(myocyte, f"--size 2 --precision {precision}")
    check_beat(ours, shared_data / "myocyte")
    uncorrected = read_table(shared_data / "myocyte/trajectory-reference.csv")
    assert worst_error(ours, uncorrected, POTENTIAL) > 10


@pytest.mark.parametrize("precision", ["single", "double"])
def test_the_host_stepped_cell_follows_the_reference(myocyte, shared_data, precision):
    ours = trace(myocyte, f"--variant host-stepped --precision {precision}")
    reference = read_table(shared_data / "myocyte/trajectory-reference-corrected.csv")
    assert len(ours) == 10
    assert worst_error(ours, reference, POTENTIAL) <= 0.25


@pytest.mark.parametrize("precision", ["single", "double"])
@pytest.mark.parametrize("size", [1, 17, 63])
def test_any_size_and_seed_is_verified(myocyte, precision, size):
    line = myocyte.run(f"{BRIEF} --precision {precision} --size {size} --seed {size}").score()
    assert 0 < line["error"] <= line["tolerance"] == 0.25


@pytest.mark.parametrize("variant", ["batch", "host-stepped"])
@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_gives_no_score(myocyte, variant, fault):
    trial = myocyte.run(f"{BRIEF} --size 20 --variant {variant} --fault {fault}")
    assert "the output is wrong" in trial.no_score()


def test_the_scores_count_beats_and_evaluations(myocyte):
    trial = myocyte.run("--min-time 0 --duration 50 --size 20")
    beats, evaluations = trial.score(), trial.score("Evaluations")
    assert beats["value"] == pytest.approx(1 / beats["host_s"], rel=1e-5)
    assert evaluations["value"] == pytest.approx(beats["value"] * 96000 / 1e6, rel=1e-4)
    assert evaluations["secondary"] and "secondary" not in beats


def test_the_host_stepped_score_counts_evaluations(myocyte):
    line = myocyte.run("--min-time 0 --variant host-stepped").score("Round Trips")
    assert line["value"] == pytest.approx(960 / line["host_s"], rel=1e-5)


def test_a_trace_that_cannot_be_written_fails(myocyte):
    trial = myocyte.run(f"{BRIEF} --size 1 --trace /dev/full")
    assert trial.status == 1
    assert "cannot write /dev/full: No space left" in trial.log
