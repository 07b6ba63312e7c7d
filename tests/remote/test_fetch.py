"""Resumed downloads, and profiles from a mock of OpenBenchmarking."""
import os
import stat
import subprocess
import zipfile

import pytest

from support.machine import BUILD
from support.mock_server import MockServer, Reply, openbenchmarking, resumable, zip_of

CONTENT = bytes(range(256)) * 20
NAME = "pts/stream-1.3.5"


@pytest.fixture
def server(machine):
    with MockServer() as made:
        machine.env |= {"RUNNER_HTTP_RETRY_DELAY": "0", "RUNNER_OPENBENCHMARKING_URL": made.url}
        yield made


def fetch(machine, *arguments, status=0):
    done = subprocess.run([BUILD / "tests/fetch", *arguments], env=machine.env, cwd=machine.folder,
                          capture_output=True, text=True, check=False)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


def test_a_cut_download_resumes(machine, server):
    url = server.on("/f", resumable(CONTENT, cut_after=1000), Reply("busy", 503),
                    resumable(CONTENT))
    fetch(machine, "download", url, "part")
    assert (machine.folder / "part").read_bytes() == CONTENT
    assert [each.headers["Range"] for each in server.requests] == [None] + ["bytes=1000-"] * 2


@pytest.mark.parametrize("start, reply", [
    (CONTENT[:100], resumable(CONTENT)), (b"stale", Reply(CONTENT)),
    (CONTENT + b"longer", resumable(CONTENT))], ids=["resumed", "no ranges", "too long"])
def test_a_later_call_ends_with_the_whole_file(machine, server, start, reply):
    (machine.folder / "part").write_bytes(start)
    fetch(machine, "download", server.on("/f", reply), "part")
    assert (machine.folder / "part").read_bytes() == CONTENT


def test_a_failed_download_says_why(machine, server):
    assert "status 404" in fetch(machine, "download", server.url + "/absent", "part", status=1)
    assert (machine.folder / "part").read_bytes() == b""
    url = server.on("/f", Reply(CONTENT * 2))
    assert "limit of 10000 bytes" in fetch(machine, "download", url, "part", status=1)
    assert "not an http" in fetch(machine, "download", (machine.folder / "x").as_uri(), "part",
                                  status=1)


def member(name, mode):
    info = zipfile.ZipInfo(name)
    info.external_attr = mode << 16
    return info


def test_a_profile_is_unpacked(machine, server):
    files = {"test-definition.xml": "<a/>", "données/é.txt": "x",
             member("install.sh", stat.S_IFREG | 0o4755): "true"}
    server.on("/f/client.php", openbenchmarking(profiles={NAME: zip_of(files)}))
    fetch(machine, "profile", NAME, f"profiles/{NAME}")
    folder = machine.folder / "profiles" / NAME
    assert (folder / "données/é.txt").read_text() == "x"
    assert stat.S_IMODE((folder / "install.sh").stat().st_mode) == 0o755
    assert os.listdir(folder.parent) == [folder.name]


ARCHIVES = {
    "parent": (lambda _: {"a/../../escaped": "x"}, "outside its folder"),
    "absolute": (lambda folder: {f"{folder}/escaped": "x"}, "outside its folder"),
    "link": (lambda _: {member("up", stat.S_IFLNK | 0o777): "..", "up/escaped": "x"}, "is a link"),
    "size": (lambda _: {"a": bytes(2**25), "b": bytes(2**25)}, "limit of 64 MiB"),
    "depth": (lambda _: {"a/" * 50 + "b": "x"}, "nests deeper"),
}


@pytest.mark.parametrize("kind", ARCHIVES)
def test_a_bad_archive_leaves_nothing(machine, server, kind):
    files, message = ARCHIVES[kind]
    packed = zip_of({"first": "x"} | files(machine.folder))
    server.on("/f/client.php", openbenchmarking(profiles={NAME: packed}))
    assert message in fetch(machine, "profile", NAME, "stream", status=1)
    assert os.listdir(machine.folder) == []


@pytest.mark.parametrize("reply, message", [
    (openbenchmarking(), f"no profile '{NAME}'"),
    (openbenchmarking(profiles={NAME: zip_of({"a": CONTENT})[:-30]}), "damaged"),
    (Reply({"openbenchmarking": {"test": {"zip": "UEs=", "sha1_hash": "0" * 40}}}), "checksum")])
def test_a_profile_that_did_not_arrive_is_named(machine, server, reply, message):
    server.on("/f/client.php", reply)
    assert message in fetch(machine, "profile", NAME, "stream", status=1)
    assert os.listdir(machine.folder) == []


def test_versions_are_only_numbers(machine, server):
    names = [NAME, "pts/stream-1.3.4", "pts/stream-1/../x", "pts/fio-2.0.0"]
    server.on("/f/client.php", openbenchmarking(profiles=dict.fromkeys(names, b"")))
    assert fetch(machine, "versions", "pts/stream", "-").split() == ["1.3.5", "1.3.4"]
    assert "no profile 'pts/absent'" in fetch(machine, "versions", "pts/absent", "-", status=1)
