from collections.abc import Iterator

from support.ceilings import percent_of_ceiling
from support.kernels import Kernel
from support.targets import Peers, Target


def targets(kernel: Kernel, peers: Peers) -> Iterator[Target]:
    for size in ("1080p", "4k"):
        plain = kernel.run(f"--variant plain --size {size}").score()
        tuned = kernel.run(f"--variant tuned --size {size}").score()
        name = f"denoise {size}"
        yield Target(f"{name} plain", plain["value"], "frames/s")
        yield Target(f"{name} plain / the FP32 ceiling", percent_of_ceiling(kernel, plain), "%")
        yield Target(f"{name} tuned", tuned["value"], "frames/s")
        share = percent_of_ceiling(kernel, tuned)
        yield Target(f"{name} tuned / the FP32 ceiling", share, "%", goal=50)
        yield Target(f"{name} tuned / plain", tuned["value"] / plain["value"], at_least=7)
