"""Fits recall's weights to what the real hook measures, and cross-validates them through it.

It writes `weights.txt` into the work folder; copy that over guest/src/recall/weights.txt. Some
features build on the weights, so after a change build and fit again, until they settle.
"""

import re
import sys
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from bench import conversations, scores
from bench.conversations import FOLDS, NEVER_FITTED, SESSIONS
from bench.harness import Context, Report
from bench.models import Choice, Choices, Floats, fit_logistic, sigmoid
from bench.play import TRACE, Played, play

WEIGHTS = "NEURALMIND_RECALL_WEIGHTS"

# What a case of each set counts for, in each model. Ours are easier than the real ones, and the
# large sets would otherwise drown out the small.
CLARITY = {
    "swebench_lite": 1.0,
    "multiswe_dev": 1.0,
    "commits_dev": 1.0,
    "identifiers": 1.0,
    "questions": 3.0,
    "short": 2.0,
    "surfaces": 0.6,
    "other_languages": 0.7,
    "silence": 4.0,
    "off_topic": 1.0,
    "chores": 0.7,
    "other_languages_off_topic": 0.5,
    "idle_in_sessions": 0.3,
}
FILES = {
    "swebench_lite": 1.0,
    "multiswe_dev": 4.0,
    "commits_dev": 1.3,
    "identifiers": 0.4,
    "questions": 1.0,
    "short": 1.0,
    "surfaces": 0.5,
    "other_languages": 0.5,
    "follow_ups": 0.7,
    "new_topic": 0.3,
    SESSIONS: 0.7,
}
FILES_ONLY_READ = 0.4
"""A real turn counts again, by this much, with the files that it read as right too."""
NEED = {"commits_dev": 0.2, "follow_ups": 1.5, "new_topic": 0.3, "idle_in_sessions": 2.0}
USEFUL_BLOCK, BLOCK_WITH_THE_EDIT = 2.2, 3.4
"""Beside a wasted block in a real turn. These set how much recall says."""


def run(context: Context) -> Report:
    every = conversations.load(context)
    folds = conversations.folds(every)
    whole, *by_fold = fit_folds(play(context, every, lambda _: {TRACE: "1"}), folds)
    (context.work / "weights.txt").write_text(whole)
    held_out = play(context, every, lambda it: {WEIGHTS: by_fold[folds[it.project]]})
    return {"cross_validated": scores.by_set(held_out)}


def fit_folds(played: Sequence[Played], folds: Mapping[str, int]) -> list[str]:
    """A `weights.txt` from all projects, then one without each fold."""
    traces = [Trace(it) for it in played if it.trace and "files" in it.trace[0]]
    traces = [it for it in traces if it.set != NEVER_FITTED]
    check_coverage(traces)
    parts = [[it for it in traces if folds[it.played.project] != fold] for fold in range(FOLDS)]
    return [fit(some) for some in (traces, *parts)]


class Trace:
    """What the guest measured for one prompt."""

    def __init__(self, played: Played) -> None:
        first, *later = played.trace
        in_text = later[0] if later else {}
        self.played, self.set, self.basis = played, played.turn.set, first["basis"]
        self.names: Mapping[str, Sequence[str]] = first["features"]
        self.clarity, self.need = (self.table(it, [first[it]])[0] for it in ("clarity", "need"))
        self.paths = [file["path"] for file in first["files"]]
        values = [file["values"] | in_text.get(file["path"], {}) for file in first["files"]]
        self.files = self.table("clear", values)
        self.is_new = np.array([not file["opened"] for file in first["files"]], dtype=bool)
        self.definitions = [
            Choice(self.table("definition", [it["values"] for it in file["definitions"]]), right, 1)
            for file in first["files"]
            for right in [np.array([self.is_right(file["path"], it) for it in file["definitions"]])]
            if right.any()
        ]

    def table(self, model: str, rows: Sequence[Mapping[str, float]]) -> Floats:
        names = self.names[model]
        values = [[row.get(name, 0) for name in names] for row in rows]
        return np.array(values, dtype=float).reshape(-1, len(names))

    def is_right(self, path: str, definition: Mapping[str, Any]) -> bool:
        turn = self.played.turn
        if self.set == "identifiers" and path in self.played.needs.edited:
            return definition["name"] in re.findall(r"\w+", turn.prompt)
        first, last = definition["lines"]
        return scores.is_place(turn.lines, (path, first, last))

    def choices(self, clarity: float) -> list[Choice]:
        """Each feature comes twice, as it has a weight for clear messages and one for vague."""
        # An opened file that has kept its place is never the answer, and yet is no mistake.
        files, paths = self.files[self.is_new], np.array(self.paths)[self.is_new]
        values = np.hstack([files * clarity, files * (1 - clarity)])
        needs = self.played.needs
        answers = [(needs.edited, FILES.get(self.set, 0))]
        answers += [(needs.opened, FILES_ONLY_READ)] if self.set == SESSIONS else []
        every = [Choice(values, np.isin(paths, [*right]), it) for right, it in answers]
        return [it for it in every if it.importance and it.right.any()]

    def worth_of_a_block(self) -> tuple[bool, float]:
        """Whether it should have got one, and how much that counts."""
        needs, named = self.played.needs, {*self.paths[:5]}
        if self.set != SESSIONS:
            return bool(needs.edited), NEED.get(self.set, 0)
        if needs.opened & named:
            return True, BLOCK_WITH_THE_EDIT if needs.edited & named else USEFUL_BLOCK
        return False, 1


def check_coverage(traces: Sequence[Trace]) -> None:
    """A feature that no case shows would get a weight of 0 by default, and not by evidence."""
    tables = {
        "clarity": [it.clarity[None] for it in traces if it.set in CLARITY],
        "clear": [it.files for it in traces if it.set in FILES],
        "definition": [one.values for it in traces for one in it.definitions],
        "need": [it.need[None] for it in traces if it.basis == "Experience"],
    }
    for model, rows in tables.items():
        names = traces[0].names[model]
        shown = np.flatnonzero(np.abs(np.vstack([np.zeros(len(names)), *rows])).sum(axis=0))
        if missing := [name for place, name in enumerate(names) if place not in shown]:
            sys.exit(f"no case shows {', '.join(missing)} of the model `{model}`; add some that do")


def fit(traces: Sequence[Trace]) -> str:
    names = traces[0].names
    clarity = fit_logistic(
        np.array([it.clarity for it in traces]),
        np.array([bool(it.played.needs.edited) for it in traces]),
        np.array([CLARITY.get(it.set, 0) for it in traces]),
    )
    choices = [one for it in traces for one in it.choices(float(sigmoid(it.clarity @ clarity)))]
    # A feature's two weights are drawn together, so that each learns from the other's cases.
    same = np.eye(len(names["clear"]))
    penalty = np.block([[0.7 * same, -0.5 * same], [-0.5 * same, 0.7 * same]])
    clear, vague = np.split(Choices(choices).fit(penalty), 2)

    definitions = Choices([one for it in traces for one in it.definitions])
    experienced = [it for it in traces if it.basis == "Experience"]
    labels, importance = zip(*(it.worth_of_a_block() for it in experienced), strict=True)
    needs = np.array([it.need for it in experienced])
    weights = {
        "clarity": clarity,
        "clear": clear,
        "vague": vague,
        "definition": definitions.fit(0.5 * np.eye(len(names["definition"]))),
        "need": fit_logistic(needs, np.array(labels), np.array(importance)),
    }
    rows = [
        f"{model} {name} {weight:.2f}\n"
        for model, own in weights.items()
        for name, weight in zip(names[model], own, strict=True)
    ]
    return "".join(["# Written by `python -m bench fit`.\n", *rows])
