"""Drives the real binary and real git in one project."""

import fcntl
import json
import os
import re
import shutil
import subprocess
import time
from dataclasses import dataclass, replace
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parent.parent
FIXTURES = REPOSITORY / "tests/fixtures"


def named(block):
    """The files that a recall block lists, in order."""
    block = re.sub(r"(?ms)^(`{3,})\n.*?^\1$", "", block.partition("associative recall")[2])
    block = block.partition("\n## ")[0]
    docs = [doc for line in re.findall(r"(?m)^Docs: (.*)", block) for doc in line.split(", ")]
    return re.findall(r"(?m)^- (.+?)(?:: |$)", block) + docs


@dataclass
class Project:
    binary: Path
    root: Path
    home: Path

    @property
    def state(self):
        return self.root / ".neuralmind"

    def at(self, root):
        """Another folder, for the same user."""
        return replace(self, root=root)

    def environment(self, **extra):
        return {
            "PATH": f"{self.binary.parent}{os.pathsep}{os.environ['PATH']}",
            "HOME": str(self.home),
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_AUTHOR_NAME": "Test",
            "GIT_AUTHOR_EMAIL": "test@example.com",
            "GIT_COMMITTER_NAME": "Test",
            "GIT_COMMITTER_EMAIL": "test@example.com",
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
            timeout=120,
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

    def settle(self):
        """Waits for the background refresh that a hook may have started."""
        lock = self.state / "refresh.lock"
        if self.state.is_symlink() or not lock.is_file():
            return
        deadline = time.monotonic() + 60
        with lock.open() as file:
            while time.monotonic() < deadline:
                try:
                    return fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                except BlockingIOError:
                    time.sleep(0.01)
        raise TimeoutError("the refresh did not end")
