"""Scores what the real prompt hook injects, with the weights that it was built with."""

from bench import cases, chart, conversations, peers, scores
from bench.cases import Case
from bench.conversations import Turn
from bench.harness import Context, Report, Run, hook
from bench.play import Needs, Played, play

COMPARED_CORPUS = "pypi:django==3.2"
"""The peer takes minutes over a large project, so of the issues it gets this corpus's alone."""


def run(context: Context) -> Report:
    report = scores.by_set(play(context, conversations.load(context), lambda _: {}))

    every = cases.load(context)
    questions = [it for it in every if it.set == "questions"]
    issues = [it for it in every if it.set == "swebench_lite" and it.corpus == COMPARED_CORPUS]
    panels = {}
    for title, some in {"Short questions": questions, "Django 3.2 issues": issues}.items():
        projects = {corpus: cases.built(context, corpus) for corpus in {it.corpus for it in some}}
        fields = [(projects[it.corpus], {"prompt": it.prompt}) for it in some]
        runs = {
            "neuralmind": [hook(context.binary, at, "prompt-submit", it) for at, it in fields],
            "ripgrep": [as_block(*peers.ripgrep(projects[it.corpus], it.prompt)) for it in some],
        }
        if context.peer:
            peer = peers.PythonNeuralMind(context, context.peer)
            runs["Python NeuralMind"] = [peer.ask(case) for case in some]
        panels[title] = {
            tool: scores.score([played(case, it) for case, it in zip(some, own, strict=True)])
            for tool, own in runs.items()
        }
    (context.work / "accuracy.svg").write_text(chart.draw(panels))
    return report | {"beside_peers": panels}


def as_block(files: list[str], millis: float) -> Run:
    return Run("\n- ".join([scores.HEADING, *files]), millis)


def played(case: Case, run: Run) -> Played:
    gold = frozenset(case.gold)
    turn = Turn(case.set, case.prompt, case.gold)
    return Played(case.corpus, turn, Needs(gold, gold, not gold), run.stdout, run.millis)
