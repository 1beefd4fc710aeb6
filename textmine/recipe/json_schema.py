"""The JSON Schema of a recipe, for completion in editors, from the options' types."""

from pathlib import Path
from types import NoneType
from typing import Any, Literal, get_args, get_origin

from ..base.options import REQUIRED, Option, Options, alternatives, options_of, summary
from ..keywords.focus import Focus
from ..models.pair import Pair
from ..taxonomy.ontology import Ontology
from .hookspecs import HOOKS
from .registry import Registry
from .schema import Recipe

_PLAIN = {bool: "boolean", int: "integer", float: "number", NoneType: "null"}
_LIMITS = {"gt": "exclusiveMinimum", "ge": "minimum", "lt": "exclusiveMaximum", "le": "maximum"}


def json_schema(registry: Registry) -> dict[str, Any]:
    kinds = {
        kind: {"anyOf": [form for cls in registry.components(kind) for form in _forms(cls)]}
        for kind in HOOKS
    }
    recipe = _mapping(Recipe)
    recipe["properties"]["encoder"]["anyOf"] = [{"type": ["string", "boolean", "object", "null"]}]
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "textmine recipe",
        **recipe,
        "definitions": kinds,
    }


def _forms(cls: Any) -> list[dict[str, Any]]:
    """A component by its name alone, and as a mapping."""
    name = {"const": cls.name, "description": summary(cls)}
    if cls.name.endswith("@k"):
        name = {
            "type": "string",
            "pattern": f"^{cls.name[:-1]}(k|[0-9]+)$",
            "examples": [f"{cls.name[:-1]}5"],
            "description": summary(cls),
        }
    mapping = _mapping(cls)
    named_mapping = mapping | {
        "properties": {"name": name, **mapping["properties"]},
        "required": ["name", *mapping["required"]],
    }
    return [named_mapping] if mapping["required"] else [name, named_mapping]


def _mapping(cls: type) -> dict[str, Any]:
    specs = options_of(cls)
    return {
        "type": "object",
        "properties": {name: _option(spec) for name, spec in specs.items()},
        "required": [name for name, spec in specs.items() if spec.default is REQUIRED],
        "additionalProperties": False,
    }


def _option(spec: Option) -> dict[str, Any]:
    forms = [form for cls in alternatives(spec.type) for form in _type(cls, spec)]
    schema: dict[str, Any] = {"description": spec.description, "anyOf": [*forms, {"type": "null"}]}
    if isinstance(spec.default, bool | int | float | str):
        schema["default"] = spec.default
    return schema


def _type(cls: Any, spec: Option) -> list[dict[str, Any]]:
    if get_origin(cls) is Literal:
        return [{"enum": list(get_args(cls))}]
    if get_origin(cls) is list:  # One item may stand for a list of it.
        items = [form for item in alternatives(get_args(cls)[0]) for form in _type(item, spec)]
        return [{"type": "array", "items": {"anyOf": items}}, *items]
    if cls in (str, Path):  # Read as text, whatever YAML takes it for.
        return [{"type": ["string", "number", "boolean"]}]
    if cls in _PLAIN:
        limits = {_LIMITS[limit]: bound for limit, bound in spec.limits.items()}
        return [{"type": _PLAIN[cls], **limits}]
    if get_origin(cls) is None and isinstance(cls, type) and issubclass(cls, Options):
        if (kind := getattr(cls, "kind", None)) in HOOKS:
            return [{"$ref": f"#/definitions/{kind}"}]
        shorthands: dict[type, Any] = {
            Pair: {"$ref": "#/definitions/model"},
            Ontology: {"type": "string"},
            Focus: _option(options_of(Focus)["keywords"]),
        }
        return [_mapping(cls), shorthands[cls]] if cls in shorthands else [_mapping(cls)]
    return [{}]
