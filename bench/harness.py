"""What every benchmark shares: its inputs, its report, and how a process is timed."""

import fcntl
import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

Report = dict[str, object]
"""Figures by name, printed as JSON."""
Event = tuple[str, dict[str, object]]
"""A hook's action, and the fields of its payload."""


@dataclass(frozen=True)
class Context:
    binary: Path
    work: Path
    """A folder for copies and built projects, kept between runs."""
    cases: Path | None
    """The folder of recall cases (`*.jsonl`)."""
    clones: Path | None
    """The repositories that benchmarks read, each in a folder named `OWNER+NAME`."""
    source: Sequence[Path]
    """Folders of real code, which redaction should leave alone."""
    baseline: Path | None
    """An earlier release's program."""
    peer: Path | None
    """The Python NeuralMind's executable."""
    repository: Path
    """The git repository whose history is replayed."""
    kernel: Path | None
    """An unpacked Linux source tree."""

    def clone(self, repository: str) -> Path:
        """The folder of `OWNER/NAME`."""
        clones = self.clones or sys.exit(f"reading {repository} needs --clones FOLDER")
        folder = clones / repository.replace("/", "+")
        found = next((it for it in (folder / "repo", folder) if it.is_dir()), None)
        return found or sys.exit(f"clone {repository} into {folder}")

    def scratch(self, name: str) -> Path:
        """An empty folder."""
        folder = self.work / name
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        return folder


@dataclass(frozen=True)
class Run:
    stdout: str
    millis: float


def timed(
    command: Sequence[str | Path],
    cwd: Path,
    stdin: str = "",
    env: Mapping[str, str] | None = None,
) -> Run:
    """Runs a whole process, which must succeed."""
    environment, data = {**os.environ, **(env or {})}, stdin.encode()
    started = time.perf_counter()
    done = subprocess.run(
        command, input=data, cwd=cwd, env=environment, capture_output=True, check=True
    )
    return Run(done.stdout.decode(), (time.perf_counter() - started) * 1000)


def hook(
    binary: Path,
    project: Path,
    action: str,
    fields: Mapping[str, object],
    env: Mapping[str, str] | None = None,
) -> Run:
    """Runs a hook as Claude Code does. The run's `stdout` is the context that it adds."""
    payload = json.dumps({"cwd": str(project), **fields})
    environment = {"CLAUDE_PROJECT_DIR": str(project), **(env or {})}
    run = timed([binary, "_hook", action], project, payload, environment)
    reply = json.loads(run.stdout or "{}")
    return Run(reply.get("hookSpecificOutput", {}).get("additionalContext", ""), run.millis)


@contextmanager
def without_refresh(project: Path) -> Iterator[None]:
    """Keeps hooks from starting a background refresh, which would race with the benchmark."""
    with (project / ".neuralmind/refresh.lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def settle(project: Path) -> None:
    """Waits for the refresh that a hook has started, if it has."""
    with without_refresh(project):
        pass


def percentile(values: Sequence[float], share: float) -> float:
    """The value that `share` of them do not exceed."""
    return round(sorted(values)[min(len(values) - 1, int(share * len(values)))], 2)
