"""Spelling variation in old texts. docs/api.md describes the names that are exported here."""

from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from varkit.api.public import *  # noqa: F403
else:
    # A name's module is imported when the name is first used, so that a command waits only for what it needs.
    def __getattr__(name: str) -> Any:
        if name == "__all__":
            return sorted(_homes())
        if name.startswith("_") or name not in _homes():
            raise AttributeError(f"module 'varkit' has no attribute {name!r}")
        return getattr(import_module(_homes()[name]), name)

    def __dir__() -> list[str]:
        return sorted(_homes())

    @cache
    def _homes() -> dict[str, str]:
        import ast
        from pathlib import Path

        statements = ast.parse((Path(__file__).parent / "api" / "public.py").read_bytes()).body
        return {name.name: one.module for one in statements if isinstance(one, ast.ImportFrom) for name in one.names}
