import pickle
from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.compose import ColumnTransformer, TransformedTargetRegressor
from sklearn.exceptions import DataConversionWarning, NotFittedError
from sklearn.metrics import r2_score
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import LinearSVC
from sklearn.utils import get_tags
from sklearn.utils.estimator_checks import check_estimator

import varkit
from varkit import Classifier, Dater, Features, InputError, UsageError, Verifier

pytestmark = pytest.mark.filterwarnings("ignore:Estimator .* does not inherit", "ignore:Skipping check")
small = partial(Classifier, features="words")


@pytest.fixture(scope="module")
def table(charters):
    rows = [(d.text, d.label("place"), d.date.year) for d in charters[:40]]
    return pd.DataFrame(rows, columns=["text", "place", "year"], index=range(140, 100, -1))


@pytest.fixture(scope="module")
def fitted(table):
    """Each estimator, with what it was fitted on."""
    features = Features("words").fit(table.text)
    X = features.transform(table.text)
    return {
        "features": (features, table.text, None),
        "verifier": (Verifier().fit(X, table.place), X, table.place),
        "dater": (Dater().fit(X, table.year), X, table.year),
        "classifier": (Classifier().fit(table.text, table.place), table.text, table.place),
        "years": (small("date").fit(table.text, table.year), table.text, table.year),
    }


@pytest.mark.parametrize("estimator", [Verifier(), Dater()], ids=repr)
def test_check_estimator(estimator):
    tags = get_tags(estimator)
    assert not (tags.classifier_tags or tags.regressor_tags).poor_score
    check_estimator(estimator)


def test_one_text_is_never_read_as_its_characters(fitted):
    for estimator, _, _ in fitted.values():
        for name in ("fit", "transform", "predict", "predict_proba", "verify", "predict_interval", "verdicts", "score"):
            arguments = ["one text", list("abababab")][: 2 if name in ("fit", "score") else 1]
            if hasattr(estimator, name) and (name != "predict_proba" or is_classifier(estimator)):
                with pytest.raises(varkit.VarkitError, match=r"put it in a list|Features makes of texts"):
                    getattr(clone(estimator) if name == "fit" else estimator, name)(*arguments)


@pytest.mark.parametrize("name", ["verifier", "dater", "classifier", "years"])
def test_y_in_any_shape_gives_one_score(fitted, name):
    estimator, X, y = fitted[name]
    expected = 1 if is_classifier(estimator) else r2_score(y, estimator.predict(X))
    gaps = y.convert_dtypes().mask(y.index > 140)
    for shaped in (y, list(y), iter(y), y.to_numpy(), y.to_frame(), y.to_numpy()[:, None], gaps, y.astype("category")):
        assert estimator.score(X, shaped) == expected > 0.8
    assert estimator.score(X, gaps.mask(y.index > 130)) == estimator.score(X[10:], y[10:])
    for wrong in (y[:1], y.iloc[0], pd.concat([y, y], axis=1)):
        with pytest.raises(InputError, match=r"y has 1 values|1d array"):
            estimator.score(X, wrong)


def test_features_take_any_iterable(fitted):
    features, texts, _ = fitted["features"]
    expected = features.transform(list(texts)).toarray()
    for shaped in (iter, tuple, np.array, lambda column: column.astype("string")):
        assert np.array_equal(clone(features).fit_transform(shaped(texts)).toarray(), expected)
    assert np.array_equal(pickle.loads(pickle.dumps(features)).transform(texts).toarray(), expected)
    assert features.transform([None, np.nan, ""]).nnz == 0
    assert features.get_feature_names_out().tolist() == [f"wholewords{n}" for n in range(expected.shape[1])]
    with pytest.raises(UsageError, match="one column"):
        features.transform(texts.to_frame())


def test_features_in_scikit_learns_tools(table):
    columns = ColumnTransformer([("text", Features(), "text"), ("rest", "drop", ["year"])])
    grid = {"columntransformer__text__names": ["words", "trigrams"]}
    search = GridSearchCV(make_pipeline(columns, LinearSVC()), grid, cv=2).fit(table, table.place)
    assert search.best_score_ > 0.9
    assert len(set(search.best_estimator_[0].get_feature_names_out())) == search.best_estimator_[1].n_features_in_


def test_the_classifier_is_a_text_pipeline(fitted, unknowns):
    classifier, texts = fitted["classifier"][0], [d.text for d in unknowns[:8]]
    predicted, probabilities = classifier.predict(iter(texts)), classifier.predict_proba(texts)
    assert predicted.tolist() == [d.label("place") for d in unknowns[:8]]
    assert predicted.tolist() == classifier.classes_[probabilities.argmax(axis=1)].tolist()
    assert predicted.tolist() == [verdict.labels["label"].best for verdict in classifier.verdicts(texts)]
    assert probabilities.sum(axis=1) == pytest.approx(1)
    assert np.array_equal(pickle.loads(pickle.dumps(classifier)).predict_proba(texts), probabilities)
    assert classifier.predict_proba(["", None, "too short"]).shape == (3, 4)
    assert not hasattr(clone(classifier), "classes_")
    with pytest.raises(NotFittedError):
        clone(classifier).predict(texts)


def test_the_classifier_in_scikit_learns_tools(table, charters):
    numbers = pd.factorize(table.place)[0]
    assert cross_val_score(small(), table.text, numbers, cv=2, scoring="neg_log_loss").mean() > -0.7
    assert is_regressor(small("year"))
    assert cross_val_score(small("year"), charters, [d.date.year for d in charters], cv=2).mean() > 0.3
    with pytest.warns(DataConversionWarning):
        assert small().fit(table.text, table[["place"]]).score(table.text, table.place) == 1


@pytest.mark.parametrize("labels", [(), "scribe", "author"])
def test_the_classifier_learns_from_a_few_words(labels):
    texts = [f"{first} {word}" for word in ("ende", "dat", "van", "met") for first in ("ghelijc ghi", "scepen wi")]
    classifier = Classifier(labels).fit(texts, [True, False] * 4)
    assert classifier.predict(["ghelijc ghi", "scepen wi"]).tolist() == [True, False]


def test_on_documents_the_classifier_gives_verdicts(charters, unknowns, table):
    classifier = small("place").fit(table.text, table.place).fit(charters[:40])
    with pytest.raises(UsageError, match="Give their labels"):
        small().fit(table.text)
    (verdict,) = classifier.predict(unknowns[:1])
    assert verdict.place.best == "Westhaven"
    assert classifier.score(unknowns[:4], [d.label("place") for d in unknowns[:4]]) == 1


def test_a_repr_is_one_short_line(model, unknowns):
    assert repr(Verifier("delta")) == "Verifier(method='delta')"
    assert repr(model.classify(unknowns[0])[0]).startswith("<Verdict 'charter00': place Westhaven (")
    results = [call(unknowns[:12], model) for call in (varkit.explain, varkit.evaluate_classifier)]
    long = Features(rules=[("a", "ae", "")] * 99), Verifier(bounds=np.arange(99)), model.classifier
    for shown in map(repr, [*long, *results, varkit.writers(unknowns[:3])]):
        assert len(shown) <= 100
        assert "\n" not in shown


def test_scaled_years_are_learned_as_well_as_years(charters):
    X, years = Features("words").fit_transform(charters), np.array([text.date.year for text in charters])
    scaled = TransformedTargetRegressor(Dater(), transformer=MinMaxScaler())
    plain, scaled = (
        abs(dater.fit(X[20:], years[20:]).predict(X[:20]) - years[:20]).mean() for dater in (Dater(), scaled)
    )
    assert scaled < 1.3 * plain


def test_an_empty_label_is_a_missing_one(charters):
    labels = ["", "", *(text.label("place") for text in charters[2:])]
    assert "" not in small().fit(charters, labels).classes_.tolist()
