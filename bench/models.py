"""The two kinds of linear model in recall, fitted by Newton's method with a quadratic penalty."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

MAX_STEPS = 40
HOPELESS = 0.003
"""A right answer with less than this share of the odds is given up, so that it sways nothing."""


@dataclass(frozen=True)
class Choice:
    """Some candidates, of which at least one is right."""

    values: Floats
    """By candidate and feature."""
    right: Flags
    importance: float


class Choices:
    """Many choices, laid end to end."""

    def __init__(self, choices: Sequence[Choice]) -> None:
        self.values = np.vstack([it.values for it in choices])
        self.right = np.concatenate([it.right for it in choices])
        self.importance = np.array([it.importance for it in choices])
        self.sizes = np.array([len(it.right) for it in choices])
        self.starts = np.cumsum(self.sizes) - self.sizes

    def fit(self, penalty: Floats) -> Floats:
        """Weights that give the right candidates the greatest share of a softmax over each list."""

        def slopes(weights: Floats) -> tuple[Floats, Floats]:
            given = self.shares(weights)
            held = self.sums(given * self.right) + 1e-30
            wanted = given * self.right / np.repeat(held, self.sizes)
            importance = self.importance * held / (held + HOPELESS)
            each = np.repeat(importance, self.sizes)
            weighed = self.values * given[:, None]
            means = self.sums(weighed)
            spread = (weighed.T * each) @ self.values - (means.T * importance) @ means
            return ((given - wanted) * each) @ self.values, spread

        return minimise(slopes, penalty)

    def shares(self, weights: Floats) -> Floats:
        scores = self.values @ weights
        odds = np.exp(scores - np.repeat(np.maximum.reduceat(scores, self.starts), self.sizes))
        return np.asarray(odds / np.repeat(self.sums(odds), self.sizes))

    def sums(self, values: Floats) -> Floats:
        return np.add.reduceat(values, self.starts)


def sigmoid(odds: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-odds)))


def fit_logistic(values: Floats, labels: Flags, importance: Floats) -> Floats:
    def slopes(weights: Floats) -> tuple[Floats, Floats]:
        chance = sigmoid(values @ weights)
        spread = (values.T * (importance * chance * (1 - chance))) @ values
        return (importance * (chance - labels)) @ values, spread

    return minimise(slopes, 0.5 * np.eye(values.shape[1]))


def minimise(slopes: Callable[[Floats], tuple[Floats, Floats]], penalty: Floats) -> Floats:
    """`slopes` gives a loss's gradient and curvature. Long steps are cut short."""
    weights = np.zeros(len(penalty))
    for _ in range(MAX_STEPS):
        gradient, curvature = slopes(weights)
        step = np.linalg.solve(curvature + penalty, gradient + penalty @ weights)
        longest = np.abs(step).max()
        weights = weights - step / max(1, longest / 1.5)
        if longest < 0.01:
            break
    return weights
