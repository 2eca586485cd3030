import pytest
from hypothesis import HealthCheck, settings
from messages_server import MessagesServer

import dvr_widget as dvr

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture
def ws(tmp_path):
    return dvr.Workspace(tmp_path / "workspace")


@pytest.fixture
def write(tmp_path):
    def write(content, name="lens.zmx"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode("utf-8"))
        return path

    return write


@pytest.fixture
def sonnar(ws):
    return ws.save_candidate(dvr.sample("sonnar"))


@pytest.fixture
def server():
    with MessagesServer() as server:
        yield server
