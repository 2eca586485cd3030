import json

import pytest
from hypothesis import HealthCheck, settings
from lenses import SINGLET, png
from messages_server import MessagesServer

import dvr_widget as dvr
from dvr_widget.cli.main import main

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


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments, code=0):
        with pytest.raises(SystemExit) as exit:
            main(list(map(str, arguments)))
        out, err = capsys.readouterr()
        assert exit.value.code == code, out + err
        return json.loads(out) if "--json" in arguments else out + err

    return run


@pytest.fixture
def save(ws, write):
    """Save the singlet with a tiny picture, for tests of the record that need no drawing."""

    def save(words="first", design_name="d", **options):
        lens, picture = write(f"NAME {words}\n{SINGLET}"), write(png(words), "layout.png")
        return ws.save_candidate(lens, design_name, picture=picture, surface_labels=[1, 2], **options)

    return save
