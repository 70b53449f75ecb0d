import os
import shutil

import pytest

import kowairo

from . import servers


@pytest.fixture(autouse=True)
def no_keys_or_proxies(monkeypatch):
    for name in list(os.environ):
        if name.upper().endswith(("_API_KEY", "_PROXY")):
            monkeypatch.delenv(name)


@pytest.fixture(scope="session")
def lantern():
    return kowairo.analyze(servers.ENGLISH)


@pytest.fixture
def folder(tmp_path, lantern, monkeypatch):
    """The working folder, with `lantern.json` and `draft.txt`."""
    kowairo.save(lantern, tmp_path / "lantern.json")
    shutil.copy(servers.JAPANESE, tmp_path / "draft.txt")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def waits(monkeypatch):
    """The seconds that each retry would have waited."""
    seconds = []
    clock = type("Clock", (), {"sleep": seconds.append, "time": servers.time.time})
    monkeypatch.setattr("urllib3.util.retry.time", clock)
    monkeypatch.setattr("kowairo.translation.server.time", clock)
    return seconds


@pytest.fixture
def server(waits):
    with servers.Scripted() as running:
        yield running


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    return servers.write_tiny_model(tmp_path_factory.mktemp("model") / "tiny.gguf")
