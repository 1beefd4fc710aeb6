"""The model file: a zip of a JSON manifest and arrays.

Opening one runs nothing that it holds. Its components are looked up by name among the installed
plugins, and its arrays are read without pickle.
"""

import hashlib
import io
import json
import logging
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from ..base.component import Component, part_key
from ..base.errors import TextmineError
from ..base.version import VERSION
from ..corpus import remote
from ..corpus.files import check_archive
from ..recipe.registry import Registry
from .migrations import FORMAT, migrate
from .state import StateReader, StateWriter

_MANIFEST = "manifest.json"
_FINGERPRINT_DIGITS = 16
_log = logging.getLogger("textmine")


class Stored(NamedTuple):
    state: dict[str, Any]
    libraries: dict[str, str]
    """The tokenizer's fingerprint when it was saved."""


def write(state: dict[str, Any], file: BinaryIO, registry: Registry) -> list[str]:
    """Returns the attributes that components have beside their options and state."""
    writer = StateWriter(registry)
    tree = writer.tree(state, "pipeline")
    manifest = {
        "format": FORMAT,
        "textmine": VERSION,
        "recipe": tree.pop("recipe_"),
        "plugins": writer.plugins,
        "fingerprint": state["tokenizer_"].fingerprint(),
        "labels": tree.pop("labels_"),
        "state": tree,
    }
    with zipfile.ZipFile(file, "w") as archive:
        # A bare ZipInfo has a fixed date, so the same model is always the same bytes.
        text = json.dumps(manifest, ensure_ascii=False).encode(errors="backslashreplace")
        archive.writestr(zipfile.ZipInfo(_MANIFEST), text, zipfile.ZIP_DEFLATED, compresslevel=1)
        for name, array in writer.arrays.items():
            with archive.open(zipfile.ZipInfo(name), "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)
    return writer.strays


def read(file: BinaryIO, place: str, registry: Registry) -> Stored:
    with zipfile.ZipFile(file) as archive:
        check_archive(archive, file.seek(0, io.SEEK_END))
        manifest = json.loads(archive.read(_MANIFEST))
        if manifest["format"] > FORMAT:
            raise TextmineError(
                f"{place}: written in the newer model format {manifest['format']}, and this "
                f"textmine reads up to {FORMAT}. Upgrade textmine."
            )
        migrate(manifest)
        tree = manifest["state"] | {"recipe_": manifest["recipe"], "labels_": manifest["labels"]}
        state = StateReader(place, archive, registry).tree(tree)
    return Stored(state, dict(manifest["fingerprint"]))


@contextmanager
def opened(path: Path) -> Iterator[BinaryIO]:
    """A model file. Whatever goes wrong inside is put down to the file, or to a plugin."""
    if not path.is_file():
        raise TextmineError(f"{path}: no such model file. `textmine train` makes one.")
    try:
        with path.open("rb") if isinstance(path, Path) else remote.opened(path) as file:
            yield file
    except (TextmineError, PermissionError):
        raise
    except Exception as error:  # Damage can surface as any error, in any component.
        if isinstance(error, AttributeError) and isinstance(error.obj, Component):
            plugin, name = part_key(type(error.obj))
            raise TextmineError(
                f"{path}: {name}, of the plugin {plugin}, reads `{error.name}`, which the file "
                "lacks. If the plugin has changed since, it needs a `state_version`, and a "
                "`migrate` that changes the state in place. Use the plugin that trained the "
                "model, or train again."
            ) from None
        raise TextmineError(
            f"{path}: truncated, damaged or not a model ({type(error).__name__}: {error}). "
            "Copy it again, or train again."
        ) from None


def fingerprint(file: Any) -> str:
    file.seek(0)
    return hashlib.file_digest(file, "sha256").hexdigest()[:_FINGERPRINT_DIGITS]


def warn_of_changes(path: Path, saved: dict[str, str], current: dict[str, str]) -> None:
    if changed := [name for name in saved if saved[name] != current.get(name)]:
        _log.warning(
            f"{path} was trained with another version of: {', '.join(changed)}. "
            "Some answers may differ; train again to be sure."
        )
