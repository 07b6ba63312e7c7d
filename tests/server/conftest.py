import pytest

from support.machine import Machine
from support.server import Server


@pytest.fixture
def serve(tmp_path):
    """Starts a server with these flags on a machine of its own. It must stop cleanly."""
    servers = []

    def start(*flags, **options):
        servers.append(Server(host, *flags, **options))
        return servers[-1]

    with Machine(tmp_path / "server") as host:
        yield start
        for server in servers:
            if server.process.returncode is None:
                server.stop()


@pytest.fixture
def server(serve):
    return serve()


@pytest.fixture
def client(machine):
    """A machine that does not wait between tries."""
    machine.env["RUNNER_HTTP_RETRY_DELAY"] = "0"
    return machine
