"""Drives the real binary and real git in one project."""

import fcntl
import json
import os
import pty
import re
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parent.parent
FIXTURES = REPOSITORY / "tests/fixtures"
# Only a hang takes this long, however busy the machine.
PATIENCE_SECONDS = 120
# Longer still, so that a hook that hangs fails its test instead of passing for a silent one.
HOOK_TIMEOUT_SECONDS = 600


def named(block):
    """The files that a recall block lists, in order."""
    block = re.sub(r"(?ms)^(`{3,})\n.*?^\1$", "", block.partition("associative recall")[2])
    block = block.partition("\n## ")[0]
    docs = [doc for line in re.findall(r"(?m)^Docs: (.*)", block) for doc in line.split(", ")]
    return re.findall(r"(?m)^- (.+?)(?:: |$)", block) + docs


def wait_until(condition, *, every=0.01):
    """The first true value that `condition` gives."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(every)
    return value


def hook_lines(file):
    """Every hook's command in a file of Claude Code's shape."""
    events = json.loads(file.read_bytes())["hooks"].values()
    return [hook["command"] for groups in events for group in groups for hook in group["hooks"]]


def read_screen(terminal):
    """All that is shown on a terminal until its other end is closed."""
    shown = b""
    with suppress(OSError):
        while chunk := os.read(terminal, 4096):
            shown += chunk
    return shown


def answering(project, *args, answer, env=None):
    """Runs `neuralmind ARGS` on a terminal, types `answer`, and gives its exit code and output."""
    ours, theirs = pty.openpty()
    options = {"cwd": project.root, "env": project.environment(**(env or {}))}
    streams = dict.fromkeys(["stdin", "stdout", "stderr"], theirs)
    with subprocess.Popen([project.binary, *args], **options, **streams) as process:
        os.close(theirs)
        os.write(ours, f"{answer}\n".encode())
        shown = read_screen(ours)
    os.close(ours)
    return process.returncode, shown.decode()


@dataclass
class Project:
    binary: Path
    root: Path
    home: Path

    @property
    def state(self):
        return self.root / ".neuralmind"

    @property
    def own(self):
        """Where its index is."""
        return self.state

    def at(self, root):
        """Another folder, for the same user."""
        return replace(self, root=root)

    def worktree(self, place, *options):
        """A new linked worktree, on a branch that is named after its folder."""
        self.git("worktree", "add", "-q", *options, place)
        root = (self.root / place).resolve()
        return Worktree(self.binary, root, self.home, self.state)

    def environment(self, **extra):
        return {
            "PATH": f"{self.binary.parent}{os.pathsep}{os.environ['PATH']}",
            "HOME": str(self.home),
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_AUTHOR_NAME": "Test",
            "GIT_AUTHOR_EMAIL": "test@example.com",
            "GIT_COMMITTER_NAME": "Test",
            "GIT_COMMITTER_EMAIL": "test@example.com",
            "NEURALMIND_HOOK_TIMEOUT": str(HOOK_TIMEOUT_SECONDS),
            "NEURALMIND_HERMES_TIMEOUT": str(HOOK_TIMEOUT_SECONDS),
            "REFLECT_FLEET_TIMEOUT": str(HOOK_TIMEOUT_SECONDS),
            **{name: str(value) for name, value in extra.items()},
        }

    def run(self, *args, code=0, stdin=b"", env=None, cwd=None):
        """Runs `neuralmind ARGS`, and checks its exit code unless `code` is None."""
        done = subprocess.run(
            [self.binary, *args],
            input=stdin.encode() if isinstance(stdin, str) else stdin,
            cwd=cwd or self.root,
            env=self.environment(**(env or {})),
            capture_output=True,
            timeout=PATIENCE_SECONDS,
        )
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        assert code in (None, done.returncode), done.stderr
        return done

    def json(self, *args, **options):
        return json.loads(self.run(*args, "--json", **options).stdout)

    def hook(self, action, *, session="s1", env=None, **fields):
        """The context that a hook adds; empty if it prints nothing."""
        payload = {"session_id": session, "cwd": str(self.root), **fields}
        output = self.run("_hook", action, stdin=json.dumps(payload), env=env).stdout
        return json.loads(output)["hookSpecificOutput"]["additionalContext"] if output else ""

    def start(self, source="startup", **options):
        return self.hook("session-start", source=source, **options)

    def prompt(self, text, **options):
        return self.hook("prompt-submit", prompt=text, **options)

    def edited(self, path, **options):
        return self.hook(
            "edit-activity", tool_input={"file_path": str(self.root / path)}, **options
        )

    def read(self, path, **options):
        return self.hook(
            "compress-read", tool_input={"file_path": str(self.root / path)}, **options
        )

    def write(self, path, content):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return file

    def copy_fixture(self, name):
        shutil.copytree(FIXTURES / name, self.root, dirs_exist_ok=True)

    def git(self, *args, env=None):
        environment = self.environment(**(env or {}))
        return subprocess.check_output(["git", *args], cwd=self.root, env=environment, text=True)

    def commit(self, message, **options):
        """Commits everything, in a new repository if need be, and gives the commit's id."""
        if not (self.root / ".git").exists():
            self.git("init", "-q", "-b", "main")
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message, **options)
        return self.git("rev-parse", "HEAD").strip()

    def lock(self, name):
        return (self.own if name in ("build", "refresh") else self.state) / f"{name}.lock"

    def is_locked(self, name):
        lock = self.lock(name)
        if self.state.is_symlink() or not lock.is_file():
            return False
        with lock.open() as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                return True
        return False

    def settle(self):
        """Waits for the background refresh that a hook may have started."""
        wait_until(lambda: not self.is_locked("refresh"))

    @contextmanager
    def holding(self, name):
        """Holds one of the project's locks. With "refresh", no background refresh runs."""
        with self.lock(name).open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    def kill_build(self, *args, delay, once=None):
        """Kills `neuralmind ARGS` `delay` seconds after it starts to build, or `once()` holds.

        Says whether it was still building. Hold "refresh", so that no other build is taken for it.
        """
        once = once or (lambda: self.is_locked("build"))
        options = {"cwd": self.root, "env": self.environment(), "stdout": subprocess.DEVNULL}
        with subprocess.Popen([self.binary, *args], **options) as build:
            try:
                wait_until(lambda: build.poll() is not None or once(), every=0.0005)
                time.sleep(delay)
                # Stopped, it cannot finish between the look and the kill.
                build.send_signal(signal.SIGSTOP)
                was_building = self.is_locked("build")
            finally:
                build.kill()
        assert build.returncode in (0, -signal.SIGKILL)
        return was_building


@dataclass
class Worktree(Project):
    shared: Path

    @property
    def state(self):
        return self.shared

    @property
    def own(self):
        return self.state / "worktrees" / self.root.name
