"""Fits recall's weights, cross-validates them by project, and shows what each feature adds.

It writes `weights.rs` into the work folder; copy that over guest/src/recall/weights.rs. The
similarity looks at the best files, so after a change to the ranking, build and fit once more.
"""

import json
import zlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from bench import cases
from bench.accuracy import percent
from bench.cases import Case
from bench.harness import Context, Report, timed
from bench.models import Flags, Floats, Lists, fit_logistic, fit_ranking, sigmoid, softmax

FOLDS = 6
MIN_SIMILARITY = 0.35
HELD_OUT = "unseen_off_topic"
"""Never fitted to."""
IMPORTANCE = {"multiswe_dev": 1.5, "short": 0.7, "identifiers": 0.4}
"""Of a case in the ranking's fit, if not 1. Few cases are not Python, and ours are easier."""

Signals = dict[str, float]


@dataclass(frozen=True)
class Trace:
    case: Case
    similarity: Signals
    files: dict[str, Signals]


def run(context: Context) -> Report:
    every = [case for case in cases.load(context) if case.set != HELD_OUT]
    projects = cases.built(context, every)
    traces = [trace(context, projects[case.corpus], case) for case in every]
    return fit(traces, context.work / "weights.rs")


def trace(context: Context, project: Path, case: Case) -> Trace:
    def values(signals: dict[str, Signals]) -> Signals:
        return {name: signal["value"] for name, signal in signals.items()}

    flags = ["--explain", "--json", "--candidates", "100"]
    answer = timed([context.binary, "query", *flags, "--", project, case.prompt], project)
    found = json.loads(answer.stdout)["trace"]
    files = {file["path"]: values(file["signals"]) for file in found["files"]}
    return Trace(case, values(found["similarity"]), files)


def fit(traces: list[Trace], out: Path) -> Report:
    gate = Gate(traces)
    answered = np.array([bool(it.case.gold) for it in traces])
    ranker = Ranker([it for it in traces if it.case.gold])
    speaks = gate.cross_validate(gate.names) >= MIN_SIMILARITY
    places, loss = ranker.cross_validate(ranker.names)
    places = np.where(speaks[answered], places, np.inf)

    sets: dict[str, Report] = {}
    for name in dict.fromkeys(it.case.set for it in traces):
        chosen = np.array([it.case.set == name for it in traces])
        sets[name] = {"cases": int(chosen.sum()), "silent": percent(~speaks[chosen])}
        if (own := places[chosen[answered]]).size:
            sets[name] |= {"hit@1": percent(own < 1), "hit@5": percent(own < 5)}

    def without(names: list[str], name: str) -> list[str]:
        return [other for other in names if other != name]

    out.write_text(source({"RANKING": ranker.weights(), "SIMILARITY": gate.weights()}))
    return {
        "cross_validated": sets,
        "ranking_loss": round(loss, 3),
        "ranking_loss_added_without": {
            name: round(ranker.cross_validate(without(ranker.names, name))[1] - loss, 4)
            for name in ranker.names
        },
        "similarity_loss": round(gate.loss(gate.names), 3),
        "similarity_loss_added_without": {
            name: round(gate.loss(without(gate.names, name)) - gate.loss(gate.names), 4)
            for name in gate.names
        },
    }


class Ranker:
    def __init__(self, traces: list[Trace]) -> None:
        self.names = names_in(signals for it in traces for signals in it.files.values())
        shape = (len(traces), max(len(it.files) for it in traces))
        values = np.zeros((*shape, len(self.names)))
        self.lists = Lists(values, np.zeros(shape, bool), np.zeros(shape, bool))
        for row, it in enumerate(traces):
            for column, (path, signals) in enumerate(it.files.items()):
                values[row, column] = [signals.get(name, 0) for name in self.names]
                self.lists.present[row, column] = True
                self.lists.right[row, column] = path in it.case.gold
        self.importance = np.array([IMPORTANCE.get(it.case.set, 1) for it in traces])
        folds = project_folds(it.case for it in traces)
        self.folds = np.array([folds[it.case.project] for it in traces])

    def weights(self) -> Signals:
        return dict(zip(self.names, fit_ranking(self.lists, self.importance), strict=True))

    def cross_validate(self, names: list[str]) -> tuple[Floats, float]:
        """Each case's first right place, from 0, and the mean loss, with its project left out."""
        present, right = self.lists.present, self.lists.right
        values = self.lists.values[:, :, np.isin(self.names, names)].copy()
        scores = np.zeros(present.shape)
        for fold in range(FOLDS):
            left_out = self.folds == fold
            weights = fit_ranking(Lists(values, present, right), self.importance * ~left_out)
            scores[left_out] = values[left_out] @ weights
        best = np.where(right, scores, -np.inf).max(axis=1, keepdims=True)
        places = np.where(right.any(axis=1), (present & ~right & (scores >= best)).sum(1), np.inf)
        # The floor keeps a case that was never shortlisted from counting without limit.
        losses = -np.log((softmax(scores, present) * right).sum(axis=1) + 0.002)
        return places, float(np.average(losses, weights=self.importance))


class Gate:
    """Whether to speak at all. A prompt that matches nothing gets silence without it."""

    def __init__(self, traces: list[Trace]) -> None:
        self.names = names_in(it.similarity for it in traces)
        self.values = np.array([[it.similarity.get(n, 0) for n in self.names] for it in traces])
        self.labels: Flags = np.array([bool(it.case.gold) for it in traces])
        self.matches = self.values.any(axis=1)
        projects = project_folds(it.case for it in traces if it.case.gold)
        # An off-topic prompt is asked in several projects, so it is left out by its text.
        self.folds = np.array(
            [
                projects[case.project] if case.gold else zlib.crc32(case.prompt.encode()) % FOLDS
                for case in (it.case for it in traces)
            ]
        )

    def weights(self) -> Signals:
        fitted = fit_logistic(self.values, self.labels, self.matches.astype(float))
        return dict(zip(self.names, fitted, strict=True))

    def cross_validate(self, names: list[str]) -> Floats:
        values, odds = self.values[:, np.isin(self.names, names)], np.zeros(len(self.labels))
        for fold in range(FOLDS):
            left_out = self.folds == fold
            weights = fit_logistic(values, self.labels, (self.matches & ~left_out).astype(float))
            odds[left_out] = values[left_out] @ weights
        return sigmoid(odds) * self.matches

    def loss(self, names: list[str]) -> float:
        chance = self.cross_validate(names)
        return float(-np.log(np.where(self.labels, chance, 1 - chance) + 0.002).mean())


def names_in(signals: Iterable[Signals]) -> list[str]:
    return sorted({name for some in signals for name in some})


def project_folds(some: Iterable[Case]) -> dict[str, int]:
    """Folds of about equal size, with every release of a project in one."""
    sizes, folds = [0] * FOLDS, {}
    for project, count in Counter(case.project for case in some).most_common():
        folds[project] = sizes.index(min(sizes))
        sizes[folds[project]] += count
    return folds


def source(tables: dict[str, Signals]) -> str:
    lines = ["//! Written by `python -m bench fit`."]
    for name, weights in tables.items():
        rows = [f'    ("{feature}", {weight:.1f}),' for feature, weight in weights.items()]
        lines += ["", f"pub const {name}: &[(&str, f32)] = &[", *rows, "];"]
    return "\n".join(lines) + "\n"
