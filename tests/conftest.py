"""Fixtures: the built binary, run in a throwaway home with a clean environment."""

import os
import shutil
import subprocess
import threading
from pathlib import Path

import pytest

from agents import Claude, Codex, Gemini, Hermes, OpenCode
from harness import REPOSITORY, Project
from standin_model import StandinServer


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "model" in item.fixturenames:
            item.add_marker("agents")


@pytest.fixture(scope="session")
def binary():
    target = Path(os.environ.get("CARGO_TARGET_DIR", REPOSITORY / "target"))
    path = Path(os.environ.get("NEURALMIND_TEST_BINARY", target / "release/neuralmind"))
    assert path.exists(), "build it first, or run tests/run"
    return path.resolve()


@pytest.fixture(scope="session")
def exported(binary, tmp_path_factory):
    """The folder that `component export` wrote."""
    folder = tmp_path_factory.mktemp("component")
    subprocess.run([binary, "component", "export", folder], check=True)
    return folder


@pytest.fixture
def project(binary, tmp_path):
    """An empty folder, not built and not a repository."""
    (tmp_path / "home").mkdir()
    (tmp_path / "project").mkdir()
    project = Project(binary, tmp_path / "project", tmp_path / "home")
    yield project
    project.settle()


@pytest.fixture
def shop(project):
    """A small Python application, committed and built."""
    project.copy_fixture("shop")
    project.commit("Start the shop")
    project.run("build")
    return project


@pytest.fixture
def no_agents(project, tmp_path):
    """An environment whose PATH has git and neuralmind only."""
    folder = tmp_path / "bin"
    folder.mkdir()
    for program in (Path(shutil.which("git")), project.binary):
        (folder / program.name).symlink_to(program)
    return {"PATH": folder}


@pytest.fixture
def model():
    """The stand-in model, listening on loopback."""
    with StandinServer() as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def claude(project, model):
    """The real Claude Code, with nothing of ours installed."""
    return Claude(project, model)


@pytest.fixture
def hermes(project, model):
    """The real Hermes, set up, with nothing of ours installed."""
    return Hermes(project, model)


@pytest.fixture
def codex(project, model):
    """The real Codex, set up, with nothing of ours installed."""
    return Codex(project, model)


@pytest.fixture
def gemini(project, model):
    """The real Gemini CLI, set up, with nothing of ours installed."""
    return Gemini(project, model)


@pytest.fixture
def opencode(project, model):
    """The real OpenCode, set up, with nothing of ours installed."""
    return OpenCode(project, model)
