"""Input past a limit of docs/limits.md is refused in plain words, within 2 GiB of address space."""
import gzip
import json
import os
import resource

import pytest

from support.composite import case, composite, entry, save, system
from support.mock_server import MockServer, openbenchmarking, zip_of
from support.profile_folders import option, write_files, write_profile, write_suite
from support.scripted import only_entry, scripted_profile

MIB = 1 << 20


def cap_memory():
    # AddressSanitizer reserves terabytes of address space.
    if not os.environ.get("SANITIZE"):
        resource.setrlimit(resource.RLIMIT_AS, (2048 * MIB, 2048 * MIB))


def refusal(machine, *arguments):
    return machine.run(*arguments, status=2, preexec_fn=cap_memory).stderr


def sparse(path, size):
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(path, "wb") as file:
        file.truncate(size)
    return path


def in_json(runs=({"label": "a"},), cases=()):
    return json.dumps({"format": 1, "runs": runs, "cases": cases})


def repeated(element, count):
    return composite(system("a"), case("Copy", element * count))


RESULTS = {
    "unzipped": (lambda: gzip.compress(b" " * MIB) * 4096, "limit of 256 MiB"),
    "runs": (lambda: composite("<System/>" * 100_001), "limit of 100000 runs"),
    "cases": (lambda: composite("<Result/>" * 100_001), "limit of 100000 cases"),
    "entries": (lambda: repeated("<Entry/>", 1_000_001), "limit of 1000000 entries"),
    "samples": (lambda: repeated(entry("a", 1, "1:" * 1_000_001), 20), "limit of 20000000 samples"),
    "nesting": (lambda: composite("<a>" * 1_000_000), "limit of 64 levels"),
    "attributes": (lambda: composite("<a" + "".join(f' a{i}=""' for i in range(65)) + "/>"),
                   "64 attributes"),
    "comment": (lambda: composite(f"<!--{'x' * MIB}-->"), "limit of 256 KiB"),
    "text": (lambda: composite(system("a", Notes="x" * 64 * MIB)), "limit of 64 MiB"),
    "json runs": (lambda: in_json(runs=[{}] * 100_001), "limit of 100000 runs"),
    "json cases": (lambda: in_json(cases=[{}] * 100_001), "limit of 100000 cases"),
    "json entries": (lambda: in_json(cases=[{"entries": [0] * 1_000_001}]), "1000000 entries"),
    "json trials": (lambda: in_json(runs=[{"trials": [0] * 1_000_001}]), "1000000 trials"),
    "json values": (lambda: "[" + "[]," * 5_000_000 + "0]", "limit of 900 MiB"),
    "json nesting": (lambda: '{"runs": ' + "[" * 1_000_000, "maximum parsing depth"),
    "facts": (lambda: in_json(runs=[{"label": "a", "system": dict.fromkeys(range(1001), "x")}]),
              "at most 1000 members"),
}


@pytest.mark.parametrize("kind", RESULTS)
def test_a_result(machine, kind):
    content, message = RESULTS[kind]
    path = save(machine, "vast", content())
    said = refusal(machine, "import", path)
    path.unlink()
    assert message in said and "vast" in said


def test_a_file_is_refused_by_its_size_or_where_it_has_no_end(machine):
    profile = write_profile(machine.folder / "made")
    for path in sparse(machine.folder / "vast", 8192 * MIB), "/dev/zero":
        assert f"{path} is larger than the limit of 256 MiB" in refusal(machine, "import", path)
        assert "limit of 64 MiB" in refusal(machine, "parse", profile, path)


@pytest.mark.parametrize("name", [
    "made/test-definition.xml", "made/results-definition.xml", "made/downloads.xml",
    "made/runner.ini", "suite/suite-definition.xml", ".config/runner/config.ini"])
def test_a_definition(machine, name):
    write_profile(machine.folder / "made")
    write_suite(machine.folder / "suite", "made")
    sparse(machine.folder / name, 4096 * MIB)
    said = refusal(machine, "info", "suite" if "suite" in name else "made")
    assert name in said and "limit of 8 MiB" in said


def test_nesting_in_a_profile(machine):
    write_files(machine.folder / "made", {"test-definition.xml": "<a>" * 1_000_000})
    assert "test-definition.xml:1: Excessive depth" in refusal(machine, "info", "made")


@pytest.mark.parametrize("options, message", [
    ([option(f"o{n}", "A") for n in range(101)], "limit of 100 options"),
    ([option(f"o{n}", *"ABCDEFGHIJ") for n in range(100)], "limit of 10000")])
def test_options(machine, options, message):
    write_profile(machine.folder / "made", settings={"Option": options})
    assert message in refusal(machine, "benchmark", "made")


def test_combinations_count_over_all_targets(machine):
    options = [option(f"o{n}", *"ABCDEFGHIJ") for n in range(4)]
    write_profile(machine.folder / "full", settings={"Option": options})
    write_profile(machine.folder / "more")
    planned = machine.json("benchmark", "full", "--dry-run", preexec_fn=cap_memory)
    assert len(planned["plan"]) == 10000
    assert "limit of 10000 option combinations" in refusal(machine, "benchmark", "full", "more")


def test_profiles_that_extend_each_other(machine):
    for level in range(34):
        write_profile(machine.folder / f"p{level}", about={"Extends": f"p{level + 1}"})
    assert "deeper than the limit of 32" in refusal(machine, "info", "p0")


def test_trials(machine):
    scripted_profile(machine, "many", "score 1", TimesToRun=10001)
    scripted_profile(machine, "few", "score 1")
    assert "10000" in refusal(machine, "benchmark", "many")
    assert "10000" in refusal(machine, "benchmark", "few", "--runs", 10001)


@pytest.mark.parametrize("script, message", [
    ("yes", "64 MiB"),
    ("yes >&2", "64 MiB"),
    ('yes > "$LOG_FILE"', "64 MiB"),
    ('yes > "$RUNNER_REPORT"', "MiB"),
    ('truncate -s 9M "$RUNNER_REPORT"; score 1', "8 MiB"),
    ('yes {} | head -n 10001 > "$RUNNER_REPORT"; score 1', "limit of 10000 lines")])
def test_what_a_trial_writes(machine, script, message):
    scripted_profile(machine, "chatty", script)
    result = machine.json("benchmark", "chatty", status=1, preexec_fn=cap_memory)
    assert message in only_entry(result)["error"]


def test_a_build_that_prints_without_end(machine):
    scripted_profile(machine, "chatty", "", files={"install.sh": "yes"})
    done = machine.run("install", "chatty", status=1, preexec_fn=cap_memory)
    assert "64 MiB" in done.stderr + done.stdout


def test_files_in_a_downloaded_profile(machine):
    name = "pts/vast-1.0.0"
    with MockServer() as server:
        packed = zip_of({f"{n}/": "" for n in range(10001)})
        server.on("/f/client.php", openbenchmarking(profiles={name: packed}))
        machine.env["RUNNER_OPENBENCHMARKING_URL"] = server.url
        assert "limit of 10000 files" in refusal(machine, "install", name, "--yes")
