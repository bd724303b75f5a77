"""The two linear models of recall, fitted by Newton's method with an L2 penalty."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

PENALTY = 0.5
MAX_STEPS = 40


@dataclass(frozen=True)
class Lists:
    """Each case's candidate files, padded to one length."""

    values: Floats
    """By case, file and feature."""
    present: Flags
    right: Flags


def softmax(scores: Floats, among: Flags) -> Floats:
    scores = np.where(among, scores, -1e9)
    odds = np.exp(scores - scores.max(axis=1, keepdims=True)) * among
    return np.asarray(odds / np.maximum(odds.sum(axis=1, keepdims=True), 1e-30))


def fit_ranking(lists: Lists, importance: Floats) -> Floats:
    """Weights that give the right files the greatest share of a softmax over each list."""
    importance = importance * lists.right.any(axis=1)
    flat = lists.values.reshape(-1, lists.values.shape[2])

    def slopes(weights: Floats) -> tuple[Floats, Floats]:
        scores = lists.values @ weights
        given = softmax(scores, lists.present) * importance[:, None]
        wanted = softmax(scores, lists.right) * importance[:, None]
        means = np.einsum("cf,cfk->ck", softmax(scores, lists.present), lists.values)
        spread = (flat * given.reshape(-1, 1)).T @ flat - (means * importance[:, None]).T @ means
        return (given - wanted).ravel() @ flat, spread

    return minimise(slopes, flat.shape[1])


def sigmoid(odds: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-odds)))


def fit_logistic(values: Floats, labels: Flags, importance: Floats) -> Floats:
    def slopes(weights: Floats) -> tuple[Floats, Floats]:
        chance = sigmoid(values @ weights)
        spread = (values.T * (importance * chance * (1 - chance))) @ values
        return (importance * (chance - labels)) @ values, spread

    return minimise(slopes, values.shape[1])


def minimise(slopes: Callable[[Floats], tuple[Floats, Floats]], size: int) -> Floats:
    """`slopes` gives a loss's gradient and curvature. Long steps are cut short."""
    weights = np.zeros(size)
    for _ in range(MAX_STEPS):
        gradient, curvature = slopes(weights)
        step = np.linalg.solve(curvature + PENALTY * np.eye(size), gradient + PENALTY * weights)
        longest = np.abs(step).max()
        weights = weights - step / max(1, longest / 1.5)
        if longest < 0.005:
            break
    return weights
