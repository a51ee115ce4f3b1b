"""Spelling variation in old texts. docs/api.md describes the names that are exported here."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from varkit.api.public import *  # noqa: F403
else:
    # Nothing is imported until it is used, so that `varkit --help` and other programs' plug-in scans stay quick.
    def __getattr__(name: str) -> Any:
        if name.startswith("_") and name != "__all__":
            raise AttributeError(name)
        return getattr(import_module("varkit.api.public"), name)

    def __dir__() -> list[str]:
        return __getattr__("__all__")
