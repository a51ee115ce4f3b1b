"""Spelling variation in old texts. docs/api.md describes the names that `__init__.pyi` exports."""

import sys
from types import ModuleType

import lazy_loader

__version__ = "0.2.0"

# A name's module is imported when the name is first used, so that a command waits only for what it needs.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


class _Package(ModuleType):
    """`classify`, `search`, `breaks` and `dialects` are subpackages too. Importing one must not hide the function."""

    def __setattr__(self, name: str, value: object) -> None:
        if not (name in __all__ and isinstance(value, ModuleType)):
            super().__setattr__(name, value)


sys.modules[__name__].__class__ = _Package
