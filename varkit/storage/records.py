"""Dataclasses as the trees that a model file holds, and back. Only the annotations say what is built."""

from dataclasses import fields, is_dataclass
from types import UnionType
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

Record = TypeVar("Record")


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
        return tree and _built(get_args(kind)[0], tree)
    if container is list and get_args(kind)[0] not in (str, float):
        return [_built(get_args(kind)[0], item) for item in tree]
    if container is None and is_dataclass(kind) and isinstance(kind, type):
        hints = get_type_hints(kind)
        return kind(**{field.name: _built(hints[field.name], tree[field.name]) for field in fields(kind)})
    if container is None and hasattr(kind, "_fields"):
        return kind(*tree)
    return tree
