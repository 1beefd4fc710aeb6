"""What `textmine plugins` prints."""

import json
import shutil
import textwrap
from collections.abc import Iterator

from ..base.options import REQUIRED, Option, describe, options_of, summary
from ..recipe.registry import Registry

_HEADINGS = {"ontology": "Ontology loaders"}


def catalogue(registry: Registry) -> str:
    width = min(shutil.get_terminal_size((100, 0)).columns, 120)
    return "\n".join(
        textwrap.fill(
            text,
            width,
            initial_indent=" " * depth,
            subsequent_indent=" " * (depth + 4),
            break_on_hyphens=False,
        )
        for depth, text in _lines(registry)
    ).strip()


def _lines(registry: Registry) -> Iterator[tuple[int, str]]:
    for kind, named in registry.entries.items():
        yield 0, ""
        yield 0, _HEADINGS.get(kind, f"{kind.title()}s")
        for name, entries in sorted(named.items()):
            plugins = " and ".join(entry.plugin.name for entry in entries)
            if len(entries) > 1:
                yield 2, f"{name}: unusable, as both {plugins} register it. Remove one."
                continue
            yield 2, f"{name} [{plugins}]  {summary(entries[0].component)}"
            for key, spec in options_of(entries[0].component).items():
                yield 6, f"{key}: {_default(spec)}  ({describe(spec.type)})  {spec.description}"
    if registry.faults:
        yield 0, ""
        yield 0, "Plugins that failed to load"
        for plugin, fault in registry.faults.items():
            yield 2, f"{plugin}: {fault}"


def reference(registry: Registry) -> str:
    """The same as Markdown, after the keys of the recipe itself."""
    from ..recipe.schema import Recipe

    def table(cls: type) -> list[str]:
        rows = [
            f"| `{key}` | {describe(spec.type).replace(' | ', ', ')} | `{_default(spec)}` | "
            f"{spec.description.replace('|', '&#124;')} |"
            for key, spec in options_of(cls).items()
        ]
        return (
            ["| Option | Type | Default | Meaning |", "|---|---|---|---|", *rows, ""]
            if rows
            else []
        )

    lines = [
        "# Reference",
        "",
        "Written by `textmine plugins --markdown`, from the components themselves.",
        "",
        "## The recipe",
        "",
        *table(Recipe),
    ]
    for key, spec in options_of(Recipe).items():
        if describe(spec.type) == "a mapping" and isinstance(spec.type, type):
            lines += [f"### `{key}`", "", *table(spec.type)]
    for kind in registry.entries:
        lines += [f"## {_HEADINGS.get(kind, f'{kind.title()}s')}", ""]
        for cls in registry.components(kind):
            lines += [f"### `{cls.name}`", "", summary(cls), "", *table(cls)]
    return "\n".join(lines).strip()


def _default(spec: Option) -> str:
    return "required" if spec.default is REQUIRED else json.dumps(spec.default, default=str)
