"""What all components share: options, and state that a model file can hold."""

from __future__ import annotations

import inspect
from functools import cached_property
from typing import Any, ClassVar

from .options import Options, options_of
from .plugin_files import owner_of

_parts: dict[tuple[str, str], type[Component]] = {}
"""Every component that imported code has defined, by its plugin and its name there."""


class Component(Options):
    """Something that a recipe can name and a model file can hold.

    Attributes whose names end with an underscore are its state, which is saved with it: JSON
    values, NumPy arrays, sparse matrices, other components, and lists and dicts of these.
    """

    name: ClassVar[str]
    state_version: ClassVar[int] = 1
    """Raise it when an option or a part of the state is added, renamed or changes its meaning."""

    def __init_subclass__(cls) -> None:
        _parts[part_key(cls)] = cls

    def __getstate__(self) -> dict[str, Any]:
        return without_cached(self)

    @classmethod
    def migrate(cls, version: int, options: dict[str, Any], state: dict[str, Any]) -> None:
        """Change what `version` saved, in place, into what the version after it would have."""
        raise NotImplementedError

    def state(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if is_state(name)}

    def strays(self) -> list[str]:
        """The attributes that saving loses, unless the class annotates them as private."""
        cls = type(self)
        annotated = {name for base in cls.__mro__ for name in inspect.get_annotations(base)}
        expected = {"given", *options_of(cls), *(n for n in annotated if n.startswith("_"))}
        return [n for n in without_cached(self) if not is_state(n) and n not in expected]


def is_state(name: str) -> bool:
    return name.endswith("_") and not name.startswith("_")


def without_cached(instance: object) -> dict[str, Any]:
    """What a copy or a pickle takes along. Cached properties are made again when needed."""
    cls = type(instance)
    return {
        name: value
        for name, value in vars(instance).items()
        if not isinstance(getattr(cls, name, None), cached_property)
    }


def part_key(cls: type[Component]) -> tuple[str, str]:
    """A class's plugin, and its name there. A name is not inherited, as it is its parent's."""
    name = vars(cls).get("name") if cls.kind == "part" else None
    return owner_of(cls.__module__), name or cls.__qualname__


def parts_named(name: str) -> dict[str, type[Component]]:
    """The classes with that name, by their plugins."""
    return {plugin: cls for (plugin, own), cls in _parts.items() if own == name}
