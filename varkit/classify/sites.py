"""Where the known places lie, and where between them a text from an unknown one may belong."""

from dataclasses import dataclass, field

import numpy as np

from varkit.arrays import Floats, Indices
from varkit.corpus import geography
from varkit.learn.estimator import Estimator

LEVEL = 0.9
LEAST_RADIUS_KM = 5  # a town has an extent
NEIGHBOURHOODS = (0.03, 0.1, 0.3)  # as shares of the usual distance between two texts


@dataclass(eq=False, repr=False)
class Sites(Estimator):
    """A place without coordinates has the zero vector."""

    vectors_: Floats = field(init=False)
    usual_distance_: float = field(init=False)
    stranger_errors_: Floats = field(init=False)

    @classmethod
    def of(cls, labels: Indices, sizes: Indices, positions: Floats) -> "Sites | None":
        """None unless most texts have coordinates, and of more than one place."""
        sites = cls()
        sites.vectors_ = geography.median_vectors(labels, len(sizes), positions)
        located = sizes * sites.vectors_.any(axis=1)
        distances = sites._distances().reshape(1, -1)
        pairs = np.outer(located, located).reshape(1, -1) * (distances > 0.1)
        if not pairs.any() or located.sum() <= sizes.sum() / 2:
            return None
        sites.usual_distance_ = float(geography.weighted_quantile(distances, pairs, 0.5)[0])
        sites.stranger_errors_ = np.array([sites.usual_distance_])
        return sites

    def calibrate(self, shares: Floats, labels: Indices) -> None:
        """From the shares of texts whose place, in `labels`, was hidden."""
        tried = self.vectors_[labels].any(axis=1)
        if tried.any():
            errors = geography.kilometres(self._by_dialect(shares[tried]), self.vectors_[labels[tried]])
            self.stranger_errors_ = np.quantile(errors, np.linspace(0.01, 0.99, 50))

    def neighbour_signs(self, shares: Floats, sizes: Indices) -> list[Floats]:
        """A place is likelier when its neighbours score well, which is what helps a place with few texts."""
        distances, signs = self._distances(), []
        for reach in NEIGHBOURHOODS:
            nearness = np.exp(-np.minimum(distances / (reach * self.usual_distance_), 30)).astype(np.float32)
            signs += [shares @ nearness, np.log(sizes / sizes.sum() @ nearness + 1e-4)]
        return signs

    def locate(self, probabilities: Floats, shares: Floats) -> Floats:
        """Latitude, longitude and radius: the middle of all possibilities, and what holds nine tenths of them.

        The last column of `probabilities` is for a place that is not among the sites. A text that may well be from
        a known place without coordinates gets NaN.
        """
        known = probabilities[:, :-1] * self.vectors_.any(axis=1)
        unknown = np.maximum(1 - known.sum(axis=1, keepdims=True), 1e-12)
        dialect = self._by_dialect(shares)
        middle = geography.on_surface(known @ self.vectors_ + unknown * dialect)
        distances = [
            geography.kilometres(middle[:, None], self.vectors_),
            np.hypot(geography.kilometres(middle, dialect)[:, None], self.stranger_errors_),
        ]
        spread = np.repeat(unknown / len(self.stranger_errors_), len(self.stranger_errors_), axis=1)
        radius = geography.weighted_quantile(np.hstack(distances), np.hstack([known, spread]), LEVEL)
        unplaced = probabilities[:, :-1] @ ~self.vectors_.any(axis=1) > 1 - LEVEL
        found = np.column_stack([geography.to_positions(middle), np.maximum(radius, LEAST_RADIUS_KM)])
        return np.where(unplaced[:, None], np.nan, found)

    def _by_dialect(self, shares: Floats) -> Floats:
        """Where a text would lie between the known places, if it is from none of them."""
        excess = np.maximum(shares - np.median(shares, axis=1, keepdims=True), 0)
        return geography.centre(excess**2 + 1e-9, self.vectors_)

    def _distances(self) -> Floats:
        cosines = np.clip(self.vectors_ @ self.vectors_.T, -1, 1)
        np.fill_diagonal(cosines, 1)
        return geography.EARTH_RADIUS_KM * np.arccos(cosines)
