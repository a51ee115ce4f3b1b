"""Stochastic gradient descent with adaptive steps. Each optimiser changes its `weights` in place."""

import numpy as np

from varkit.arrays import Array


class Adam:
    """Kingma and Ba (2015), for dense weights, with decay rates of 0.9 and 0.99."""

    def __init__(self, weights: Array, epsilon: float) -> None:
        self.weights, self.epsilon, self.steps = weights, epsilon, 0
        self.mean, self.square = np.zeros_like(weights), np.zeros_like(weights)

    def step(self, gradient: Array, rate: float) -> None:
        self.steps += 1
        self.mean += 0.1 * (gradient - self.mean)
        self.square += 0.01 * (gradient * gradient - self.square)
        rate *= (1 - 0.99**self.steps) ** 0.5 / (1 - 0.9**self.steps)
        self.weights -= rate * self.mean / (np.sqrt(self.square) + self.epsilon)

    def flush_to_zero(self) -> None:
        """An idle unit decays into denormal numbers, which are slow."""
        for values, least in ((self.weights, 1e-6), (self.mean, 1e-12), (self.square, 1e-24)):
            values[np.abs(values) < least] = 0


class AdaGrad:
    """Duchi, Hazan and Singer (2011), for a table of which a batch uses few rows. A rare row takes large steps.

    `weights` is (rows,) or (rows, width), with one accumulator for each row. Its `initial` value damps the first steps.
    """

    def __init__(self, weights: Array, initial: float) -> None:
        self.weights, self.squares = weights, np.full(len(weights), initial, weights.dtype)

    def step(self, rows: Array, gradients: Array, rate: float) -> None:
        """For a number in each row. A row may occur more than once."""
        np.add.at(self.squares, rows, gradients**2)
        np.subtract.at(self.weights, rows, rate * gradients / np.sqrt(self.squares.take(rows)))

    def step_vectors(self, rows: Array, gradients: Array, rate: float) -> None:
        """For a vector in each row. The rows are distinct, and `gradients` (rows, width) is overwritten."""
        self.squares[rows] += np.einsum("ij,ij->i", gradients, gradients) / gradients.shape[1]
        gradients *= (rate / np.sqrt(self.squares[rows]))[:, None]
        self.weights[rows] -= gradients
