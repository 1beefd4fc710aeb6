"""Importing slow modules only when they are used."""

from importlib import import_module
from typing import Any


class Lazy:
    """A module of kernels that is imported when first used, since numba is slow to load.

    An import inside a function costs a microsecond each call, and `importlib`'s lazy loader is not
    safe under threads.
    """

    def __init__(self, module: str) -> None:
        self._module = module

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return vars(self).setdefault(name, getattr(import_module(self._module), name))
