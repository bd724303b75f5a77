"""The component in other runtimes, through the examples."""

import secrets
import shutil
import subprocess
import sys

import pytest

from agents import TOOLS, jco
from harness import REPOSITORY

QUESTION = "where does the uploader retry a failed upload"


@pytest.fixture(scope="module", params=["python", "node"])
def example(request, exported, tmp_path_factory):
    """The start of the example's command line."""
    component = exported / "neuralmind.wasm"
    folder = tmp_path_factory.mktemp(request.param)
    if request.param == "python":
        # One home for all its runs, as Wasmtime keeps the compiled component there.
        home = ["env", f"HOME={folder}", f"XDG_CACHE_HOME={folder}"]
        return [*home, sys.executable, REPOSITORY / "examples/python/embed.py", component]
    for name in ["embed.js", "package.json"]:
        shutil.copy(REPOSITORY / "examples/node" / name, folder)
    (folder / "node_modules").symlink_to(TOOLS / "node/node_modules")
    jco(folder, "transpile", component, "--instantiation", "async", "-o", "transpiled")
    return ["node", folder / "embed.js", folder / "transpiled"]


def embed(example, project, *args):
    done = subprocess.run([*example, project.root, *args], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.strip()


def test_recall_is_the_same_as_our_hosts(example, shop):
    shop.commit("Back off\n\nDecision: `upload_with_retry` backs off, as the host throttles")
    shop.run("build")
    question = "why does upload_with_retry wait after a failed upload"
    theirs = embed(example, shop, "recall", question)
    assert "src/shop/uploader.py" in theirs and "the host throttles" in theirs
    assert theirs == shop.prompt(question)


def test_our_host_shows_a_recap_that_they_recorded(example, shop):
    embed(example, shop, "record", "theirs", "make the uploader back off", "src/shop/uploader.py")
    recap = shop.start()
    assert "make the uploader back off" in recap
    assert "src/shop/uploader.py" in recap


def test_they_need_no_help_from_our_binary(example, project):
    project.copy_fixture("shop")
    files = [file.relative_to(project.root) for file in project.root.glob("src/shop/*.py")]
    assert embed(example, project, "index", *files) == f"Indexed {len(files)} files."
    assert "src/shop/uploader.py" in embed(example, project, "record", "one", QUESTION)
    assert QUESTION in embed(example, project, "recap")
    token = "ghp_" + secrets.token_hex(18)
    assert embed(example, project, "redact", f"use {token}") == "use [REDACTED:github-token]"


def test_a_build_takes_over_what_they_stored(example, project):
    project.copy_fixture("shop")
    embed(example, project, "index", "src/shop/uploader.py")
    embed(example, project, "record", "one", QUESTION)
    project.commit("Commit all that git does not ignore")
    assert ".neuralmind" not in project.git("ls-files")
    project.run("build")
    assert QUESTION in project.start()
    assert project.json("search", "RetryPolicy")[0]["label"] == "RetryPolicy"
