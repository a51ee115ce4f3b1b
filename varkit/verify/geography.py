"""Distances on the ground, and a position with a radius for a text that may come from anywhere."""

import numpy as np

from varkit.verify.estimator import Floats

EARTH_RADIUS_KM = 6371
LEVEL = 0.9
LEAST_RADIUS_KM = 5  # a town has an extent


def to_vectors(positions: Floats) -> Floats:
    lat, lon = np.radians(positions).T
    return np.stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)], axis=-1)


def to_positions(vectors: Floats) -> Floats:
    x, y, z = vectors.T
    return np.degrees(np.stack([np.arctan2(z, np.hypot(x, y)), np.arctan2(y, x)], axis=-1))


def kilometres(first: Floats, second: Floats) -> Floats:
    """Between unit vectors, which broadcast."""
    chord = np.linalg.norm(first - second, axis=-1)
    return np.asarray(2 * EARTH_RADIUS_KM * np.arcsin(np.minimum(chord / 2, 1)))


def centre(weights: Floats, vectors: Floats) -> Floats:
    """For each row of weights, the weighted mean of the unit vectors, back on the surface."""
    mean = weights @ vectors
    return np.asarray(mean / np.maximum(np.linalg.norm(mean, axis=-1, keepdims=True), 1e-12))


def weighted_quantile(values: Floats, weights: Floats, level: float) -> Floats:
    """Along rows."""
    order = np.argsort(values, axis=1)
    reached = np.take_along_axis(weights, order, 1).cumsum(axis=1) >= level * weights.sum(axis=1, keepdims=True)
    rows = np.arange(len(values))
    return np.asarray(values[rows, order[rows, reached.argmax(axis=1)]])
