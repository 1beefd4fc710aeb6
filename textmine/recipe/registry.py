"""Finding plugins, and the components that they offer."""

from __future__ import annotations

import os
import pickle
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import lru_cache, partial
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any, NamedTuple

import pluggy

from ..base.component import Component
from ..base.errors import Terminated, TextmineError, choices
from ..base.options import options_of
from ..base.plugin_files import import_file
from ..base.version import VERSION
from ..features.featurizers import BUNDLED
from ..models.contracts import Direct
from .hookspecs import API, HOOKS, Hooks


class Plugin(NamedTuple):
    name: str
    version: str = ""


class Entry(NamedTuple):
    component: type[Component]
    plugin: Plugin


class Registry:
    """The components of the installed plugins, and of any local plugin files.

    An installed plugin that cannot be loaded is set aside in `faults`, and the others work.
    """

    def __init__(
        self, files: Iterable[str | Path] = (), components: Iterable[type[Component]] = ()
    ) -> None:
        """`components` are classes to offer as well, in place of any with the same names."""
        self.entries: dict[str, dict[str, list[Entry]]] = {k: defaultdict(list) for k in HOOKS}
        self.faults: dict[str, str] = {}
        self._manager = pluggy.PluginManager("textmine")
        self._manager.add_hookspecs(Hooks)
        for own in (Direct, *BUNDLED):
            self.entries[own.kind][own.name] = [Entry(own, Plugin("textmine", VERSION))]
        folders = [Path(place).absolute() for place in sys.path if os.path.isdir(place or ".")]
        stamps = tuple((folder, folder.stat().st_mtime_ns) for folder in folders)
        for plugin, point in _installed(stamps):
            self._load(plugin, point.load)
        for path in map(Path, files):
            if not self._load(Plugin(path.name), partial(import_file, path)):
                raise TextmineError(f"{path}: the plugin failed to load: {self.faults[path.name]}")
        for cls in components:
            self.entries[cls.kind][cls.name] = [Entry(cls, Plugin(cls.__module__))]

    def __getstate__(self) -> list[tuple[str, str, bytes]]:
        """Each entry apart, since a pool's or a cluster's worker need not have every plugin."""
        state = []
        for kind, named in self.entries.items():
            for name, entries in named.items():
                with suppress(pickle.PicklingError, AttributeError):
                    state.append((kind, name, pickle.dumps(entries)))
        return state

    def __setstate__(self, state: list[tuple[str, str, bytes]]) -> None:
        self.entries, self.faults = {kind: {} for kind in HOOKS}, {}
        for kind, name, entries in state:
            with suppress(ImportError, AttributeError):
                self.entries[kind][name] = pickle.loads(entries)

    def find(self, kind: str, name: str) -> Entry:
        """The component of that kind and name. Raises `LookupError` with the remedy."""
        entries = self.entries[kind].get(name) or self.entries[kind].get(name.lower())
        if not entries:
            failed = "".join(f" Plugin {p} failed to load: {f}." for p, f in self.faults.items())
            raise LookupError(
                f"no {kind} is named {name!r}. {choices(name, self.entries[kind])}{failed}"
            )
        if len(entries) > 1:
            plugins = " and ".join(entry.plugin.name for entry in entries)
            raise LookupError(
                f"the plugins {plugins} each register the {kind} {name!r}. Remove one."
            )
        return entries[0]

    def components(self, kind: str) -> list[Any]:
        """The classes of a kind, by name, without those whose names clash."""
        named = sorted(self.entries[kind].items())
        return [entries[0].component for _, entries in named if len(entries) == 1]

    def _load(self, plugin: Plugin, load: Callable[[], Any]) -> bool:
        try:
            module = load()
            if (needed := getattr(module, "TEXTMINE_API", API)) != API:
                raise ImportError(
                    f"it needs plugin API {needed}, and this textmine has {API}. Upgrade the older."
                )
            self._manager.register(module, f"{plugin.name} {id(module)}")
            self._check_hook_names(module)
            offered = [(k, c) for k in HOOKS for c in self._offered(module, k)]
            if not offered:
                raise TypeError("it offers no component; mark its hooks with @textmine.hookimpl")
        except Terminated:
            raise
        except (Exception, SystemExit) as error:
            self.faults[plugin.name] = f"{type(error).__name__}: {error}"
            return False
        for kind, component in offered:
            self.entries[kind][component.name].append(Entry(component, plugin))
        return True

    def _check_hook_names(self, module: Any) -> None:
        for hook in self._manager.get_hookcallers(module) or ():
            optional = all(i.optionalhook for i in hook.get_hookimpls() if i.plugin is module)
            if not hook.has_spec() and not optional:
                raise TypeError(
                    f"no hook is named {hook.name}. {choices(hook.name, HOOKS.values())}"
                )

    def _offered(self, module: Any, kind: str) -> list[type[Component]]:
        others = self._manager.get_plugins() - {module}
        results = self._manager.subset_hook_caller(HOOKS[kind], others)()
        components = [component for result in results for component in result]
        for component in components:
            if not isinstance(component, type) or getattr(component, "kind", None) != kind:
                raise TypeError(f"{HOOKS[kind]} returned {component!r}, which is no {kind} class")
            if not isinstance(getattr(component, "name", None), str):
                raise TypeError(f"{component.__name__} has no name")
            options_of(component)
        return components


@lru_cache(1)
def _installed(stamps: Any) -> list[tuple[Plugin, Any]]:
    """Looked for again only once a folder of packages has changed."""
    points = entry_points(group="textmine")
    versions = {dist: dist.version if dist else "" for dist in {point.dist for point in points}}
    return [(Plugin(point.module, versions[point.dist]), point) for point in points]
