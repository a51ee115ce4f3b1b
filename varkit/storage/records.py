"""Dataclasses as the trees that a model file holds, and back. Only the annotations say what is built."""

import json
import re
from collections import ChainMap
from collections.abc import Callable, Collection
from dataclasses import fields, is_dataclass
from itertools import chain
from types import NoneType, UnionType
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

import numpy as np

Record = TypeVar("Record")
# What code raises when it is given stored values other than those that it wrote.
MISFITS = (LookupError, ValueError, TypeError, AttributeError, ArithmeticError, RuntimeError, StopIteration)

_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_NUMBERS, _ROWS = (int, float, np.number, np.bool_), (list, tuple)
_HELD_AS = {str: str, dict: dict, np.ndarray: np.ndarray, list: _ROWS, int: _NUMBERS, float: _NUMBERS, bool: _NUMBERS}
_CLASS_KEY = "$estimator"
_CLASS_NAMES: dict[type, str] = {}
_FIELD_NAMES: dict[type, dict[str, str]] = {}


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


class Polymorphic:
    """A dataclass whose tree also names its class, since an annotation gives only its base. It is restored field by
    field, as `pickle` would, so it may have fields that `__init__` does not take."""


def stored_as(class_name: str = "", /, **field_names: str) -> Callable[[type[Record]], type[Record]]:
    """For a class, or fields, that model files know by another name than the code does."""

    def register(kind: type[Record]) -> type[Record]:
        _CLASS_NAMES[kind], _FIELD_NAMES[kind] = class_name or kind.__name__, field_names
        return kind

    return register


def _class_name(kind: type) -> str:
    return _CLASS_NAMES.get(kind, kind.__name__)


def _stored_names(kind: Any) -> dict[str, str]:
    renamed = ChainMap(*(_FIELD_NAMES.get(base, {}) for base in kind.__mro__))
    return {field.name: renamed.get(field.name, field.name) for field in fields(kind)}


def to_tree(value: Any) -> Any:
    if is_dataclass(value):
        tree = {stored: to_tree(getattr(value, name)) for name, stored in _stored_names(type(value)).items()}
        return {_CLASS_KEY: _class_name(type(value))} | tree if isinstance(value, Polymorphic) else tree
    if isinstance(value, list) and value and is_dataclass(value[0]):
        return list(map(to_tree, value))
    if isinstance(value, dict) and is_dataclass(next(iter(value.values()), None)):
        return {key: to_tree(item) for key, item in value.items()}
    return value


def from_tree(kind: type[Record], tree: Any) -> Record:
    return _built(kind, tree)


def _built(kind: Any, tree: Any) -> Any:
    container, arguments = get_origin(kind), get_args(kind)
    if container is UnionType:
        kinds = [one for one in arguments if one is not NoneType]
        if tree is None or (len(kinds) > 1 and not is_dataclass(kinds[0])):
            return tree
        return _built(kinds[0] if len(kinds) == 1 else Polymorphic, tree)
    if container is list and arguments[0] not in (str, float):
        return [_built(arguments[0], item) for item in checked(tree, list)]
    if container is dict and is_dataclass(arguments[1]):
        return {key: _built(arguments[1], item) for key, item in checked(tree, dict).items()}
    if container is None and isinstance(kind, type):
        if issubclass(kind, Polymorphic):
            record: Any = object.__new__(_subclasses(kind)[tree[_CLASS_KEY]])
            vars(record).update(_fields_of(type(record), tree))
            return record
        if is_dataclass(kind):
            return kind(**_fields_of(kind, tree))
        if hasattr(kind, "_fields"):
            return kind(*map(checked, tree, chain(kind.__annotations__.values(), [None])))
    return checked(tree, kind)


def _fields_of(kind: type, tree: dict[str, Any]) -> dict[str, Any]:
    hints = get_type_hints(kind)
    return {name: _built(hints[name], tree[stored]) for name, stored in _stored_names(kind).items()}


def _subclasses(base: type) -> dict[str, type]:
    """Only varkit's own, so that a file can make nothing else."""
    kinds: list[Any] = [base]
    for kind in kinds:
        kinds.extend(own for own in kind.__subclasses__() if own.__module__.startswith("varkit."))
    return {_class_name(kind): kind for kind in kinds}
