"""Runs a project's oracle, and keeps its answer until the commit or the oracle changes.

An oracle runs in the project's root, reads the JSON list of its files, and prints `Truth`'s fields.
"""

import hashlib
import json
import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from bench.oracles import sample
from bench.oracles.projects import Language, Project

HERE = Path(__file__).parent
TYPESCRIPT = "typescript@5.9.3"
JEDI = ("jedi==0.20.2", "parso==0.8.8")
SOURCES = {"typescript": "typescript*.cjs", "python": "python*.py", "go": "*.go"}
PROGRAMS = {"typescript": ("node", "npm"), "python": (), "go": ("go",)}

Place = tuple[str, int]
"""A path from the project's root, and a line counted from one."""


@dataclass(frozen=True)
class Truth:
    files: set[str]
    """Those that the oracle checked."""
    importers: dict[str, set[str]]
    """By imported file. One file stands for each Go package."""
    unresolved_imports: set[tuple[str, str]]
    """A file, and the folder of a workspace package in which its import led to no source."""
    uses: dict[str, set[Place]]
    """By `PATH:Name` or `PATH:Class.method`, for the sample."""
    unresolved: dict[str, set[Place]]
    """By identifier, where the oracle could not say what it means."""


def load(project: Project, root: Path, work: Path) -> Truth:
    name = project.repository.replace("/", "+")
    cache = work / f"graph-truth/{name}-{project.commit[:12]}-{version(project.language)}.json"
    if not cache.exists():
        cache.parent.mkdir(parents=True, exist_ok=True)
        partial = cache.with_suffix(".partial")
        partial.write_text(json.dumps(ask(project.language, root, work / "graph-tools")))
        partial.replace(cache)
    found = json.loads(cache.read_text())

    def places(field: str) -> dict[str, set[Place]]:
        return {key: {(path, line) for path, line in it} for key, it in found[field].items()}

    return Truth(
        set(found["files"]),
        {path: set(importers) for path, importers in found["importers"].items()},
        {(path, folder) for path, folder in found.get("unresolved_imports", [])},
        places("uses"),
        places("unresolved"),
    )


def version(language: Language) -> str:
    sources = [HERE / "sample.py", *sorted(HERE.glob(SOURCES[language]))]
    pins = {"typescript": TYPESCRIPT, "python": " ".join(JEDI), "go": ""}[language]
    text = pins + "".join(it.read_text() for it in sources)
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def ask(language: Language, root: Path, tools: Path) -> dict[str, object]:
    for program in PROGRAMS[language]:
        if not shutil.which(program):
            sys.exit(f"the {language} oracle needs `{program}` on PATH")
    tracked = output(["git", "ls-files", "-z"], root).split("\0")
    files = [it for it in tracked if (root / it).is_file() and not (root / it).is_symlink()]
    tools.mkdir(parents=True, exist_ok=True)
    oracle = {"typescript": typescript, "python": python, "go": go}[language]
    found = json.loads(oracle(root, tools, json.dumps(files)))
    drawn = sample.shuffled(found["uses"])[: sample.SIZE]
    return {
        **found,
        "uses": {it: found["uses"][it] for it in drawn},
        "unresolved": {it: found["unresolved"].get(it, []) for it in map(sample.name_of, drawn)},
    }


def typescript(root: Path, tools: Path, files: str) -> str:
    prefix = tools / TYPESCRIPT.replace("@", "-")
    if not (prefix / "node_modules/typescript").is_dir():
        prefix.mkdir(exist_ok=True)
        output(["npm", "install", "--ignore-scripts", "--prefix", ".", TYPESCRIPT], prefix)
    command: list[str | Path] = ["node", "--max-old-space-size=6144", HERE / "typescript.cjs"]
    return output(command, root, files, NODE_PATH=str(prefix / "node_modules"))


def python(root: Path, tools: Path, files: str) -> str:
    packages = tools / "+".join(JEDI)
    if not (packages / "jedi").is_dir():
        output([sys.executable, "-m", "pip", "install", "--target", packages, *JEDI], tools)
    # -S hides installed packages from jedi, and -P hides the project's modules from Python.
    command = [sys.executable, "-S", "-P", "-m", "bench.oracles.python"]
    search = os.pathsep.join([str(packages), str(HERE.parent.parent)])
    cache = str(tools / "cache")
    return output(command, root, files, PYTHONPATH=search, PYTHONHASHSEED="0", XDG_CACHE_HOME=cache)


def go(root: Path, tools: Path, files: str) -> str:
    program = tools / "go-oracle"
    env = {"CGO_ENABLED": "0", "GOTOOLCHAIN": "local", "GOCACHE": str(tools / "cache/go")}
    output(["go", "build", "-o", program, *sorted(HERE.glob("*.go"))], tools, "", **env)
    goroot = output(["go", "env", "GOROOT"], tools).strip()
    # Build constraints select the same files on every machine.
    return output([program], root, files, GOROOT=goroot, GOOS="linux", GOARCH="amd64", **env)


def output(command: Sequence[str | Path], cwd: Path, stdin: str = "", **env: str) -> str:
    """The command's errors go to the terminal."""
    environment = {**os.environ, **env}
    return subprocess.check_output(command, input=stdin, cwd=cwd, env=environment, text=True)
