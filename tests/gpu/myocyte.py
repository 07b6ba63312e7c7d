from support import heart_beats
from support.kernels import ROOT, Kernel

DATA = ROOT.parent / "shared/data/myocyte"
PRECISIONS = ("--precision single", "--precision double")

VERIFIED = [
    *(f"{precision} --size {size} --duration 20" for precision in PRECISIONS for size in (1, 1001)),
    *(f"{precision} --variant host-stepped" for precision in PRECISIONS),
    # Large enough to be cut into several launches.
    "--size 400003 --duration 250 --seed 2",
    "--precision double --size 50001 --duration 250 --seed 3",
]
FAULTED = ["--size 100 --duration 10", "--variant host-stepped"]
SANITIZED = [
    *(f"{precision} --size 70 --duration 10" for precision in PRECISIONS),
    "--variant host-stepped",
]


def check_reference_data(kernel: Kernel) -> None:
    if not DATA.is_dir():
        print(f"SKIPPED myocyte's reference data: {DATA} is absent")
        return
    for precision in PRECISIONS:
        heart_beats.check_beat(heart_beats.trace(kernel, f"{precision} --size 100"), DATA)
