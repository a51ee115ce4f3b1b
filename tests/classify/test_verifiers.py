import numpy as np
import pytest
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline

from tests.learn.test_ridge import random_matrix
from varkit import Dater, Features, InputError, UsageError, Verifier
from varkit.classify.evaluation.scoring import sliding_windows
from varkit.classify.features.vectoriser import FEATURES
from varkit.classify.methods.catalogue import METHODS
from varkit.classify.methods.thesis import NearestNeighbour, profile_scores
from varkit.corpus.geography import kilometres, to_vectors
from varkit.learn import training_set as training
from varkit.learn.folds import stratified_group_folds
from varkit.learn.measures import best_threshold, error_rates


def places(documents):
    return [document.label("place") for document in documents]


def years(documents):
    return np.array([document.date.year for document in documents])


@pytest.fixture(scope="module")
def matrices(charters, unknowns):
    features = Features("trigrams,variants,rules", "thesis")
    return features.fit_transform(charters), features.transform(unknowns), features.bounds_


@pytest.mark.parametrize("method", METHODS)
def test_every_verifier_conforms(method, matrices, charters, unknowns):
    X, unknown, bounds = matrices
    verifier = Verifier(method, bounds)
    assert is_classifier(verifier)
    with pytest.raises(NotFittedError):
        verifier.predict(unknown)
    assert verifier.fit(X, places(charters)) is verifier
    assert verifier.score(unknown, places(unknowns)) > 0.7
    probabilities = verifier.predict_proba(unknown)
    assert probabilities.sum(axis=1) == pytest.approx(1)
    assert verifier.decision_function(unknown).shape == probabilities.shape == (60, 4)
    belongs = np.array(places(unknowns))[:, None] == verifier.classes_
    assert error_rates(verifier.verify(unknown), belongs)[2].mean() < 0.25
    assert np.array_equal(
        clone(verifier).fit(X.toarray(), places(charters)).predict(unknown), verifier.predict(unknown)
    )
    assert verifier.predict_proba(unknown[:1]) == pytest.approx(probabilities[:1], abs=1e-3)
    double = unknown.astype(float)
    assert verifier.predict_proba(double[:1]) == pytest.approx(verifier.predict_proba(double)[:1], abs=1e-7)
    with pytest.raises(InputError, match="columns"):
        verifier.predict(unknown[:, :5])


@pytest.mark.parametrize("method", METHODS)
def test_every_dater_conforms(method, matrices, charters, unknowns):
    X, unknown, bounds = matrices
    dater = clone(Dater(method, bounds)).fit(X, years(charters))
    assert is_regressor(dater)
    assert np.abs(dater.predict(unknown) - years(unknowns)).mean() < 40
    first, last = dater.predict_interval(unknown).T
    assert ((first <= dater.predict(unknown)) & (dater.predict(unknown) <= last)).all()
    assert ((first <= years(unknowns)) & (years(unknowns) <= last)).mean() >= 0.75


def test_scikit_learns_tools(charters):
    texts = [document.text for document in charters]
    pipeline = make_pipeline(Features("trigrams"), Verifier())
    assert cross_val_score(pipeline, texts, places(charters), cv=2).mean() > 0.9
    search = GridSearchCV(pipeline, {"verifier__method": ["ridge", "nearest"]}, cv=2, scoring="neg_log_loss")
    assert search.fit(texts, places(charters)).score(texts, places(charters)) > -0.5
    with pytest.raises(UsageError, match="got 'depth'"):
        Verifier().set_params(depth=3)


@pytest.mark.parametrize("name", [name for name in FEATURES if name not in ("style", "lemmas", "tags")])
def test_every_kind_of_feature_tells_towns_apart(name, charters, unknowns):
    pipeline = make_pipeline(Features(name), Verifier()).fit(charters, places(charters))
    assert pipeline.score(unknowns, places(unknowns)) > 0.9


def test_trigrams_are_the_thesis_s():
    row = Features("trigrams", "thesis").fit_transform(["Scepene", "scepene"])[:1]
    assert row.data == pytest.approx([1000 / 7] * 7)  # " sc", "sce", "cep", "epe", "pen", "ene", "ne "


def test_spelling_features_cannot_read_names_numerals_or_subjects(charters):
    names, numerals = ["Jan", "Ian", "Jon"], ["xiiij", "xiiii", "dusent", "dusend"]
    texts = [f"{d.text} {names[n % 3]} {numerals[n % 4]} {'molen' * (n % 2)}" for n, d in enumerate(charters)]
    features = Features("spelling").fit(texts)
    plain, *changed = features.transform(
        [charters[0].text + more for more in ("", "Jan xiiij", "ian dusend", "molen")]
    ).toarray()
    assert plain.any()
    assert all(row == pytest.approx(plain, abs=0.02) for row in changed[2:])
    assert all(np.array_equal(row, plain) for row in changed[:2])


def test_a_corpus_in_several_blocks(monkeypatch, charters, unknowns):
    monkeypatch.setattr(training, "BLOCK_TEXTS", 30)
    pipeline = make_pipeline(Features(), Verifier()).fit(charters, places(charters))
    assert pipeline.score(unknowns, places(unknowns)) > 0.95


def test_nearest_neighbour_is_the_cosine_of_z_scores():
    X, unknown = random_matrix(40, 30), random_matrix(5, 30, seed=1)
    mean, spread = X.toarray().mean(axis=0), X.toarray().std(axis=0)
    z, z_unknown = ((m.toarray() - mean) / spread for m in (X, unknown))
    cosines = z_unknown @ z.T / np.outer(np.linalg.norm(z_unknown, axis=1), np.linalg.norm(z, axis=1))
    assert NearestNeighbour().fit(X, np.arange(40), 40).scores(unknown) == pytest.approx(cosines, abs=1e-4)


@pytest.mark.parametrize(("d", "s"), [(0.5, 0), (2, 1)])
def test_the_profiling_formula(d, s):
    X, shift, profiles = random_matrix(4, 30), np.linspace(0.1, 1, 30), random_matrix(30, 3, seed=2).toarray()
    T = (X.toarray() - shift)[:, :, None]
    own, apart = (abs(T) ** (d + s)).sum(axis=1), (abs(T - profiles) ** d * abs(T) ** s).sum(axis=1)
    assert profile_scores(X, shift, profiles, d, s) == pytest.approx(
        own ** (1 / (d + s)) - apart ** (1 / (d + s)), abs=1e-2
    )


def test_the_threshold_rises_for_unseen_labels_where_that_is_cheap():
    belongs = np.arange(200)[:, None] < 100
    scores = np.where(belongs, np.linspace(4, 12, 200)[:, None], -1)
    lowest = best_threshold(scores, belongs, np.array([]))
    assert -1 <= lowest < 4
    assert best_threshold(scores, belongs, np.full(9, 4.1)) == 4.1
    assert best_threshold(scores, belongs, np.full(9, 4.1), reject_unseen=0) == lowest
    assert best_threshold(scores, belongs, np.full(9, 7.0)) == lowest
    assert best_threshold(scores, belongs, np.full(9, 7.0), reject_unseen=0.5) == 7


def test_sliding_windows_take_whole_years():
    windows = sliding_windows(np.array([1300, 1301, 1301, 1305, 1305, 1309]), size=3)
    assert [window.name for window in windows] == ["1300-1301", "1301-1305", "1305-1309"]


def test_distances():
    assert kilometres(*to_vectors(np.array([[0, 179.5], [0, -179.5]]))) == pytest.approx(111.2, abs=0.1)


def test_groups_stay_in_one_fold():
    keys = [n // 3 for n in range(60)]
    fold = stratified_group_folds(keys, 5)
    assert len(set(zip(keys, fold, strict=True))) == 20
    assert np.bincount(fold).tolist() == [12] * 5
