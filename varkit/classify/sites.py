"""Where the known places lie, and where between them a text from an unknown one may belong."""

from dataclasses import dataclass, field

import numpy as np

from varkit.arrays import Floats, Indices
from varkit.corpus import geography
from varkit.learn.estimator import Estimator
from varkit.storage.records import stored_as

LEVEL = 0.9
ANYWHERE = 0.6  # the probability that a wholly atypical text's scores say nothing of its position
LEAST_RADIUS_KM = 5  # a town has an extent
BANDWIDTHS = (0.03, 0.1, 0.3)  # as shares of the median distance between two texts


@stored_as(median_distance_="usual_distance_", unseen_errors_="stranger_errors_")
@dataclass(eq=False, repr=False)
class Sites(Estimator):
    """A place without coordinates has the zero vector."""

    vectors_: Floats = field(init=False)  # (places, 3), on the unit sphere
    median_distance_: float = field(init=False)
    unseen_errors_: Floats = field(init=False)  # quantiles of the error in kilometres, for texts from unseen places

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
        sites.median_distance_ = float(geography.weighted_quantile(distances, pairs, 0.5)[0])
        sites.unseen_errors_ = np.array([sites.median_distance_])
        return sites

    def calibrate(self, scores: Floats, labels: Indices) -> None:
        """From the scores of texts whose place, in `labels`, was hidden."""
        located = self.vectors_[labels].any(axis=1)
        if located.any():
            errors = geography.kilometres(self._interpolate(scores[located]), self.vectors_[labels[located]])
            self.unseen_errors_ = np.quantile(errors, np.linspace(0.01, 0.99, 50))

    def neighbour_features(self, scores: Floats, sizes: Indices) -> list[Floats]:
        """Scores and priors, kernel-smoothed over the map. They help a place with few texts."""
        distances, features = self._distances(), []
        for bandwidth in BANDWIDTHS:
            kernel = np.exp(-np.minimum(distances / (bandwidth * self.median_distance_), 30)).astype(np.float32)
            features += [scores @ kernel, np.log(sizes / sizes.sum() @ kernel + 1e-4)]
        return features

    def locate(self, probabilities: Floats, scores: Floats, atypicality: Floats) -> Floats:
        """Latitude, longitude and radius: the middle of all possibilities, and what holds nine tenths of them.

        The last column of `probabilities` is for a place that is not among the sites. A text that may well be from
        a known place without coordinates gets NaN. An atypical text may as well be from any of the sites.
        """
        located, weight = self.vectors_.any(axis=1), ANYWHERE * atypicality[:, None]
        known = ((1 - weight) * probabilities[:, :-1] + weight / located.sum()) * located
        unknown = np.maximum(1 - known.sum(axis=1, keepdims=True), 1e-12)
        dialect = self._interpolate(scores)
        middle = geography.on_surface(known @ self.vectors_ + unknown * dialect)
        distances = [
            geography.kilometres(middle[:, None], self.vectors_),
            np.hypot(geography.kilometres(middle, dialect)[:, None], self.unseen_errors_),
        ]
        spread = np.repeat(unknown / len(self.unseen_errors_), len(self.unseen_errors_), axis=1)
        radius = geography.weighted_quantile(np.hstack(distances), np.hstack([known, spread]), LEVEL)
        unplaced = probabilities[:, :-1] @ ~self.vectors_.any(axis=1) > 1 - LEVEL
        found = np.column_stack([geography.to_positions(middle), np.maximum(radius, LEAST_RADIUS_KM)])
        return np.where(unplaced[:, None], np.nan, found)

    def _interpolate(self, scores: Floats) -> Floats:
        """Where a text would lie between the known places, if it is from none of them."""
        excess = np.maximum(scores - np.median(scores, axis=1, keepdims=True), 0)
        return geography.centre(excess**2 + 1e-9, self.vectors_)

    def _distances(self) -> Floats:
        cosines = np.clip(self.vectors_ @ self.vectors_.T, -1, 1)
        np.fill_diagonal(cosines, 1)
        return geography.EARTH_RADIUS_KM * np.arccos(cosines)
