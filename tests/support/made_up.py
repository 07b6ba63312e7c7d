"""Made-up results in our JSON, for tests of what is shown. No figure here was measured."""
import hashlib
import json
import random

MIB = 1 << 20


def run(label, system=None, **fields):
    return {"label": label, "time": "2026-03-01T12:00:00Z", "system": system or {}} | fields


def around(mean, spread=0.001, n=5):
    """Evenly spaced samples with exactly this mean; `spread` is their step, as a share of it."""
    return [mean * (1 + spread * (i - (n - 1) / 2)) for i in range(n)]


def case(description, entries, title="Demo", scale="GB/s", proportion="HIB", **fields):
    """`entries` maps a label to its samples, or to the entry's fields."""
    return {
        "profile": f"local/{title.lower().replace(' ', '-')}-1.0.0", "title": title,
        "description": description, "scale": scale, "proportion": proportion,
        "entries": [{"run": label} | (given if isinstance(given, dict) else {"samples": given})
                    for label, given in entries.items()],
    } | fields


def key_of(made):
    parts = [made["profile"].rsplit(".", 1)[0], made.get("arguments", ""), made["description"],
             made.get("app_version", ""), made["scale"]]
    return hashlib.sha1(",".join(parts).encode()).hexdigest()


def result(runs, cases, name="made-up", **fields):
    """A run may be just its label."""
    return {"format": 1, "name": name, "cases": cases,
            "runs": [run(each) if isinstance(each, str) else each for each in runs]} | fields


def write(machine, document, name="result.json"):
    path = machine.folder / name
    path.write_text(json.dumps(document), encoding="utf-8")
    return path


def gpu_system(host, driver):
    return {
        "host.kind": host, "gpu.name": "Example GPU 80GB", "gpu.driver": driver,
        "cuda.toolkit": "13.0.88", "gpu.l2_bytes": str(50 * MIB), "gpu.power_limit_w": "700",
        "gpu.peak_memory_bytes_per_s": "3.35e12", "cpu.model": "Example CPU 16-Core",
        "memory.bytes": str(128 << 30), "os.name": "Ubuntu 24.04", "os.kernel": f"6.8.0-{host}",
        "compiler.c": "GCC 13.2.0", "cpu.security": "spectre_v2: Mitigation",
        "compiler.configuration": "--enable-checking=release --with-tune=generic",
    }


def trials(power_w):
    steps = range(10)
    return [{"profile": "local/n-body-1.0.0", "start_s": 2.0 * i, "wall_s": 1.0, "readings": {
        "time_s": [0.1 * step for step in steps],
        "sm_clock_mhz": [1980 - 15 * (i > 6) for _ in steps],
        "power_w": [power_w * min(1, 0.2 + 0.3 * step) for step in steps],
        "temperature_c": [40 + 2 * i + 0.3 * step for step in steps]}} for i in range(10)]


def two_hosts():
    """`wsl2` has launches 3.1x slower, transfers 8% slower and the same kernels."""
    noise = random.Random(1)

    def both(bare, wsl, power_w=300, **fields):
        details = {"power_w": str(power_w), "build_flags": "-O3 -arch=sm_90",
                   "compiler": "nvcc 13.0.88"} | fields.pop("details", {})
        return {label: {"samples": around(mean, noise.uniform(0.0005, 0.002)), "verified": True,
                        "details": details} | fields
                for label, mean in [("bare-metal", bare), ("wsl2", wsl)]}

    cases = [
        case("Operation: empty launch", both(4, 12.4, 80), "Launch Latency", "us", "LIB",
             traits={"bound": "launch"}),
        case("Variant: host-to-device", both(54, 50, 100, ceiling=63), "Bandwidth",
             traits={"bound": "transfer", "counts": "bytes copied"}),
        case("Variant: device-to-device", both(3000, 3000, ceiling=3350), "Bandwidth",
             traits={"bound": "memory", "counts": "bytes read plus written"}),
    ] + [case(f"Variant: {name} - Bodies: 524288", both(score, score, 600, ceiling=2790), "N-Body",
              "G interactions/s", traits={"bound": "arithmetic"})
         for name, score in [("aos", 1200), ("tiled", 1900), ("tuned", 2400)]]
    for curve, gain in [("Rotating buffers", 1), ("Reused buffer", 1.6)]:
        for size in (1024 << 2 * step for step in range(11)):
            cached = gain > 1 and size < 50 * MIB
            rates = [size / (latency + size / (3000 * (gain if cached else 1)))
                     for latency in (1500, 4600)]
            cases.append(case(
                f"Size: sweep - {curve} {size}",
                both(*rates, ceiling=3350, warnings=["cache-resident"] * cached,
                     details={"limited_by": "latency" if size < 4 * MIB else
                              "cache" if cached else "memory"}),
                "Bandwidth", parent=key_of(cases[2]),
                traits={"sweep": "Bandwidth by size", "curve": curve, "x": str(size),
                        "x_unit": "bytes", "ceiling": "memory"}))
    return result([run("bare-metal", gpu_system("bare-metal", "580.65.06"), duration_s=95,
                       price=2000, trials=trials(620)),
                   run("wsl2", gpu_system("wsl2", "581.15"), duration_s=101, price=2500,
                       trials=trials(600))], cases, "Two hosts")
