from support import point_clouds
from support.kernels import ROOT, Kernel

DATA = ROOT.parent / "shared/data/daphne"

VERIFIED = [f"--size {size} --seed {size}" for size in (1001, 10000, 120000, 1000003)]
FAULTED = ["--size 2000"]
SANITIZED = ["--size 1501"]

check_the_definition = point_clouds.check_the_definition
check_yaws = point_clouds.check_yaws
check_random_clouds = point_clouds.check_random_clouds


def check_daphne_frames(kernel: Kernel) -> None:
    if not DATA.is_dir():
        print(f"SKIPPED DAPHNE's frames: {DATA} is absent")
        return
    point_clouds.check_daphne_frames(kernel, DATA)
