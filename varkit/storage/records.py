"""Dataclasses as the trees that a model file holds, and back. Only the annotations say what is built."""

import json
import re
from collections.abc import Callable, Collection
from dataclasses import fields, is_dataclass
from itertools import chain
from types import UnionType
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

import numpy as np

Record = TypeVar("Record")
# What code raises when it is given stored values other than those that it wrote.
MISFITS = (LookupError, ValueError, TypeError, AttributeError, ArithmeticError, RuntimeError, StopIteration)

_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_NUMBERS, _ROWS = (int, float, np.number, np.bool_), (list, tuple)
_HELD_AS = {str: str, dict: dict, np.ndarray: np.ndarray, list: _ROWS, int: _NUMBERS, float: _NUMBERS, bool: _NUMBERS}


def parsed_json(text: str, kind: Any, object_hook: Callable[[dict[str, Any]], Any] | None = None) -> Any:
    """Raises if it is not of this kind, or holds half a character, which could not be written anywhere."""
    tree = json.loads(text, object_hook=object_hook)
    if _SURROGATE.search(text):
        json.dumps(tree, ensure_ascii=False, default=repr).encode()
    return checked(tree, kind)


def checked(value: Any, kind: Any) -> Any:
    """Raises unless it fits the annotation, as far as that names plain values, arrays, lists and dictionaries."""
    _check_all([value], kind)
    return value


def _check_all(values: Collection[Any], kind: Any) -> None:
    container = get_origin(kind) or kind
    if container not in _HELD_AS:
        return
    for found in set(map(type, values)):
        if not issubclass(found, _HELD_AS[container]):  # type: ignore[arg-type]
            raise TypeError(f"it has {found.__name__} for {container.__name__}")
    if container in (list, dict) and get_args(kind):
        for value in values:
            _check_all(value.values() if container is dict else value, get_args(kind)[-1])


def to_tree(value: Any) -> Any:
    if is_dataclass(value):
        return {field.name: to_tree(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, list) and value and is_dataclass(value[0]):
        return list(map(to_tree, value))
    return value


def from_tree(kind: type[Record], tree: Any) -> Record:
    return _built(kind, tree)


def _built(kind: Any, tree: Any) -> Any:
    container = get_origin(kind)
    if container is UnionType:  # something, or None
        return None if tree is None else _built(get_args(kind)[0], tree)
    if container is list and get_args(kind)[0] not in (str, float):
        return [_built(get_args(kind)[0], item) for item in checked(tree, list)]
    if container is None and is_dataclass(kind) and isinstance(kind, type):
        hints = get_type_hints(kind)
        return kind(**{field.name: _built(hints[field.name], tree[field.name]) for field in fields(kind)})
    if container is None and hasattr(kind, "_fields"):
        return kind(*map(checked, tree, chain(kind.__annotations__.values(), [None])))
    return checked(tree, kind)
