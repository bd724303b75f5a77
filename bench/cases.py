"""Recall cases, and the built projects that they are asked in."""

import json
import os
import re
import shutil
import sys
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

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

    @property
    def project(self) -> str:
        """Its corpus without the version."""
        return re.split("==|@", self.corpus)[0]


def folder_of(context: Context) -> Path:
    return context.cases or sys.exit("this benchmark needs --cases FOLDER; see docs/benchmarks.md")


def load(context: Context) -> list[Case]:
    """The cases in `--cases`, then our own."""
    files = [*sorted(folder_of(context).glob("*.jsonl")), *sorted(OWN_CASES.glob("*.jsonl"))]
    lines = [line for file in files for line in file.read_text(encoding="utf-8").split("\n")]
    rows = [json.loads(line) for line in lines if line]
    return [Case(r["id"], r["set"], r["corpus"], r["prompt"], tuple(r["gold"])) for r in rows]


def by_set(cases: Iterable[Case]) -> dict[str, list[Case]]:
    sets = defaultdict(list)
    for case in cases:
        sets[case.set].append(case)
    return sets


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


def built(context: Context, cases: Iterable[Case]) -> dict[str, Path]:
    """An up-to-date project for each corpus of `cases`."""
    folder = context.work / "built"
    folder.mkdir(parents=True, exist_ok=True)
    specs = sorted({case.corpus for case in cases})
    projects = {spec: copy(context, spec, folder) for spec in specs}
    for project in projects.values():
        timed([context.binary, "build", project], project)
    return projects
