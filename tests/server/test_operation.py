"""Stopping, crashing, a full disk, backups, the log and the metrics."""
import gzip
import http.client
import json
import resource
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from support.machine import wait_until
from support.server import RESULTS, measured


@contextmanager
def uploading(server, clients=4):
    """Yields the growing list of acknowledged ids."""
    acknowledged, done = [], threading.Event()

    def keep_uploading():
        while not done.is_set():
            try:
                acknowledged.append(server.upload(measured()))
            except (OSError, http.client.HTTPException):
                return

    with ThreadPoolExecutor(clients) as pool:
        jobs = [pool.submit(keep_uploading) for _ in range(clients)]
        try:
            wait_until(lambda: len(acknowledged) >= 10)
            yield acknowledged
        finally:
            done.set()
    for job in jobs:
        job.result()


def assert_whole(machine, ids):
    assert machine.query("PRAGMA integrity_check") == [("ok",)]
    assert {row[0] for row in machine.query("SELECT id FROM results")} >= set(ids)
    [(results,)] = machine.query("SELECT count(*) FROM results")
    for table, each in dict(runs=1, uploads=1, run_owners=1, listings=1, raw_samples=3).items():
        assert machine.query(f"SELECT count(*) FROM {table}") == [(each * results,)]


def test_a_kill_loses_no_acknowledged_upload(server):
    for _ in range(3):
        with uploading(server) as acknowledged:
            server.stop(signal.SIGKILL)
        server.start()
        assert_whole(server.machine, acknowledged)


def test_sigterm_lets_an_upload_finish(server):
    def refuses_connections():
        try:
            server.get("/healthz")
        except ConnectionRefusedError:
            return True
        except ConnectionError:
            return False

    idle, slow, body = server.connect(), server.connect(), json.dumps(measured()).encode()
    idle.connect()
    slow.request("POST", RESULTS, body[:10], {"Authorization": f"Bearer {server.token}",
                                              "Content-Length": str(len(body))})
    wait_until(lambda: "runner_http_requests_in_flight 2" in server.get("/metrics").text)
    server.process.terminate()
    wait_until(refuses_connections)
    slow.send(body[10:])
    reply = slow.getresponse()
    assert (reply.status, reply.headers["Connection"]) == (201, "close")
    assert_whole(server.machine, [json.load(reply)["id"]])
    server.stop()
    idle.close()


def test_a_full_disk_gives_507_and_the_server_recovers(server):
    stored = server.upload(measured("before"))
    usual = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
    room = (server.machine.home / "results.db-wal").stat().st_size + 5000
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (room, usual[1]))
    refused = [measured("after") for _ in range(8)]
    with ThreadPoolExecutor(8) as pool:
        for answer in pool.map(lambda each: server.post(each, 507), refused):
            assert "disk" in answer.json["error"] and str(server.machine.home) not in answer.text
    assert server.names() == ["before"]
    server.get(f"/results/{stored}")
    assert "results.db" in server.log()
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, usual)
    assert_whole(server.machine, [stored] + [server.upload(each) for each in refused])


def test_a_backup_taken_while_serving_is_whole(server, machine):
    machine.home.mkdir()
    with uploading(server) as acknowledged:
        before = list(acknowledged)
        server.machine.run("backup", machine.home)
    assert [path.name for path in machine.home.iterdir()] == ["results.db"]
    assert (machine.home / "results.db").stat().st_mode & 0o077 == 0
    assert_whole(machine, before)
    assert machine.json("token", "list")["tokens"][0]["name"] == "lab"


def test_a_backup_destroys_nothing(machine):
    assert "cannot back up" in machine.run("backup", "copy.db", status=2).stderr
    machine.run("token", "create", "lab")
    assert "itself" in machine.run("backup", machine.home, "--force", status=2).stderr
    (machine.folder / "copy.db").write_text("earlier")
    assert "--force" in machine.run("backup", "copy.db", status=2).stderr
    machine.run("backup", "copy.db", "--force", status=1,
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000)))
    assert [path.read_text() for path in machine.folder.glob("copy.db*")] == ["earlier"]
    machine.run("backup", "copy.db", "--force")
    assert (machine.folder / "copy.db").read_bytes().startswith(b"SQLite")
    assert "absent/copy.db" in machine.run("backup", "absent/copy.db", status=1).stderr


def test_the_log_and_the_metrics_count_requests(server):
    server.upload(measured())
    server.get("/results/a%0Ab%1B", 404)
    wait_until(lambda: " 404 " in server.log() and " 201 " in server.log())
    lines = [line.split()[1:6] for line in server.log().splitlines()]
    assert ["127.0.0.1", "lab", "POST", RESULTS, "201"] in lines
    assert ["127.0.0.1", "-", "GET", "/results/a%0Ab%1B", "404"] in lines
    metrics = dict(line.rsplit(" ", 1) for line in server.get("/metrics").text.splitlines()
                   if not line.startswith("#"))
    labels = 'method="GET",route="/results/{id}"'
    assert metrics[f'runner_http_requests_total{{{labels},status="404"}}'] == "1"
    assert metrics[f'runner_http_request_duration_seconds_bucket{{{labels},le="+Inf"}}'] == "1"
    assert metrics["runner_results"] == metrics["runner_runs"] == "1"


def test_replies_are_zipped_for_those_who_ask(server):
    plain = server.get("/", headers={"Accept-Encoding": "gzip;q=0, br"})
    zipped = server.get("/", headers={"Accept-Encoding": "br, gzip;q=0.5"})
    assert gzip.decompress(zipped.body) == plain.body
    assert "default-src 'none'" in plain.headers["Content-Security-Policy"]
