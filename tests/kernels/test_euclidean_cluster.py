import gzip
import math
import struct

import pytest

from support import point_clouds
from support.kernels import FAULTS
from support.point_clouds import input_file, pillar

GOOD = input_file([pillar(1, 1), pillar(2, 2)])
NOT_DAPHNE = "not a point cloud in DAPHNE's format"
BAD_FILES = {
    "empty": (b"", "the file is empty"),
    "cut in the header": (GOOD[:3], "cut off in its count of frames"),
    "cut between frames": (GOOD[:248], "cut off before frame 2 of 2"),
    "cut in a point": (GOOD[:-1], "cut off in frame 2 of 2, after 19 of its 20 points"),
    "two files joined": (GOOD + GOOD, "492 bytes follow the last frame"),
    "compressed": (gzip.compress(GOOD), "unpack it with gunzip"),
    "PCD": (b"# .PCD v0.7 - Point Cloud Data file format\n", NOT_DAPHNE),
    "CSV": (b"1.0,2.0,3.0\r\n", NOT_DAPHNE),
    "bare floats": (struct.pack("<4f", 1.5, 2, 3, 0) * 30, NOT_DAPHNE),
    "big-endian": (struct.pack(">2i3f", 1, 1, 1, 2, 3), NOT_DAPHNE),
    "no frames": (input_file([]), "claims 0 frames"),
    "no points": (input_file([[], []]), "the frames hold no points"),
    "negative count": (struct.pack("<2i", 1, -5), "frame 1 claims -5 points"),
    "huge count": (struct.pack("<2i", 1, 2**31 - 1), "frame 1 claims 2147483647 points"),
    "NaN": (input_file([[], [(0, 0, 0), (1, math.nan, 2)]]), "frame 2, point 2 is not finite"),
    "infinity": (input_file([[(0, 0, -math.inf)]]), "frame 1, point 1 is not finite"),
    "map coordinates": (input_file([[(477000, 5524000, 140)]]), "in metres from the sensor"),
}


@pytest.fixture
def cluster(cpu_kernel):
    return cpu_kernel("euclidean-cluster")


def test_it_reproduces_daphnes_five_frames(cluster, shared_data):
    point_clouds.check_daphne_frames(cluster, shared_data / "daphne")


def test_each_rule_of_the_definition_holds_at_its_edge(cluster):
    point_clouds.check_the_definition(cluster)


def test_yaws_give_the_least_rectangle(cluster):
    point_clouds.check_yaws(cluster)


def test_random_clouds_are_verified(cluster):
    point_clouds.check_random_clouds(cluster)


def test_the_street_scene_keeps_its_density_as_it_grows(cluster, tmp_path):
    def density(size):
        output = tmp_path / "found.dat"
        cluster.run(["--min-time=0", f"--size={size}", "--output", output]).score()
        first = point_clouds.read_output(output.read_bytes())[0]
        assert 0.9 * size < len(first.cloud) < size
        assert size / 1000 < len(first.boxes) < len(first.clusters)
        return size / point_clouds.area_at(first.cloud, 0)

    assert density(100000) == pytest.approx(density(10000), rel=0.3)


def test_memory_grows_with_the_points(cluster):
    small, large = (cluster.run(f"--min-time 0 --size {n}").score() for n in (1100, 11000))
    assert large["working_set_bytes"] / small["working_set_bytes"] == pytest.approx(10, rel=0.01)


def test_the_score_is_frames_per_minute(cluster):
    line = cluster.run("--min-time 0 --size 1000").score()
    assert line["value"] == pytest.approx(2 * 8 * 60 / line["host_s"], rel=1e-5)


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_gives_no_score(cluster, fault):
    trial = cluster.run(f"--min-time 0 --size 2000 --fault {fault}")
    assert "the output is wrong" in trial.no_score()


@pytest.mark.parametrize("name", BAD_FILES)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(cluster, tmp_path, name):
    content, cause = BAD_FILES[name]
    path, output = tmp_path / "cloud.dat", tmp_path / "found.dat"
    path.write_bytes(content)
    trial = cluster.run(["--input", path, "--output", output])
    assert trial.status == 2 and not output.exists()
    assert trial.no_score().startswith(f"{path}: ") and cause in trial.no_score()


def test_what_cannot_be_read_is_refused(cluster, tmp_path):
    with open(tmp_path / "huge.dat", "wb") as huge:
        huge.truncate(2**30 + 1)
    for name, cause in (("absent", "No such file"), (".", "Is a directory"), ("huge.dat", "1 GiB")):
        trial = cluster.run(["--input", tmp_path / name])
        assert trial.status == 2 and cause in trial.no_score()


def test_frames_may_come_through_a_pipe(cluster, tmp_path):
    (tmp_path / "cloud.gz").write_bytes(gzip.compress(GOOD))
    pipe = ["sh", "-c", 'gunzip <"$0" | "$@"', str(tmp_path / "cloud.gz")]
    cluster.run("--min-time 0 --input /dev/stdin", under=pipe).score()


def test_an_output_that_cannot_be_written_fails(cluster):
    trial = cluster.run("--min-time 0 --size 1000 --output /dev/full")
    assert trial.status == 1 and "cannot write /dev/full: No space left" in trial.log
