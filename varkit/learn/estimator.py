"""scikit-learn's estimator conventions, without the second that importing scikit-learn takes."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from scipy import sparse
from typing_extensions import Self

from varkit.corpus.texts import is_missing
from varkit.errors import InputError, UsageError
from varkit.storage.records import Polymorphic

REPR_WIDTH = 80


@dataclass(eq=False, repr=False)
class Estimator(Polymorphic):
    """A dataclass whose fields are its parameters. Those with `init=False` are what `fit` learns."""

    def __repr__(self) -> str:
        """The parameters that are not at their default."""
        given = ((f.name, repr(getattr(self, f.name)), repr(f.default)) for f in fields(self) if f.init)
        shown = ", ".join(f"{name}={' '.join(value.split())}" for name, value, default in given if value != default)
        return f"{type(self).__name__}({shown[:REPR_WIDTH]}{'…' * (len(shown) > REPR_WIDTH)})"

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {item.name: getattr(self, item.name) for item in fields(self) if item.init}

    def set_params(self, **params: Any) -> Self:
        for name, value in params.items():
            if name not in self.get_params():
                raise UsageError(f"{type(self).__name__} takes {', '.join(self.get_params())}; got {name!r}.")
            setattr(self, name, value)
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return all(hasattr(self, item.name) for item in fields(self))

    def _require_fitted(self) -> None:
        if not self.__sklearn_is_fitted__():
            from sklearn.exceptions import NotFittedError

            raise NotFittedError(f"This {type(self).__name__} is not fitted yet. Call fit first.")


def sklearn_tags(kind: str, *, on_texts: bool = False, poor_score: bool = False) -> Any:
    """For a classifier, regressor or transformer, of texts or else of a matrix."""
    from sklearn.utils import ClassifierTags, InputTags, RegressorTags, Tags, TargetTags, TransformerTags

    return Tags(
        estimator_type=None if kind == "transformer" else kind,
        target_tags=TargetTags(required=not on_texts),
        input_tags=InputTags(string=on_texts, two_d_array=not on_texts, sparse=not on_texts),
        classifier_tags=ClassifierTags(poor_score=poor_score) if kind == "classifier" else None,
        regressor_tags=RegressorTags(poor_score=poor_score) if kind == "regressor" else None,
        transformer_tags=TransformerTags(preserves_dtype=[]) if kind == "transformer" else None,
    )


def as_matrix(X: Any, fitted: Any = None) -> sparse.csr_array:
    """(texts, features), as many of those as `fitted` has. Inference is in double precision unless X is in single."""
    if not (isinstance(X, sparse.csr_array) and X.ndim == 2 and all(X.shape) and np.isfinite(X.data).all()):
        from sklearn.utils import check_array

        try:
            X = sparse.csr_array(check_array(X, "csr", dtype=[np.float64, np.float32]))
        except ValueError as error:
            raise InputError(f"X must be a matrix of numbers, which Features makes of texts. {error}") from None
    if fitted and X.shape[1] != fitted.n_features_in_:
        raise InputError(
            f"X has {X.shape[1]} features, but {type(fitted).__name__} is expecting {fitted.n_features_in_} features "
            "as input. Give it the columns that it was fitted on."
        )
    return X if X.dtype == np.float32 else X.astype(np.float64)


def as_targets(y: Any, count: int, *, warn: bool = True) -> list[Any]:
    """A value for each of `count` texts, by position and not by a pandas index. A missing or empty one is None."""
    values = np.asarray(list(y) if isinstance(y, Iterator) else y, object)
    if values.ndim == 2 and values.shape[1] == 1:
        from sklearn.exceptions import DataConversionWarning

        if warn:
            warnings.warn("A column-vector y was passed when a 1d array was expected.", DataConversionWarning, 3)
        values = values[:, 0]
    if values.ndim != 1:
        got = f"shape {values.shape}" if values.ndim else type(y).__name__
        raise InputError(f"y should be a 1d array, with a value for each text; got {got}.")
    if len(values) != count:
        raise InputError(f"X has {count} rows, but y has {len(values)} values.")
    return [None if is_missing(value) or value == "" else value for value in values]


def default_score(predicted: Any, y: Any, *, regression: bool) -> float:
    """R² or accuracy, over the texts that have a value in `y`."""
    from sklearn.metrics import accuracy_score, r2_score

    values = as_targets(y, len(predicted), warn=False)
    rows = [row for row, value in enumerate(values) if value is not None]
    return float((r2_score if regression else accuracy_score)([values[row] for row in rows], predicted[rows]))
