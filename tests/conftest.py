import os

import pytest

from bench.standin import StandIn
from tests.support.workspaces import NOTES, Workspace


@pytest.fixture(autouse=True)
def own_environment(monkeypatch, request):
    """No test sees the developer's key, server or git configuration."""
    if request.node.get_closest_marker("model") is None:
        for name in [name for name in os.environ if name.startswith(("OPENAI_", "KB_"))]:
            monkeypatch.delenv(name)
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "Test")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@example.invalid")


@pytest.fixture
def standin(monkeypatch):
    """A stand-in model, and the environment that points kb at it."""
    with StandIn() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("KB_MODEL", "standin")
        yield server


@pytest.fixture
def empty(tmp_path):
    return Workspace.make(tmp_path / "work")


@pytest.fixture
def compiled(empty):
    """NOTES, compiled by the extractive engine."""
    empty.drop(NOTES)
    assert not empty.wiki.compile().failed
    return empty


@pytest.fixture
def modelled(standin, empty):
    """NOTES, compiled through the stand-in."""
    empty.drop(NOTES)
    assert not empty.wiki.compile().failed
    return empty
