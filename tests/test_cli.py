"""What all commands share, and the two reference pages."""

import os
import pty
import re
import subprocess

import pytest

import command_reference
from harness import REPOSITORY

SETTINGS = (REPOSITORY / "docs/settings.md").read_text()
DOCUMENTED = set(re.findall("[A-Z_]+", " ".join(re.findall(r"(?m)^\| (`[A-Z_`, ]+) \|", SETTINGS))))
PRINTING = [
    ["--help"],
    ["build"],
    ["completions", "zsh"],
    ["doctor"],
    ["impact", "RetryPolicy"],
    ["log"],
    ["prompt-size"],
    ["query", "RetryPolicy", "--json"],
    ["recap"],
    ["search", "RetryPolicy"],
    ["skeleton", "src/shop/uploader.py"],
    ["stats"],
    ["wakeup"],
]


def test_the_command_reference_is_in_step_with_the_help(binary):
    written = command_reference.PAGE.read_text()
    assert written == command_reference.page(binary), "run python3 tests/command_reference.py"


def test_every_command_has_an_example(binary):
    helps = dict(command_reference.helps(binary))
    main = [name for name in helps if name.count(" ") < 2]
    assert len(main) > 20
    assert [name for name in main if not re.search(r"\nExamples?:\n", helps[name])] == []


def test_the_settings_page_has_every_variable_that_is_read():
    """Our own settings come from one table, which a Rust test compares with the page."""
    patterns = ["host/**/src/**/*.[rp][sy]", "guest/src/**/*.rs", "hermes_plugin/*.py"]
    files = [file for pattern in patterns for file in REPOSITORY.glob(pattern)]
    source = "".join(file.read_text() for file in files if file.name != "tests.rs")
    read = re.findall(
        r'(?:var_os|var|variable|named|inline|folder_in_home|environ\.get)\("([A-Z_]+)"', source
    )
    read += re.findall(r'BACKEND: &str = "([A-Z_]+)"', source)
    ours = {name for name in DOCUMENTED if name.startswith("NEURALMIND_")}
    # Libraries read these three.
    assert {*read, *ours, "NO_COLOR", "HOME", "PATH"} == DOCUMENTED
    for name in ours - set(read):
        assert re.search(rf"\b{name.removeprefix('NEURALMIND_')}\b", source), f"{name} is not read"


def test_doctor_knows_every_documented_setting(project):
    env = {name: 1 for name in DOCUMENTED if name.startswith("NEURALMIND_")}
    printed = project.run("doctor", code=1, env=env | {"NEURALMIND_MAX_CHAR": 1}).stdout
    assert re.findall(r"(\w+) has no effect", printed) == ["NEURALMIND_MAX_CHAR"]


def run_unread(project, *args):
    """Runs a command whose standard output is a pipe that nobody reads."""
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run(
        [project.binary, *args],
        cwd=project.root,
        env=project.environment(),
        stdin=subprocess.DEVNULL,
        stdout=writing,
        stderr=subprocess.PIPE,
    )
    os.close(writing)
    return done


@pytest.mark.parametrize("args", PRINTING, ids=" ".join)
def test_a_closed_pipe_is_quiet(shop, args):
    assert shop.run(*args).stdout
    done = run_unread(shop, *args)
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_closed_pipe_stops_no_work(project):
    project.write("cart.py", "def add_to_cart(item): ...\n")
    hooks = project.home / ".codex/hooks.json"
    assert run_unread(project, "init", "--agent", "codex").returncode == 0
    assert hooks.exists() and project.state.exists()
    assert run_unread(project, "uninstall", "--yes", "--purge").returncode == 0
    assert not hooks.exists() and not project.state.exists()


@pytest.mark.parametrize("args", [["doctor"], ["doctor", "--json"], ["uninstall"]], ids=" ".join)
def test_a_closed_pipe_hides_no_failure(project, args):
    project.run("install-hooks", "--global")
    assert project.run(*args, code=1).stdout
    assert run_unread(project, *args).returncode == 1


@pytest.mark.parametrize("command", ["query", "search"])
@pytest.mark.parametrize("words", ["failed upload", "a failed upload"])
def test_words_without_quotes_get_that_advice(shop, command, words):
    done = shop.run(command, *words.split(), code=None)
    assert done.returncode and "in quotes" in done.stderr


def test_colour_follows_the_terminal_and_no_color(shop):
    def on_a_terminal(**env):
        screen, terminal = pty.openpty()
        environment = shop.environment(TERM="xterm", **env)
        subprocess.run([shop.binary, "doctor"], cwd=shop.root, env=environment, stdout=terminal)
        shown = os.read(screen, 4096).decode()
        os.close(screen)
        os.close(terminal)
        return shown

    assert on_a_terminal().startswith("\x1b[")
    assert on_a_terminal(NO_COLOR=1).startswith("ok ")
    assert "\x1b" not in shop.run("doctor", env={"TERM": "xterm"}).stdout


@pytest.mark.parametrize(
    ("line", "is_ignored"),
    [
        ("build . -f -j", False),
        ("build --rebuild-index --regenerate-graph --prune --redact-secrets --strict", False),
        ("build --scope content --dry-run", False),
        ("build --archive-graphify", True),
        ("build --dry-run --naive-50k", True),
        ("build --content-type book", True),
        ("query . RetryPolicy -j --no-learn --type code --explain --trace --trace-verbose", False),
        ("query . RetryPolicy --mode unified --relevance", False),
        ("query . RetryPolicy --chapter One", True),
        ("query . RetryPolicy --scope-bias code", True),
        ("search . RetryPolicy --n 2 -j", False),
        ("wakeup . -j", False),
        ("skeleton src/shop/uploader.py --project-path . -j", False),
        ("stats . -j", False),
        ("doctor . -j --stale-after 30m", False),
        ("why RetryPolicy --project-path .", False),
        ("next . src/shop/uploader.py --n 2 --namespace personal -j", False),
        ("recap . --clear", False),
        ("install-hooks . --global --uninstall", False),
        ("memory publish . -j", False),
        ("memory export . --namespace personal -o bundle.json", False),
    ],
)
def test_the_python_neuralminds_command_lines_work(shop, line, is_ignored):
    done = shop.run(*line.split())
    assert done.stdout or (shop.root / "bundle.json").exists()
    assert ("is ignored" in done.stderr) == is_ignored
