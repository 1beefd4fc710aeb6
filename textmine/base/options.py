"""Typed options: declaring them, and spelling them as a recipe does."""

from __future__ import annotations

import copy
import inspect
import sys
from pathlib import Path
from types import NoneType, SimpleNamespace, UnionType
from typing import Any, ClassVar, Literal, NamedTuple, Union, get_args, get_origin, get_type_hints

REQUIRED: Any = object()
_WORDS = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "text",
    Path: "a path",
    NoneType: "nothing",
}


class Option(NamedTuple):
    default: Any
    description: str = ""
    limits: dict[str, Any] = {}
    type: Any = None


def option(default: Any = REQUIRED, description: str = "", **limits: float) -> Any:
    """Describe an option. The limits are `gt`, `ge`, `lt` and `le`."""
    return Option(default, description, limits)


class Options:
    """An object whose annotated attributes are its options.

    Names that start or end with an underscore, and class variables, are not options.
    """

    kind: ClassVar[str] = "part"
    """The hook that offers it, if a recipe chooses it by name."""

    def __init__(self, **values: Any) -> None:
        self.given = set(values)
        """The options that were not left to their defaults."""
        for name, spec in options_of(type(self)).items():
            if name in values:
                setattr(self, name, values.pop(name))
            elif spec.default is REQUIRED:
                raise TypeError(f"{type(self).__name__} needs the option {name!r}")
            else:
                setattr(self, name, copy.deepcopy(spec.default))
        if values:
            raise TypeError(f"{type(self).__name__} has no option {next(iter(values))!r}")

    def __repr__(self) -> str:
        values = (f"{name}={getattr(self, name)!r}" for name in options_of(type(self)))
        return f"{type(self).__name__}({', '.join(values)})"

    @classmethod
    def expand(cls, value: Any) -> Any:
        """The mapping of options that a recipe's shorthand stands for."""
        return value

    def check(self) -> None:
        """Raise `ValueError` if the options do not go together. Reads no data."""


def options_of(cls: type) -> dict[str, Option]:
    """A class's options by name, those of its bases first."""
    if "_options" not in vars(cls):
        cls._options = _collect(cls)  # type: ignore[attr-defined]
    return vars(cls)["_options"]


def _collect(cls: type) -> dict[str, Option]:
    options: dict[str, Option] = {}
    constants = set()
    for base in reversed(cls.__mro__):
        for name, annotation in inspect.get_annotations(base).items():
            if "ClassVar" in str(annotation):
                constants.add(name)
            if name in constants or name.startswith("_") or name.endswith("_"):
                continue
            # One at a time: the annotations of state may name types that are not imported.
            holder: Any = SimpleNamespace(__annotations__={name: annotation})
            scope = vars(sys.modules[base.__module__])
            options[name] = Option(REQUIRED, type=get_type_hints(holder, scope)[name])
        for name, value in vars(base).items():
            if name in options:
                known = options[name]
                given = value if isinstance(value, Option) else known._replace(default=value)
                options[name] = given._replace(type=known.type)
    return options


def settings(value: Any, folder: Path | None = None) -> Any:
    """Options as a recipe in `folder` would spell them, with every default filled in.

    Without a folder, a path is cut down to its last part: a model file goes to other people.
    """
    if isinstance(value, Options):
        names = list(options_of(type(value)))
        if value.kind != "part":
            names.insert(0, "name")
        return {name: settings(getattr(value, name), folder) for name in names}
    if isinstance(value, list | tuple):
        return [settings(item, folder) for item in value]
    if isinstance(value, dict):
        return {key: settings(item, folder) for key, item in value.items()}
    if hasattr(value, "protocol"):  # A URL, which may hold a password or a signature.
        return value.name.partition("?")[0]
    if isinstance(value, Path):
        if folder is None:
            return value.name
        return (value.relative_to(folder) if value.is_relative_to(folder) else value).as_posix()
    return value


def identity(value: Any) -> Any:
    """Equal for objects of one class with equal options. Two classes may have one name."""
    if isinstance(value, Options):
        return type(value), *(identity(getattr(value, name)) for name in options_of(type(value)))
    if isinstance(value, list | tuple):
        return tuple(map(identity, value))
    return repr(value)


def summary(cls: type) -> str:
    """The first paragraph of a component's docstring, on one line."""
    return " ".join(inspect.cleandoc(cls.__doc__ or "").split("\n\n")[0].split())


def describe(annotation: Any) -> str:
    """A type, in a recipe author's words."""
    if len(types := [t for t in alternatives(annotation) if t is not NoneType]) > 1:
        return " or ".join(map(describe, types))
    cls = types[0]
    if getattr(cls, "name", None) == "pair":
        return "a model"
    if get_origin(cls) is Literal:
        return " | ".join(map(str, get_args(cls)))
    if get_origin(cls) is list:
        return f"a list [{describe(get_args(cls)[0])}]"
    if kind := getattr(cls, "kind", None):
        return f"a {kind}" if kind != "part" else "a mapping"
    return _WORDS.get(cls, "a mapping")


def alternatives(annotation: Any) -> tuple[Any, ...]:
    return get_args(annotation) if get_origin(annotation) in (Union, UnionType) else (annotation,)
