"""scikit-learn's estimator conventions, without the second that importing scikit-learn takes."""

from dataclasses import MISSING, Field, dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from typing_extensions import Self

from varkit.errors import InputError, UsageError

Floats = NDArray[np.floating[Any]]
Mask = NDArray[np.bool_]


@dataclass(eq=False, repr=False)
class Estimator:
    """A dataclass whose fields are its parameters. Those with `init=False` are what `fit` learns.

    A learned field has a default if older model files lack it: the value with which they answer as they did.
    """

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in self.get_params().items())})"

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {item.name: getattr(self, item.name) for item in fields(self) if item.init}

    def set_params(self, **params: Any) -> Self:
        for name, value in params.items():
            if name not in self.get_params():
                raise UsageError(f"{type(self).__name__} takes {', '.join(self.get_params())}; got {name!r}.")
            setattr(self, name, value)
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return all(hasattr(self, item.name) for item in self._learned())

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import InputTags, Tags, TargetTags

        return Tags(estimator_type=None, target_tags=TargetTags(required=False), input_tags=InputTags(sparse=True))

    def _learned(self) -> list[Field[Any]]:
        return [item for item in fields(self) if not item.init]

    def _require_fitted(self) -> None:
        if not self.__sklearn_is_fitted__():
            from sklearn.exceptions import NotFittedError

            raise NotFittedError(f"This {type(self).__name__} is not fitted yet. Call fit first.")


def as_matrix(X: Any, columns: int | None = None) -> sparse.csr_array:
    matrix = X if isinstance(X, sparse.csr_array) and X.dtype == np.float32 else sparse.csr_array(X, dtype=np.float32)
    if matrix.ndim != 2 or columns not in (None, matrix.shape[1]):
        raise InputError(f"X must have a row for each text and {columns or 'some'} columns; got shape {matrix.shape}.")
    if not np.isfinite(matrix.data).all():
        raise InputError("X holds NaN or infinity.")
    return matrix


def to_state(value: Any) -> Any:
    """An estimator as a tree of plain values and arrays."""
    if isinstance(value, Estimator):
        value._require_fitted()
        return {"$estimator": type(value).__name__} | {f.name: to_state(getattr(value, f.name)) for f in fields(value)}
    if isinstance(value, dict):
        return {key: to_state(item) for key, item in value.items()}
    return [to_state(item) for item in value] if isinstance(value, list) else value


def from_state(state: Any) -> Any:
    if isinstance(state, list):
        return [from_state(item) for item in state] if state and isinstance(state[0], dict) else state
    if not isinstance(state, dict):
        return state
    if "$estimator" not in state:
        return {key: from_state(item) for key, item in state.items()}
    kinds = [Estimator]
    for kind in kinds:
        kinds.extend(sub for sub in kind.__subclasses__() if sub.__module__.startswith(__package__))
    estimator = object.__new__({kind.__name__: kind for kind in kinds}[state["$estimator"]])
    for item in fields(estimator):
        if item.name in state or item.default is MISSING:
            setattr(estimator, item.name, from_state(state[item.name]))
    return estimator
