"""Checks of euclidean-cluster that hold on either back end. Standard library only."""

import gzip
import itertools
import math
import random
import struct
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from support.kernels import Kernel

Point = tuple[float, ...]
TOLERANCE = 0.001


@dataclass(frozen=True)
class Detection:
    cloud: list[Point]
    clusters: list[list[Point]]  # told apart by colour
    boxes: list[Point]  # centre x, y; quaternion x, y, z, w; extent x, y
    centroids: list[Point]


def input_file(frames: Sequence[Sequence[Point]]) -> bytes:
    return struct.pack("<i", len(frames)) + b"".join(
        struct.pack(f"<i{3 * len(frame)}f", len(frame), *itertools.chain(*frame))
        for frame in frames
    )


def read_output(data: bytes) -> list[Detection]:
    offset = 0

    def array(layout: str) -> list[Point]:
        nonlocal offset
        start = offset + 4
        offset = start + struct.unpack_from("<i", data, offset)[0] * struct.calcsize(layout)
        return list(struct.iter_unpack(layout, data[start:offset]))

    detections = []
    while offset < len(data):
        coloured = array("<3f3B")
        runs = itertools.groupby(coloured, key=lambda point: point[3:])
        clusters = [[point[:3] for point in run] for _, run in runs]
        cloud = [point[:3] for point in coloured]
        detections.append(Detection(cloud, clusters, array("<8d"), array("<3d")))
    return detections


def detect(kernel: Kernel, data: bytes) -> list[Detection]:
    """What the kernel finds in an input file, having verified it itself."""
    with tempfile.TemporaryDirectory() as folder:
        source, output = Path(folder, "nuage de points é.dat"), Path(folder, "found.dat")
        source.write_bytes(data)
        kernel.run(["--min-time=0", "--input", source, "--output", output]).score()
        return read_output(output.read_bytes())


def assert_same_set(found: Sequence[Point], expected: Sequence[Point]) -> None:
    left = list(found)
    for wanted in expected:
        nearest = min(left, key=lambda other: math.dist(other, wanted))
        assert math.dist(nearest, wanted) <= TOLERANCE, f"{wanted} is missing"
        left.remove(nearest)
    assert not left, f"{left} should not be there"


def yaw_of(box: Point) -> float:
    return 2 * math.atan2(box[4], box[5])


def area_at(points: Sequence[Point], yaw: float) -> float:
    cos, sin = math.cos(yaw), math.sin(yaw)
    along = [x * cos + y * sin for x, y, _ in points]
    across = [y * cos - x * sin for x, y, _ in points]
    return (max(along) - min(along)) * (max(across) - min(across))


def check_daphne_frames(kernel: Kernel, folder: Path) -> None:
    """DAPHNE's own yaws are left out: it computes them from memory past its hull's end."""
    found = detect(kernel, gzip.decompress((folder / "ec_input.dat.gz").read_bytes()))
    expected = read_output(gzip.decompress((folder / "ec_output.dat.gz").read_bytes()))
    assert len(found) == len(expected) == 5
    for ours, theirs in zip(found, expected):
        assert sorted(ours.cloud) == sorted(theirs.cloud)
        assert_same_set(*([box[:2] + box[6:] for box in d.boxes] for d in (ours, theirs)))
        assert_same_set(ours.centroids, theirs.centroids)


def pillar(x: float, y: float, z: float = -1, points: int = 20) -> list[Point]:
    """A small obstacle whose lowest corner is the given place."""
    return [(x + i % 2 / 16, y + i // 2 % 2 / 16, z + i / points / 4) for i in range(points)]


def diagonal(length: float) -> list[Point]:
    return [(length * (i / 128 - 0.5), i / 128, i / 128) for i in range(129)]


def check_the_definition(kernel: Kernel) -> None:
    """Frames at the edge of each rule, with their clusters' sizes and their number of boxes."""
    cases: list[tuple[list[Point], list[int], int]] = [
        ([], [], 0),
        (pillar(1, 1, points=19), [], 0),
        (pillar(1, 1), [20], 1),
        (pillar(1, 1, points=100000) + pillar(5, 5, points=100001), [100000], 1),
        ([(0, 0, 0)] * 5000, [5000], 0),
        ([(i / 8, i / 16, 0) for i in range(30)], [30], 0),
        (pillar(1, 1, z=-1.5) + pillar(3, 3, z=1), [20, 20], 0),
        (pillar(1, 1, z=-1.49) + pillar(3, 3, z=0.99), [20, 20], 2),
        (diagonal(14.99), [129], 1),
        (diagonal(15), [129], 0),
        ([(14.99, 0, 0)] * 20 + [(15, 0, 0)] * 21, [20, 21], 0),
        ([(0, 0, 0)] * 20 + [(0, 0, 0.5)] * 20, [40], 0),
        (pillar(9999, -10000) + pillar(0, 0, z=9999), [20, 20], 1),
    ]
    for band, reach in enumerate((0.5, 1.1, 1.6, 2.3, 2.6)):
        for share, sizes, boxes in ((0.999, [140], 1), (1.001, [70, 70], 0)):
            x, step = 15 * band + 2, reach * share / math.sqrt(3)
            cases.append(([(x, 0, 0)] * 70 + [(x + step, -step, step)] * 70, sizes, boxes))

    found = detect(kernel, input_file([frame for frame, _, _ in cases]))
    assert len(found) == len(cases)
    for index, (detection, (_, sizes, boxes)) in enumerate(zip(found, cases)):
        assert sorted(map(len, detection.clusters)) == sizes, f"case {index}"
        assert len(detection.boxes) == len(detection.centroids) == boxes, f"case {index}"


def turned(outline: Sequence[tuple[float, float]], yaw: float) -> list[Point]:
    cos, sin = math.cos(yaw), math.sin(yaw)
    return [
        (3 + x * cos - y * sin, x * sin + y * cos - 2, i % 2 / 16)
        for i, (x, y) in enumerate(outline)
    ]


def check_yaws(kernel: Kernel) -> None:
    """Shapes whose yaw is known, then random ones against the line through every pair of points."""
    lattice = [(i / 4, j / 4) for i in range(17) for j in range(7)]
    line = [(i / 8, 0.0) for i in range(40)]
    ellipse = [(4 * math.cos(i * math.tau / 2000), math.sin(i * math.tau / 2000))
               for i in range(2000)]
    known = [(lattice, math.radians(degrees)) for degrees in range(0, 180, 9)]
    known += [(shape, yaw) for shape in (line, ellipse) for yaw in (0.3, math.pi / 4, 2.0)]
    found = detect(kernel, input_file([turned(shape, yaw) for shape, yaw in known]))
    for detection, (_, yaw) in zip(found, known, strict=True):
        error = math.remainder(yaw_of(detection.boxes[0]) - yaw, math.pi / 2)
        assert abs(error) < 0.005, f"the yaw {yaw} is off by {error}"

    draw = random.Random(1).uniform
    blobs = [[(draw(0, 0.5), draw(0, 0.25)) for _ in range(24)] for _ in range(40)]
    frames = [turned(blob, draw(0, math.tau)) for blob in blobs]
    for detection in detect(kernel, input_file(frames)):
        points = detection.cloud
        least = min(area_at(points, math.atan2(b[1] - a[1], b[0] - a[0]))
                    for a, b in itertools.combinations(points, 2))
        assert area_at(points, yaw_of(detection.boxes[0])) <= least + 1e-5


def check_random_clouds(kernel: Kernel) -> None:
    """The kernel's own verifier judges clouds near the density at which everything joins up."""
    rng = random.Random(2)
    frames: list[list[Point]] = []
    for half_width, points in ((3, 900), (10, 5000), (25, 6000), (80, 9000)):
        spots = [(rng.uniform(-half_width, half_width), rng.uniform(-half_width, half_width),
                  rng.uniform(-1.4, 2)) for _ in range(points)]
        frames.append(list(spots))
        # Crowded cells, whose one pair in reach is seldom the first.
        frames.append([tuple(v * 0.3 + rng.gauss(0, 0.04) for v in spot)
                       for spot in spots[:150] for _ in range(70)])
    assert all(detection.clusters for detection in detect(kernel, input_file(frames)))
