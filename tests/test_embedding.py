"""The component in other runtimes, through the examples: today's, and each release's."""

import secrets
import shutil
import subprocess
import sys

import pytest

from agents import TOOLS, jco
from harness import REPOSITORY, named
from released import RELEASES

QUESTION = "where does the uploader retry a failed upload"
PROGRAMS = ["python/embed.py", "node/embed.js"]


def distinct_examples():
    """A released example that is still today's has no run of its own."""
    found = {}
    for name, folder in [("current", REPOSITORY), *((it.name, it) for it in RELEASES)]:
        for program in (folder / "examples" / it for it in PROGRAMS):
            example = pytest.param(program, id=f"{program.parent.name}-{name}")
            found.setdefault(program.read_bytes(), example)
    return list(found.values())


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    """The variables that give all runs one home, as Wasmtime keeps the compiled component there."""
    return dict.fromkeys(["HOME", "XDG_CACHE_HOME"], str(tmp_path_factory.mktemp("cache")))


def add_packages(folder, example):
    shutil.copy(example / "package.json", folder)
    (folder / "node_modules").symlink_to(TOOLS / "node/node_modules")


@pytest.fixture(scope="module")
def transpiled(exported, tmp_path_factory):
    folder = tmp_path_factory.mktemp("node")
    add_packages(folder, REPOSITORY / "examples/node")
    component = exported / "neuralmind.wasm"
    jco(folder, "transpile", component, "--instantiation", "async", "-o", "transpiled")
    return folder / "transpiled"


def in_python(program, component, cache):
    return ["env", *map("=".join, cache.items()), sys.executable, program, component]


@pytest.fixture(scope="module", params=distinct_examples())
def example(request, exported, cache, tmp_path_factory):
    """The start of the example's command line."""
    program = request.param
    if program.suffix == ".py":
        return in_python(program, exported / "neuralmind.wasm", cache)
    folder = tmp_path_factory.mktemp("example")
    add_packages(folder, program.parent)
    shutil.copy(program, folder)
    return ["node", folder / "embed.js", request.getfixturevalue("transpiled")]


def embed(example, project, *args):
    done = subprocess.run([*example, project.root, *args], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, ""), done.stderr
    return done.stdout.strip()


def test_recall_is_the_same_as_our_hosts(example, shop):
    shop.commit("Back off\n\nDecision: `upload_with_retry` backs off, as the host throttles")
    shop.run("build")
    question = "why does upload_with_retry wait after a failed upload"
    theirs = embed(example, shop, "recall", question)
    assert "src/shop/uploader.py" in theirs and "the host throttles" in theirs
    # They lend no files, so only ours can count the uses in the whole project.
    ours = shop.prompt(question)
    assert theirs.partition("Lines that hold")[0] == ours.partition("Lines that hold")[0]
    assert named(theirs) == named(ours)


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


def test_a_released_example_notices_a_function_that_is_gone(project, cache):
    empty = project.write("empty.wat", "(component)")
    example = in_python(RELEASES[0] / "examples/python/embed.py", empty, cache)
    with pytest.raises(AssertionError, match=r"the component has no redact\.text"):
        embed(example, project, "redact", "text")
