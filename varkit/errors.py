"""The errors a user can cure. Each message names the cause and the cure."""

import math
from collections.abc import Collection
from dataclasses import fields
from typing import Any

MAX_MESSAGE = 1000


class VarkitError(ValueError):
    """Anything that is wrong with what varkit was given."""

    def __str__(self) -> str:
        """A message may quote a value of any length, between the place and the cure."""
        message, side = super().__str__(), MAX_MESSAGE // 3
        return message if len(message) <= MAX_MESSAGE else f"{message[:side]} … {message[-side:]}"


class InputError(VarkitError):
    """A file, corpus or model that cannot be used."""


class UsageError(VarkitError):
    """An argument or option that is not allowed."""


def require_choice(parameter: str, value: str, allowed: Collection[str]) -> None:
    if value not in allowed:
        raise UsageError(f"{parameter} must be one of {', '.join(allowed)}; got {value!r}.")


def require_range(parameter: str, value: float | None, least: float, most: float = math.inf) -> None:
    """None stands for the default."""
    if value is not None and not least <= value <= most:
        allowed = f"{least:,} or more" if most == math.inf else f"from {least:,} to {most:,}"
        raise UsageError(f"{parameter} must be {allowed}; got {value}.")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some(names: Collection[str], most: int = 4) -> str:
    """The first few of a list that may be long, for a message."""
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(list(names)[:most]) + rest


def brief_repr(result: Any) -> str:
    """One line for a dataclass that holds whole tables: its plain fields, and the size of each table."""
    parts = []
    for name, value in ((one.name, getattr(result, one.name)) for one in fields(result) if one.repr):
        if isinstance(value, str | int | float):
            parts.append(f"{name}: {round(value, 4) if isinstance(value, float) else value!r:.40}")
        elif isinstance(value, list | dict):
            parts.append(f"{name}: {len(value):,}")
    return f"<{type(result).__name__} {', '.join(parts)}>"
