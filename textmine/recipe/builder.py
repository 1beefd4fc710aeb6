"""Building components from plain values, by the types of their options."""

from __future__ import annotations

import operator
import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from types import NoneType
from typing import TYPE_CHECKING, Any, Literal, TypeVar, get_args, get_origin

from ..base.errors import choices
from ..base.options import REQUIRED, Option, Options, alternatives, describe, options_of
from ..models.pair import Pair
from .hookspecs import HOOKS
from .written import Key, Written

if TYPE_CHECKING:
    from .registry import Registry

Built = TypeVar("Built", bound=Options)

_LIMITS = {
    "gt": (operator.gt, "above"),
    "ge": (operator.ge, "at least"),
    "lt": (operator.lt, "below"),
    "le": (operator.le, "at most"),
}


class Builder:
    """Turns the values of a recipe into options and components, or says what is wrong where."""

    def __init__(self, written: Written, registry: Registry) -> None:
        self.written = written
        self.registry = registry

    def options(self, cls: type[Built], values: Any, key: Key = ()) -> Built:
        """An instance of `cls`, from a mapping of its options."""
        specs, values = options_of(cls), cls.expand(values)
        if not isinstance(values, Mapping):
            raise self.written.error(
                key, f"expected `key: value` lines. The keys: {', '.join(specs)}."
            )
        for name in values:
            if name not in specs:
                raise self.written.error(
                    (*key, str(name)), f"unknown key. {choices(str(name), specs)}"
                )
        built = {}
        for name, spec in specs.items():
            value = values.get(name)
            if value is None and not (name in values and NoneType in alternatives(spec.type)):
                value = spec.default
            if value is REQUIRED:
                raise self.written.error(key, f"`{name}` is missing. {spec.description}")
            built[name] = None if value is None else self.value(spec, value, (*key, name))
        instance = cls(**built)
        instance.given = {name for name in values if values[name] != specs[name].default}
        try:
            instance.check()
        except ValueError as error:
            raise self.written.error(key, str(error)) from None
        if isinstance(instance, Pair) and instance.model:
            self.pair_up(instance, key)
        return instance

    def pair_up(self, pair: Pair, key: Key) -> None:
        """Give a model its own classifier if it has none, and refuse one that does not suit it."""
        pair.classifier = pair.classifier or self.component(
            "classifier", pair.model.classifier, key
        )
        if not isinstance(pair.model, pair.classifier.requires):
            classifiers = self.registry.components("classifier")
            suited = ", ".join(c.name for c in classifiers if isinstance(pair.model, c.requires))
            raise self.written.error(
                (*key, "classifier"),
                f"{pair.classifier.name} cannot score with the model {pair.model.name}. "
                + (f"These can: {suited}." if suited else "Give the model a `score` method."),
            )

    def component(self, kind: str, value: Any, key: Key) -> Any:
        """A registered component, from its name or a mapping of `name` and its options."""
        values = dict(value) if isinstance(value, Mapping) else {"name": value}
        name = values.pop("name", None)
        if not isinstance(name, str):
            valid = ", ".join(sorted(self.registry.entries[kind]))
            raise self.written.error(
                key, f"expected a name, alone or as `name:` beside options: {valid}."
            )
        if at := re.fullmatch(r"(.+@)(\d+)", name):  # precision@5 is precision@k with k: 5.
            name, values["k"] = f"{at[1]}k", at[2]
        try:
            cls = self.registry.find(kind, name).component
        except LookupError as error:
            place = (*key, "name") if isinstance(value, Mapping) else key
            hint = " A column goes under `data.features`." if kind == "featurizer" else ""
            raise self.written.error(place, f"{error}{hint}") from None
        return self.options(cls, values, key)

    def nested(self, cls: type[Options], value: Any, key: Key) -> Any:
        """An option that has options of its own."""
        if cls.kind in HOOKS:
            return self.component(cls.kind, value, key)
        return self.options(cls, value, key)

    def value(self, spec: Option, value: Any, key: Key) -> Any:
        types = alternatives(spec.type)
        for cls in types:
            if _is_options(cls):
                return self.nested(cls, value, key)
            if get_origin(cls) is dict and _is_options(part := get_args(cls)[1]):
                if isinstance(value, Mapping):
                    return {str(n): self.nested(part, v, (*key, str(n))) for n, v in value.items()}
                raise self.written.error(key, "expected `name: value` lines.")
            if cls is Path and isinstance(value, str | Path):
                return self.written.path(key, value)
            if get_origin(cls) is list and not (Path in types and isinstance(value, str | Path)):
                items = value if isinstance(value, list | tuple) else [value]
                item = spec._replace(type=get_args(cls)[0])
                return [self.value(item, each, (*key, i)) for i, each in enumerate(items)]
        if type(value) not in types:
            value = self._convert(spec, value, key)
        for limit, bound in spec.limits.items():
            holds, words = _LIMITS[limit]
            if isinstance(value, int | float) and not holds(value, bound):
                raise self.written.error(
                    key, f"{value:g} is out of range. It must be {words} {bound:g}."
                )
        return value

    def _convert(self, spec: Option, value: Any, key: Key) -> Any:
        literals = [cls for cls in alternatives(spec.type) if get_origin(cls) is Literal]
        names = [name for cls in literals for name in get_args(cls)]
        if value in names:
            return value
        try:
            return _adapter(spec.type).validate_python(value)
        except ValueError:
            remedy = f"Expected {describe(spec.type)}."
            if names:
                remedy = choices(str(value), map(str, names))
            shown = "an empty value" if value is None else f"{value!r:.80}"
            raise self.written.error(key, f"{shown} is not valid here. {remedy}") from None


def _is_options(cls: Any) -> bool:
    return isinstance(cls, type) and get_origin(cls) is None and issubclass(cls, Options)


@cache
def _adapter(annotation: Any) -> Any:
    from pydantic import ConfigDict, TypeAdapter

    config = ConfigDict(allow_inf_nan=False, coerce_numbers_to_str=True)
    return TypeAdapter(annotation, config=config)
