"""Judges `impact` against each language's own tools. Needs git, node, npm and go.

GRAPH_ONLY selects by repository, language, group or measure, as in `GRAPH_ONLY="tuning go uses"`.
"""

import json
import os
import statistics
import subprocess
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench.checkout import Checkout
from bench.harness import Context, Report, timed
from bench.oracles import sample, truth
from bench.oracles.projects import PROJECTS, Project
from bench.oracles.truth import Place, Truth

MEASURES = ("imports", "uses")
AT_ONCE = 2
WHOLE_FILE = 0
"""The line of an import edge, and of a use that is listed without one."""


@dataclass(frozen=True)
class Answer:
    """What `impact` listed for one file or symbol, less what the oracle cannot judge."""

    project: Project
    measure: str
    target: str
    true: set[Place]
    listed: set[Place]
    certain: set[Place]
    left_out: set[Place]
    left_out_certain: set[Place]
    truncated: bool
    unknown: bool
    """The command knew nothing of the target."""


def run(context: Context) -> Report:
    answers: list[Answer] = []
    report: Report = {}
    only = os.environ.get("GRAPH_ONLY", "").split()
    projects = selected([it for it in only if it not in MEASURES])
    measures = [it for it in MEASURES if it in only] or MEASURES
    context.work.mkdir(parents=True, exist_ok=True)
    with (
        (context.work / "graph-misses.jsonl").open("w") as tuning,
        # Apart, so that nobody reads them by accident.
        (context.work / "graph-misses-held-out.jsonl").open("w") as held_out,
    ):
        for project in projects:
            print(f"graph: {project.repository}", file=sys.stderr)
            checkout = Checkout(context, project.repository)
            checkout.move_to(project.commit)
            known = truth.load(project, checkout.root, context.work)
            own = judge(context, project, checkout.root, known, measures)
            for miss in (miss for answer in own for miss in misses(answer, checkout.root)):
                print(json.dumps(miss), file=held_out if project.held_out else tuning)
            report[project.repository] = {"files_checked": len(known.files), **figures(own)}
            answers += own
    for group in dict.fromkeys(it.group for it in projects):
        pool = [it for it in answers if it.project.group == group]
        for language in dict.fromkeys(it.project.language for it in pool):
            report[f"{group}_{language}"] = figures(
                [it for it in pool if it.project.language == language]
            )
        report[group] = figures(pool)
    return {**report, "overall": figures(answers)}


def selected(words: Sequence[str]) -> list[Project]:
    """Words of one kind add up, and kinds narrow each other: `tuning go python`."""
    chosen, unknown = list(PROJECTS), set(words)
    for kind in ("repository", "language", "group"):
        if wanted := {getattr(it, kind) for it in PROJECTS} & set(words):
            chosen = [it for it in chosen if getattr(it, kind) in wanted]
            unknown -= wanted
    if unknown or not chosen:
        sys.exit("GRAPH_ONLY takes OWNER/NAME, a language, tuning, held_out, imports or uses")
    return chosen


def judge(
    context: Context, project: Project, root: Path, known: Truth, measures: Sequence[str]
) -> list[Answer]:
    timed([context.binary, "build"], root)

    def answer(measure: str, target: str) -> Answer:
        reply = impact(context.binary, root, target)
        dependents = reply.get("dependents", [])
        if measure == "imports":
            true = {(path, WHOLE_FILE) for path in known.importers[target]}
            dependents = [{**it, "line": None} for it in dependents if it["relation"] == "imports"]
            unresolved = {
                (path, WHOLE_FILE)
                for path, folder in known.unresolved_imports
                if Path(target).is_relative_to(folder)
            }
        else:
            true, unresolved = known.uses[target], known.unresolved[sample.name_of(target)]
        listed = {(it["path"], it["line"] or WHOLE_FILE) for it in dependents}
        certain = {(it["path"], it["line"] or WHOLE_FILE) for it in dependents if it["certain"]}
        left_out = {it for it in listed - true if it in unresolved or it[0] not in known.files}
        return Answer(
            project,
            measure,
            target,
            true,
            listed=listed - left_out,
            certain=certain - left_out,
            left_out=left_out,
            left_out_certain=left_out & certain,
            truncated=reply.get("truncated", False),
            unknown=not reply,
        )

    targets = {"imports": sorted(known.importers), "uses": sorted(known.uses)}
    with ThreadPoolExecutor(AT_ONCE) as pool:
        asked = [pool.submit(answer, it, target) for it in measures for target in targets[it]]
        return [it.result() for it in asked]


def impact(binary: Path, root: Path, target: str) -> dict[str, Any]:
    command: list[str | Path] = [binary, "impact", root, target, "--json"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode not in (0, 1):
        sys.exit(f"impact {target} ended with {done.returncode}: {done.stderr}")
    return {} if done.returncode else dict(json.loads(done.stdout))


def misses(answer: Answer, root: Path) -> Iterator[Report]:
    """Each place once: `missed-as-certain` is listed, but not as certain."""
    unsure = answer.listed - answer.certain
    kinds = {
        "missed": answer.true - answer.listed,
        "missed-as-certain": answer.true & unsure if answer.measure == "uses" else set(),
        "wrong": unsure - answer.true,
        "wrong-as-certain": answer.certain - answer.true,
    }
    for kind, places in kinds.items():
        for path, line in sorted(places):
            lines = (root / path).read_text(errors="replace").split("\n") if line else []
            yield {
                "project": answer.project.repository,
                "measure": answer.measure,
                "target": answer.target,
                "path": path,
                "line": line or None,
                "kind": kind,
                "text": "".join(lines[line - 1 : line]).strip(),
            }


def figures(answers: list[Answer]) -> Report:
    imports = [it for it in answers if it.measure == "imports"]
    uses = [it for it in answers if it.measure == "uses"]
    return {
        "imports": scores([(it.true, it.listed, it.left_out) for it in imports]),
        "uses_certain": scores([(it.true, it.certain, it.left_out_certain) for it in uses]),
        "uses_all": scores([(it.true, it.listed, it.left_out) for it in uses]),
        "symbols": len(uses),
        "unknown_symbols": sum(it.unknown for it in uses),
        "unknown_files": sum(it.unknown for it in imports),
        "truncated_answers": sum(it.truncated for it in answers),
    }


def scores(rows: list[tuple[set[Place], set[Place], set[Place]]]) -> Report:
    """Percentages. A target for which nothing is listed has no precision to average."""
    precision = [(len(true & listed), len(listed)) for true, listed, _ in rows if listed]
    recall = [(len(true & listed), len(true)) for true, listed, _ in rows if true]
    return {
        "precision": pooled(precision),
        "recall": pooled(recall),
        "mean_precision": mean(precision),
        "mean_recall": mean(recall),
        "true": sum(whole for _, whole in recall),
        "listed": sum(whole for _, whole in precision),
        "left_out": sum(len(left_out) for _, _, left_out in rows),
    }


def pooled(shares: list[tuple[int, int]]) -> float | None:
    parts, wholes = sum(part for part, _ in shares), sum(whole for _, whole in shares)
    return round(100 * parts / wholes, 1) if shares else None


def mean(shares: list[tuple[int, int]]) -> float | None:
    percents = [100 * part / whole for part, whole in shares]
    return round(statistics.mean(percents), 1) if shares else None
