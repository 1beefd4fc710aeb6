"""The model file: a zip of a JSON manifest and arrays.

Opening one runs nothing that it holds. Its components are looked up by name among the installed
plugins, and its arrays are read without pickle.
"""

from __future__ import annotations

import hashlib
import io
import json
import logging
import zipfile
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import numpy as np

from .. import __version__
from ..base.component import PARTS, Component, is_state, settings
from ..base.errors import TextmineError
from ..corpus.files import check_archive
from ..features import tfidf  # noqa: F401  (so that a model file may hold one)
from ..recipe.builder import Builder
from ..recipe.hookspecs import HOOKS
from ..recipe.registry import Registry
from ..recipe.source import Source

if TYPE_CHECKING:
    from .pipeline import Pipeline

FORMAT = 1
_MANIFEST = "manifest.json"
_SCALARS = {str, int, float, bool, type(None)}
_log = logging.getLogger("textmine")


def write(pipeline: Pipeline, file: BinaryIO, registry: Registry) -> None:
    writer = _Writer(registry)
    state = writer.tree(pipeline.state(), "pipeline")
    manifest = {
        "format": FORMAT,
        "textmine": __version__,
        "recipe": state.pop("recipe_"),
        "plugins": writer.plugins,
        "fingerprint": pipeline.tokenizer_.fingerprint(),
        "labels": state.pop("labels_"),
        "state": state,
    }
    with zipfile.ZipFile(file, "w") as archive:
        # A bare ZipInfo has a fixed date, so the same model is always the same bytes.
        text = json.dumps(manifest, ensure_ascii=False).encode(errors="backslashreplace")
        archive.writestr(zipfile.ZipInfo(_MANIFEST), text)
        for name, array in writer.arrays.items():
            with archive.open(zipfile.ZipInfo(name), "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)


def fingerprint(file: Any) -> str:
    file.seek(0)
    return hashlib.file_digest(file, "sha256").hexdigest()[:16]


def load(path: Path, registry: Registry, root: type[Pipeline]) -> Pipeline:
    if not path.is_file():
        raise TextmineError(f"{path}: no such model file. `textmine train` makes one.")
    try:
        opened = path.open("rb") if isinstance(path, Path) else io.BytesIO(path.read_bytes())
        with opened as file, zipfile.ZipFile(file) as archive:
            check_archive(archive, file.seek(0, 2))
            manifest = json.loads(archive.read(_MANIFEST))
            if manifest["format"] > FORMAT:
                raise TextmineError(
                    f"{path}: written in the newer model format {manifest['format']}, and this "
                    f"textmine reads up to {FORMAT}. Upgrade textmine."
                )
            reader = _Reader(path, archive, registry)
            state = manifest["state"] | {
                "recipe_": manifest["recipe"],
                "labels_": manifest["labels"],
            }
            pipeline = _restore(root(), reader.tree(state))
            pipeline.fingerprint = fingerprint(file)
        if not len(pipeline.labels_) == len(pipeline.names_) == pipeline.pair_.width_:
            raise ValueError("the labels are not those of the model")
        pipeline.predict([pipeline.sample])
        saved = dict(manifest["fingerprint"])
    except (TextmineError, PermissionError):
        raise
    except Exception as error:  # Damage can surface as any error, in any component.
        raise TextmineError(
            f"{path}: truncated, damaged or not a model ({type(error).__name__}: {error}). "
            "Copy it again, or train again."
        ) from None
    current = pipeline.tokenizer_.fingerprint()
    if changed := [name for name in saved if saved[name] != current.get(name)]:
        _log.warning(
            f"{path} was trained with another version of: {', '.join(changed)}. "
            "Some answers may differ; train again to be sure."
        )
    return pipeline


class _Writer:
    """Turns state into JSON, setting the arrays aside. A key `$` marks what is not plain JSON."""

    def __init__(self, registry: Registry) -> None:
        self.registry = registry
        self.arrays: dict[str, Any] = {}
        self.plugins: dict[str, str] = {}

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

    def _component(self, component: Component) -> dict[str, Any]:
        node = {"$": component.kind, "name": component.name}
        if component.kind in HOOKS:
            plugin = self.registry.find(component.kind, component.name).plugin
            self.plugins[plugin.name] = plugin.version
            node["plugin"] = plugin.name
        options = settings(component)
        options.pop("name", None)
        return node | {"options": options, "state": self.tree(component.state(), component.name)}


class _Reader:
    def __init__(self, path: Path, archive: zipfile.ZipFile, registry: Registry) -> None:
        self.path = path
        self.archive = archive
        self.builder = Builder(Source(None, str(path)), registry)

    def tree(self, node: Any) -> Any:
        if isinstance(node, list):
            return [v if type(v) in _SCALARS else self.tree(v) for v in node]
        if not isinstance(node, dict):
            return node
        match node.get("$"):
            case None:
                return {key: self.tree(value) for key, value in node.items()}
            case "dict":
                return {
                    tuple(k) if isinstance(k, list) else k: v for k, v in self.tree(node["items"])
                }
            case "array":
                with self.archive.open(node["file"]) as member:
                    return np.lib.format.read_array(member, allow_pickle=False)
            case "sparse":
                return _checked_matrix(self.tree(node["arrays"]), node["shape"])
            case kind:
                cls = self._registered(kind, node) if kind in HOOKS else PARTS[node["name"]]
                state = self.tree(node["state"])  # First, as it knows the plugin of each child.
                return _restore(self.builder.options(cls, node["options"], (kind,)), state)

    def _registered(self, kind: str, node: dict[str, Any]) -> type[Component]:
        try:
            return self.builder.registry.find(kind, node["name"]).component
        except LookupError as error:
            plugin = node["plugin"]
            remedy = (
                f"Name its file with --plugin {plugin}" if plugin.endswith(".py") else "Install it"
            )
            raise TextmineError(
                f"{self.path} needs the plugin {plugin}: {error} {remedy}."
            ) from None


def _restore(component: Any, state: dict[str, Any]) -> Any:
    if not all(map(is_state, state)):
        raise ValueError("a name in the state does not end with an underscore")
    vars(component).update(state)
    return component


def _checked_matrix(arrays: list[Any], shape: list[int]) -> Any:
    """Kernels trust a matrix's indices, so every one is checked here."""
    from scipy.sparse import csr_array

    matrix = csr_array(tuple(arrays), shape=tuple(shape))
    matrix.check_format()
    if (np.diff(matrix.indptr) < 0).any():
        raise ValueError("a sparse matrix has rows of negative length")
    return matrix
