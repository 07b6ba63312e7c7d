"""Small composite.xml files, and made-up results in our JSON."""
import base64
import gzip
import json
from xml.sax.saxutils import escape

HARDWARE = "Processor: AMD EPYC 7543 32-Core @ 2.80GHz (32 Cores / 64 Threads), Memory: 256GB"
SOFTWARE = "OS: Ubuntu 22.04, Kernel: 5.15.0-91-generic (x86_64), File-System: ext4"


def elements(**fields):
    return "".join(f"<{name}>{escape(str(text))}</{name}>\n" for name, text in fields.items())


def system(label, **fields):
    usual = dict(Identifier=label, Hardware=HARDWARE, Software=SOFTWARE,
                 TimeStamp="2024-03-01 10:00:00")
    return f"<System>\n{elements(**usual | fields)}</System>\n"


def entry(label, value, raw="", **fields):
    return f"<Entry>\n{elements(Identifier=label, Value=value, RawString=raw, **fields)}</Entry>\n"


def case(name, *entries, **fields):
    usual = dict(Identifier="pts/stream-1.3.5", Title="Stream", Arguments=name,
                 Description=f"Type: {name}", Scale="MB/s", Proportion="HIB",
                 DisplayFormat="BAR_GRAPH")
    return f"<Result>\n{elements(**usual | fields)}<Data>\n{''.join(entries)}</Data></Result>\n"


def composite(*parts, title="sample", **fields):
    return ('<?xml version="1.0"?>\n<PhoronixTestSuite>\n'
            f"<Generated>\n{elements(Title=title, **fields)}</Generated>\n"
            f"{''.join(parts)}</PhoronixTestSuite>\n")


def one_run(label="node1", value=101, title="sample", **fields):
    samples = f"{value - 1}:{value}:{value + 1}"
    return composite(system(label), case("Copy", entry(label, value, samples)), title=title,
                     **fields)


def save(machine, name, content):
    path = machine.folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def exported(machine, result, *flags, **options):
    return json.loads(machine.run("export", result, "--format", "json", *flags, **options).stdout)


def values(result):
    """For each case, each run's value."""
    return [{each["run"]: each["value"] for each in c["entries"]} for c in result["cases"]]


WORDS = ["plain", "a, b", 'say "x"', "<b>&amp;</b>", "Łódź 東京 🚀", "=1+1", "two\nlines", "]]>",
         "a\\b/c", "x: y", "cr\rhere"]
UNTIDY_WORDS = WORDS + [" padded ", "bell\a", "end\uffff"]


def random_run(random, index):
    def maybe(value):
        return random.choice([None, value])

    log = base64.b64encode(gzip.compress(random.randbytes(20), mtime=0)).decode()
    trial = {"profile": "runner/nbody-1.0.0", "start_s": 0.5, "wall_s": random.random(),
             "status": "ok", "log_gzip_base64": log,
             "readings": {"time_s": [0.025, 0.05], "power_w": [random.uniform(70, 700), None]}}
    return {
        "uuid": f"{random.getrandbits(128):032x}",
        "label": random.choice(UNTIDY_WORDS) + " " * index + ("" if index % 2 else f"#{index}"),
        "time": maybe(f"2025-0{random.randint(1, 9)}-11T08:30:00Z"),
        "host": random.choice(["bare-metal", "vm", "wsl2", "unknown"]),
        "container": maybe("docker"), "gpu": maybe("NVIDIA H100 80GB"),
        "driver": maybe("580.65.06"),
        "duration_s": maybe(random.uniform(1, 99)), "partial": random.random() < 0.2,
        "excluded": maybe(random.choice(UNTIDY_WORDS)), "notes": maybe(random.choice(UNTIDY_WORDS)),
        "price": maybe(random.uniform(1, 9999)), "trials": [trial] * random.randint(0, 3),
        "system": {"cpu.model": random.choice(UNTIDY_WORDS), "cuda.toolkit": "13.0",
                   "memory.bytes": "270000000001", "some.later_key": "kept"},
    }


def random_entry(random, run, display_format):
    size = 10 ** random.randint(-9, 16)
    samples = [size * random.uniform(1, 1.1) for _ in range(random.randint(0, 6))]
    made = {"run": run["label"], "status": "ok"}
    if random.random() < 0.25:
        return made | {"status": random.choice(["failed", "timeout", "skipped"]),
                       "error": random.choice(UNTIDY_WORDS), "samples": samples}
    if display_format != "BAR_GRAPH":
        return made | {"text": "PASS" if display_format == "PASS_FAIL" else "1.5,2,2.50"}
    if not samples or random.random() < 0.2:
        made["value"] = size * 1.25
    return made | {
        "samples": samples, "sample_trials": list(range(1, len(samples) + 1)),
        "verified": random.choice([None, True]), "ceiling": random.choice([None, size * 2]),
        "warnings": random.sample(["noisy", "throttled", "above-peak"], random.randint(0, 2)),
        "details": random.choice([{}, {"compiler": "nvcc", "build_flags": "-O3", "power_w": "7"}]),
    }


def random_result(random):
    """Uses every part of the model, and text that needs escaping."""
    runs = [random_run(random, index) for index in range(random.randint(1, 4))]
    cases = []
    for index in range(random.randint(1, 6)):
        display_format = random.choice(["BAR_GRAPH"] * 4 + ["PASS_FAIL", "LINE_GRAPH"])
        cases.append({
            "profile": "runner/nbody-1.0.0", "title": random.choice(WORDS),
            "arguments": f"--size {index} ", "description": random.choice(WORDS), "scale": "GB/s",
            "proportion": random.choice(["HIB", "LIB"]), "display_format": display_format,
            "annotation": random.choice([None] + WORDS),
            "traits": random.choice([{}, {"bound": "memory", "x": "1024"}]),
            "entries": [random_entry(random, run, display_format) for run in runs
                        if run is runs[0] or random.random() < 0.8],
        })
    return {"format": 1, "id": f"250101-{random.getrandbits(40):010x}",
            "name": random.choice(WORDS), "description": random.choice([None] + WORDS),
            "notes": random.choice([None] + WORDS), "parent": random.choice([None, "240101-0a"]),
            "runs": runs, "cases": cases}
