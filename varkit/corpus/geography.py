"""Distances on the ground."""

from collections.abc import Sequence

import numpy as np

from varkit.arrays import Floats, Indices
from varkit.corpus.document import Document, Position

EARTH_RADIUS_KM = 6371


def to_vectors(positions: Floats) -> Floats:
    lat, lon = np.radians(positions).T
    return np.stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)], axis=-1)


def to_positions(vectors: Floats) -> Floats:
    x, y, z = vectors.T
    return np.degrees(np.stack([np.arctan2(z, np.hypot(x, y)), np.arctan2(y, x)], axis=-1))


def median_vectors(groups: Indices, count: int, positions: Floats) -> Floats:
    """Each group lies at the median of its texts' positions. One with only NaN has the zero vector."""
    vectors, medians = to_vectors(positions), np.zeros((count, 3))
    placed = np.where(np.isnan(positions[:, 0]), -1, groups)
    for group in np.unique(placed[placed >= 0]):
        medians[group] = on_surface(np.quantile(vectors[placed == group], 0.5, 0, method="lower"))
    return medians


def positions_of(vectors: Floats) -> list[Position | None]:
    found = zip(to_positions(vectors).round(4).tolist(), vectors, strict=True)
    return [Position(*at) if vector.any() else None for at, vector in found]


def kilometres(first: Floats, second: Floats) -> Floats:
    """Between unit vectors, which broadcast."""
    chord = np.linalg.norm(first - second, axis=-1)
    return 2 * EARTH_RADIUS_KM * np.arcsin(np.minimum(chord / 2, 1))


def centre(weights: Floats | Indices, vectors: Floats) -> Floats:
    """For each row of weights, the weighted mean of the unit vectors, back on the surface."""
    return on_surface(weights @ vectors)


def on_surface(vectors: Floats) -> Floats:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


def weighted_quantile(values: Floats, weights: Floats | Indices, level: float) -> Floats:
    """Along rows."""
    order = np.argsort(values, axis=1)
    reached = np.take_along_axis(weights, order, 1).cumsum(axis=1) >= level * weights.sum(axis=1, keepdims=True)
    rows = np.arange(len(values))
    return values[rows, order[rows, reached.argmax(axis=1)]]


def given_positions(documents: Sequence[Document]) -> Floats:
    return np.array([document.position or (np.nan, np.nan) for document in documents])
