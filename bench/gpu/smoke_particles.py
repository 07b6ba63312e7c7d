from collections.abc import Iterator

from support.ceilings import percent_of_ceiling
from support.kernels import Kernel
from support.targets import Peers, Target

# One sort of the larger size fills the GPU, so overlapping them gains less.
LEAST_GAIN = {1048576: 2.0, 8388608: 1.2}


def targets(kernel: Kernel, peers: Peers) -> Iterator[Target]:
    for size, least_gain in LEAST_GAIN.items():
        plain = kernel.run(f"--variant plain --size {size}").score()
        tuned = kernel.run(f"--variant tuned --size {size}").score()
        name = f"smoke-particles {size}"
        yield Target(f"{name} plain", plain["value"], "steps/s")
        yield Target(f"{name} plain / the memory ceiling", percent_of_ceiling(kernel, plain), "%")
        yield Target(f"{name} tuned", tuned["value"], "steps/s")
        share = percent_of_ceiling(kernel, tuned)
        yield Target(f"{name} tuned / the memory ceiling", share, "%", at_least=50)
        yield Target(f"{name} tuned / plain", tuned["value"] / plain["value"], at_least=least_gain)
