"""Components' state as a tree of JSON, and back. A key `$` marks what is not plain JSON."""

import zipfile
from typing import Any

import numpy as np

from ..base.component import Component, is_state, part_key, parts_named
from ..base.errors import TextmineError
from ..base.options import Options, options_of, settings
from ..features import tfidf  # noqa: F401  (so that a model file may hold one)
from ..models.pair import Pair
from ..recipe.builder import Builder
from ..recipe.hookspecs import HOOKS
from ..recipe.registry import Plugin, Registry
from ..recipe.written import Key, Written

Node = dict[str, Any]

_SCALARS = {str, int, float, bool, type(None)}


class StateWriter:
    """Sets the arrays aside, and notes the plugins that loading will need."""

    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self.arrays: dict[str, Any] = {}
        self.plugins: dict[str, str] = {}
        self.strays: list[str] = []

    def tree(self, value: Any, place: str) -> Any:
        if type(value) in _SCALARS:
            return value
        if isinstance(value, np.generic):
            return self.tree(value.item(), place)
        if isinstance(value, list | tuple):
            return [v if type(v) in _SCALARS else self.tree(v, place) for v in value]
        if isinstance(value, dict):
            if all(isinstance(key, str) and key != "$" for key in value):
                return {key: self.tree(v, f"{place}.{key}") for key, v in value.items()}
            return {"$": "dict", "items": self.tree(list(value.items()), place)}
        if isinstance(value, np.ndarray) and not value.dtype.hasobject:
            name = f"{len(self.arrays)}.npy"
            self.arrays[name] = value
            return {"$": "array", "file": name}
        if hasattr(value, "tocsr"):
            matrix = value.tocsr()
            arrays = self.tree([matrix.data, matrix.indices, matrix.indptr], place)
            return {"$": "sparse", "shape": self.tree(matrix.shape, place), "arrays": arrays}
        if isinstance(value, Component):
            return self._component(value)
        raise TextmineError(
            f"{place} is a {type(value).__name__}, which a model file cannot hold. State may be "
            "JSON values, arrays, sparse matrices, components, and lists and dicts of these."
        )

    def _component(self, component: Component) -> Node:
        cls = type(component)
        if plugin := self._offering(cls):
            node: Node = {"$": cls.kind, "name": cls.name, "plugin": plugin.name}
            self.plugins[plugin.name] = plugin.version
        else:
            owner, name = part_key(cls)
            if not _is_same(parts_named(name)[owner], cls):
                raise TextmineError(f"Two parts of the plugin {owner} are named {name!r}.")
            node = {"$": "part", "name": name, "plugin": owner}
            self.plugins.setdefault(owner, "")
        self.strays += [f"{cls.__name__}.{name}" for name in component.strays()]
        return node | {
            "version": cls.state_version,
            "options": {name: settings(getattr(component, name)) for name in options_of(cls)},
            "state": self.tree(component.state(), node["name"]),
        }

    def _offering(self, cls: type[Component]) -> Plugin | None:
        """The plugin whose hook offers this very class, and not one that it inherits from."""
        entries = self._registry.entries.get(cls.kind, {}).get(getattr(cls, "name", ""), [])
        return next((e.plugin for e in entries if _is_same(e.component, cls)), None)


def _is_same(first: type, second: type) -> bool:
    """A local plugin file that is loaded again defines its classes again."""
    return (first.__module__, first.__qualname__) == (second.__module__, second.__qualname__)


class StateReader:
    """Brings each component's state up to its class's version."""

    def __init__(self, place: str, archive: zipfile.ZipFile, registry: Registry) -> None:
        self._place = place
        self._archive = archive
        self._registry = registry
        self._builder = _FittedBuilder(Written(None, place), registry)

    def tree(self, node: Any) -> Any:
        if isinstance(node, list):
            return [v if type(v) in _SCALARS else self.tree(v) for v in node]
        if not isinstance(node, dict):
            return node
        match node.get("$"):
            case None:
                return {key: self.tree(value) for key, value in node.items()}
            case "dict":
                items = self.tree(node["items"])
                return {tuple(key) if isinstance(key, list) else key: v for key, v in items}
            case "array":
                with self._archive.open(node["file"]) as member:
                    return np.lib.format.read_array(member, allow_pickle=False)
            case "sparse":
                return _checked_matrix(self.tree(node["arrays"]), node["shape"])
            case _:
                return self._component(node)

    def _component(self, node: Node) -> Component:
        cls = self._class(node)
        options, state = node["options"], self.tree(node["state"])
        self._migrate(cls, node, options, state)
        if not all(map(is_state, state)):
            raise ValueError("a name in the state does not end with an underscore")
        component = self._builder.options(cls, options, (node["$"],))
        vars(component).update(state)
        return component

    def _class(self, node: Node) -> type[Component]:
        kind, name, plugin = node["$"], node["name"], node["plugin"]
        try:
            if kind in HOOKS:
                return self._registry.find(kind, name).component
            if plugin not in (classes := parts_named(name)):
                raise LookupError(f"none that is loaded has its part {name!r}.")
            return classes[plugin]
        except LookupError as error:
            remedy = "Install it"
            if plugin.endswith(".py"):
                remedy = f"Name its file with --plugin {plugin}, or in Python with `plugins=`"
            raise TextmineError(
                f"{self._place} needs the plugin {plugin}: {error} {remedy}."
            ) from None

    def _migrate(self, cls: type[Component], node: Node, options: Node, state: Node) -> None:
        saved, current = node["version"], cls.state_version
        subject = f"{self._place}: {node['name']}, of the plugin {node['plugin']},"
        remedy = "Use the plugin that trained the model, or train again."
        if saved > current:
            raise TextmineError(
                f"{subject} was saved in version {saved}, and this one reads up to {current}. "
                "Upgrade the plugin."
            )
        try:
            for version in range(saved, current):
                cls.migrate(version, options, state)
        except NotImplementedError:
            raise TextmineError(
                f"{subject} has no `migrate` from version {saved} to {current}. {remedy}"
            ) from None
        except Exception as error:
            raise TextmineError(
                f"{subject} failed in `migrate` ({type(error).__name__}: {error}). It is a class "
                "method, and changes `options` and `state` in place."
            ) from None
        if changed := sorted(options.keys() ^ options_of(cls).keys()):
            raise TextmineError(
                f"{subject} has gained or lost the option `{changed[0]}` since this was saved, "
                f"and needs a `state_version` and a `migrate` for it. {remedy}"
            )


class _FittedBuilder(Builder):
    """For components that have learned already, and hold in their state those that they use.

    An option may name others that were tried and dropped. Where one cannot be built any more, it
    stays as it was written.
    """

    def nested(self, cls: type[Options], value: Any, key: Key) -> Any:
        try:
            return super().nested(cls, value, key)
        except TextmineError:
            if cls.kind not in HOOKS:
                raise
            return value

    def pair_up(self, pair: Pair, key: Key) -> None:
        """It was paired up before it was saved."""


def _checked_matrix(arrays: list[Any], shape: list[int]) -> Any:
    """Kernels trust a matrix's indices, so every one is checked here."""
    from scipy.sparse import csr_array

    matrix = csr_array(tuple(arrays), shape=tuple(shape))
    matrix.check_format()
    if (np.diff(matrix.indptr) < 0).any():
        raise ValueError("a sparse matrix has rows of negative length")
    return matrix
