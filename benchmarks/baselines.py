"""The strong baseline for place and date: kernel ridge on TF-IDF character 2-5-grams and word 1-2-grams."""

from collections import Counter

import numpy as np
from scipy.linalg import inv
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_union

from varkit.corpus.groups import year_of
from varkit.learn.measures import error_rates

PENALTY = 0.1


class StrongBaseline:
    """Learns only the places that are scored, which makes its task easier than varkit's."""

    def fit(self, documents, places, dates=True):
        options = {"sublinear_tf": True, "min_df": 2, "dtype": np.float32}
        self.vectoriser = make_union(
            TfidfVectorizer(analyzer="char", ngram_range=(2, 5), **options),
            TfidfVectorizer(ngram_range=(1, 2), **options),
        )
        self.X = self.vectoriser.fit_transform([document.text for document in documents])
        kernel = (self.X @ self.X.T).toarray() / 2 + PENALTY * np.eye(len(documents), dtype=np.float32)

        self.places = np.array(sorted(places))
        labels = np.array([document.label("place") or "" for document in documents])
        self.placed = np.flatnonzero(np.isin(labels, self.places))
        belongs = labels[self.placed, None] == self.places
        inverse = inv(kernel[np.ix_(self.placed, self.placed)])
        self.place_duals = inverse @ belongs.astype(np.float32)
        left_out = belongs - self.place_duals / np.diag(inverse)[:, None]
        self.threshold = min(np.arange(0, 0.6, 0.01), key=lambda t: error_rates(left_out > t, belongs)[2].mean())
        if not dates:
            return self

        years = np.array([year_of(document) for document in documents])
        self.bins = np.arange(years.min(), years.max() + 1)
        soft = np.exp(-np.abs(years[:, None] - self.bins) / 15).astype(np.float32)
        self.mean_curve = soft.mean(axis=0)
        self.date_duals = np.linalg.solve(kernel, soft - self.mean_curve)
        return self

    def kernel(self, documents):
        return (self.vectoriser.transform([document.text for document in documents]) @ self.X.T).toarray() / 2

    def place_scores(self, kernel):
        return kernel[:, self.placed] @ self.place_duals

    def predict(self, documents):
        """The best places, which places accept each text, and the years."""
        kernel = self.kernel(documents)
        scores = self.place_scores(kernel)
        curves = np.maximum(kernel @ self.date_duals + self.mean_curve, 1e-6) ** 4
        years = self.bins[(curves.cumsum(axis=1) >= curves.sum(axis=1, keepdims=True) / 2).argmax(axis=1)]
        return self.places[scores.argmax(axis=1)], scores > self.threshold, years


def scored_places(documents):
    return {place for place, count in Counter(d.label("place") for d in documents).items() if place and count >= 10}


def split(documents, fold):
    """The training and the test documents of each fold."""
    for number in range(fold.max() + 1):
        yield tuple([documents[n] for n in np.flatnonzero(side)] for side in (fold != number, fold == number))


def baseline_scores(splits, places):
    """Accuracy, FRF and mean date error over pairs of training and test documents."""
    tested = [document for _, test in splits for document in test]
    answers = [StrongBaseline().fit(train, places).predict(test) for train, test in splits]
    best, accepted, years = map(np.concatenate, zip(*answers, strict=True))
    truth = np.array([document.label("place") or "" for document in tested])
    belongs = truth[:, None] == np.array(sorted(places))
    rows, columns = belongs.any(axis=1), belongs.any(axis=0)
    frf = error_rates(accepted[rows][:, columns], belongs[rows][:, columns])[2].mean()
    return (best == truth)[rows].mean(), frf, np.abs(years - [year_of(document) for document in tested]).mean()
