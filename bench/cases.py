"""Recall cases, and the built projects that they are asked in."""

import json
import os
import shutil
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench.harness import Context, timed

OWN_CASES = Path(__file__).with_name("cases")
CORPORA = Path.home() / ".cache/neuralmind-corpora"


@dataclass(frozen=True)
class Case:
    id: str
    set: str
    corpus: str
    prompt: str
    gold: tuple[str, ...]
    """The files that answer it; none if it should get silence."""
    edited: tuple[str, ...] = ()
    """The files that the agent has just edited."""


def folder_of(context: Context) -> Path:
    return context.cases or sys.exit("this benchmark needs --cases FOLDER; see docs/benchmarks.md")


def load(context: Context) -> list[Case]:
    """The cases in `--cases`, then our own."""
    files = [*sorted(folder_of(context).glob("*.jsonl")), *sorted(OWN_CASES.glob("*.jsonl"))]
    return [
        Case(r["id"], r["set"], r["corpus"], r["prompt"], (*r["gold"],), (*r.get("edited", ()),))
        for r in rows(files)
    ]


def rows(files: Iterable[Path]) -> list[dict[str, Any]]:
    return [json.loads(line) for file in files for line in file.read_bytes().splitlines() if line]


def release(context: Context, spec: str) -> Path:
    """A corpus's unpacked source, fetched by the script that comes with the cases."""
    fetcher = folder_of(context) / "corpus.py"
    line = timed([sys.executable, fetcher, CORPORA, spec], Path.cwd()).stdout
    return Path(line.rstrip("\n").partition("\t")[2])


def copy(context: Context, spec: str, folder: Path) -> Path:
    """A corpus's copy in `folder`, made of links to its files."""
    source = release(context, spec)
    project = folder / source.name
    if not project.is_dir():
        same_disk = folder.exists() and folder.stat().st_dev == source.stat().st_dev
        shutil.copytree(source, project, copy_function=os.link if same_disk else shutil.copy2)
    return project


def built(context: Context, spec: str) -> Path:
    """An up-to-date project of a corpus."""
    folder = context.work / "built"
    folder.mkdir(parents=True, exist_ok=True)
    project = copy(context, spec, folder)
    timed([context.binary, "build", project], project)
    return project
