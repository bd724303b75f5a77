"""Scores what the real prompt hook injects. Silence counts as a miss."""

import re
import statistics
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from bench import cases, chart, peers
from bench.cases import Case
from bench.harness import Context, Report, Run, hook

FENCED = re.compile(r"(?ms)^(`{3,})[^\n]*\n.*?^\1$")
COMPARED_CORPUS = "pypi:django==3.2"
"""The peer takes minutes over a large project, so of the issues it gets this corpus's alone."""


@dataclass(frozen=True)
class Answer:
    case: Case
    files: list[str]
    millis: float
    block: str = ""

    @classmethod
    def of(cls, case: Case, run: Run) -> "Answer":
        return cls(case, named_files(run.stdout), run.millis, run.stdout)

    def excerpted(self) -> str | None:
        found = re.search(r"(?m)^From (.+), lines \d+-\d+:$", self.block)
        return found[1] if found else None


def run(context: Context) -> Report:
    every = cases.load(context)
    projects = cases.built(context, every)
    ours = {case: ask(context, projects[case.corpus], case) for case in every}
    sets = cases.by_set(every)
    report: Report = {name: score([ours[case] for case in some]) for name, some in sets.items()}

    issues = [case for case in sets["swebench_lite"] if case.corpus == COMPARED_CORPUS]
    panels = {}
    for title, some in {"Short questions": sets["questions"], "Django 3.2 issues": issues}.items():
        searched = [Answer(it, *peers.ripgrep(projects[it.corpus], it.prompt)) for it in some]
        tools = {"neuralmind": score([ours[case] for case in some]), "ripgrep": score(searched)}
        if context.peer:
            peer = peers.PythonNeuralMind(context, context.peer)
            tools["Python NeuralMind"] = score([Answer.of(case, peer.ask(case)) for case in some])
        panels[title] = tools
    (context.work / "accuracy.svg").write_text(chart.draw(panels))
    return report | {"beside_peers": panels}


def ask(context: Context, project: Path, case: Case) -> Answer:
    fields = {"session_id": case.id, "prompt": case.prompt}
    unlearned = {"NEURALMIND_NO_LEARN": "1"}
    return Answer.of(case, hook(context.binary, project, "prompt-submit", fields, unlearned))


def named_files(context: str) -> list[str]:
    block = FENCED.sub("", context.partition("## NeuralMind associative recall")[2])
    block = block.partition("\n## ")[0]
    docs = [doc for line in re.findall(r"(?m)^Docs: (.*)", block) for doc in line.split(", ")]
    return list(dict.fromkeys(re.findall(r"(?m)^- (.+?)(?::(?: |$)|$)", block) + docs))


def score(answers: list[Answer]) -> dict[str, float]:
    row = {"cases": len(answers), "silent": percent(not it.files for it in answers)}
    if answers[0].case.gold:
        for k in (1, 5):
            row[f"hit@{k}"] = percent(bool({*it.case.gold} & {*it.files[:k]}) for it in answers)
        if shown := [it for it in answers if it.excerpted()]:
            row["excerpt_shown"] = round(100 * len(shown) / len(answers), 1)
            row["excerpt_right"] = percent(it.excerpted() in it.case.gold for it in shown)
        row["mean_chars"] = round(statistics.mean(len(it.block) for it in answers))
    return row | {"median_ms": round(statistics.median(it.millis for it in answers), 1)}


def percent(outcomes: Iterable[bool]) -> float:
    return round(100 * statistics.fmean(outcomes), 1)
