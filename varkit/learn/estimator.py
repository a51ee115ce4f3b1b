"""scikit-learn's estimator conventions, without the second that importing scikit-learn takes."""

from dataclasses import Field, dataclass, fields
from typing import Any

import numpy as np
from scipy import sparse
from typing_extensions import Self

from varkit.errors import InputError, UsageError
from varkit.storage.records import Polymorphic


@dataclass(eq=False, repr=False)
class Estimator(Polymorphic):
    """A dataclass whose fields are its parameters. Those with `init=False` are what `fit` learns."""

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
