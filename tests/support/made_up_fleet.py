"""A made-up fleet in our JSON. No figure here was measured."""
import random

from support import made_up

CASES = {  # description: mean, scale, proportion, bound
    "Variant: tuned": (2400, "G interactions/s", "HIB", "arithmetic"),
    "Variant: host-to-device": (55, "GB/s", "HIB", "transfer"),
    "Variant: device-to-device": (4200, "GB/s", "HIB", "memory"),
    "Operation: empty launch": (4, "us", "LIB", "launch"),
}
ARITHMETIC, TRANSFER, MEMORY, LAUNCH = CASES


class MadeUpFleet:
    """A GPU is as fast in every fleet of one size, within `run_noise`; `seed` draws that noise."""

    def __init__(self, nodes=4, gpus=4, name="fleet", driver="580.65.06", seed=1, silicon=0.004,
                 run_noise=0.002):
        self.name, self.runs, self.entries = name, {}, {description: {} for description in CASES}
        chips, noise = random.Random(0), random.Random(seed)
        for node, gpu in ((f"node{n + 1:03}", g) for n in range(nodes) for g in range(gpus)):
            label = f"{node} gpu{gpu}"
            self.runs[label] = made_up.run(label, {
                "slurm.node": node, "gpu.name": "Example GPU", "gpu.uuid": f"GPU-{node}-{gpu}",
                "gpu.driver": driver, "gpu.link_width": "16", "gpu.link_generation": "5",
                "gpu.power_limit_w": "700"}, uuid=f"{name}-{seed}-{node}-{gpu}")
            for description, (mean, *_) in CASES.items():
                mean *= chips.gauss(1, silicon) * noise.gauss(1, run_noise)
                self.entries[description][label] = {
                    "samples": made_up.around(mean, 0.0005), "details": {"sm_clock_mhz": "1980"}}

    def scale(self, description, factor, *labels, **fields):
        """Multiplies those runs' scores, or everyone's."""
        for label in labels or self.runs:
            entry = self.entries[description][label]
            entry |= {"samples": [sample * factor for sample in entry["samples"]]} | fields

    def fail(self, description, label):
        self.entries[description][label] = {"status": "failed", "error": "verification failed"}

    def set(self, label, facts):
        self.runs[label]["system"] |= facts

    def write(self, machine):
        cases = [made_up.case(description, self.entries[description], scale=scale,
                              proportion=proportion, traits={"bound": bound})
                 for description, (_, scale, proportion, bound) in CASES.items()]
        return made_up.write(machine, made_up.result(list(self.runs.values()), cases, self.name),
                             f"{self.name}.json")


def with_faults(**options):
    fleet = MadeUpFleet(**options)
    fleet.set("node001 gpu1", {"gpu.link_width": "8"})
    fleet.scale(TRANSFER, 0.5, "node001 gpu1")
    fleet.set("node002 gpu0", {"gpu.power_limit_w": "350", "gpu.link_width": "8"})
    fleet.scale(ARITHMETIC, 0.7, "node002 gpu0")
    fleet.scale(ARITHMETIC, 0.8, "node002 gpu2", warnings=["throttled"],
                details={"throttle_reasons": "too hot", "sm_clock_mhz": "1590"})
    fleet.set("node003 gpu0", {"gpu.driver": "535.54.03"})
    fleet.scale(LAUNCH, 1.15, "node003 gpu0")
    fleet.scale(MEMORY, 0.9, "node003 gpu3")
    fleet.fail(MEMORY, "node004 gpu0")
    return fleet
