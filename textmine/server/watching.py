"""The model that a server answers with, which follows its file."""

import logging
import time
from contextlib import suppress
from pathlib import Path
from threading import Thread
from typing import Any

from ..base.errors import TextmineError, printable
from ..corpus import remote
from ..features.featurizer import UnreadableDocument
from ..pipeline.explanation import explain
from ..pipeline.pipeline import Pipeline, load
from ..pipeline.prediction import predictions
from ..recipe.registry import Registry

_SECONDS, _REMOTE_SECONDS = 0.25, 5
"""Between two looks at the file."""
_log = logging.getLogger("textmine")


class Watched:
    """A new file is loaded and warmed aside. A request keeps the model that it started with."""

    def __init__(self, path: Path, registry: Registry) -> None:
        self._path, self._registry = path, registry
        self._tried = self._stamp()
        self.pipeline = warmed(load(path, registry=registry))
        self.problem = ""
        """Why the file is not the model that answers, if so."""
        Thread(target=self._follow, daemon=True).start()

    def _stamp(self) -> Any:
        try:
            if not isinstance(self._path, Path):
                return remote.version(self._path)
            found = self._path.stat()
        except Exception:  # Each store has exceptions of its own.
            return None
        return found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns

    def _follow(self) -> None:
        stamp = self._tried
        while True:
            time.sleep(_SECONDS if isinstance(self._path, Path) else _REMOTE_SECONDS)
            before, stamp = stamp, self._stamp()
            if stamp != self._tried and stamp == before:  # It may still be being copied otherwise.
                self._tried = stamp
                try:
                    self.pipeline = warmed(load(self._path, registry=self._registry))
                    self.problem = ""
                    _log.info(f"Now serving the model {self.pipeline.fingerprint}.")
                except Exception as error:  # Whatever is wrong with it, the old model works.
                    cause = str(error) if isinstance(error, TextmineError) else repr(error)
                    self.problem = printable(cause.replace(str(self._path), self._path.name))
                    _log.warning(f"Keeping the model {self.pipeline.fingerprint}. {self.problem}")


def warmed(pipeline: Pipeline) -> Pipeline:
    """With everything loaded that a first request would wait for."""
    sample = pipeline.sample
    text = f"l'U.S. {sample.texts[0]}"  # Elisions and abbreviations have rules of their own.
    with suppress(UnreadableDocument):
        predictions(pipeline, pipeline.bare([text]))
        explain(pipeline, text, sample.columns[0], label=0, words=1)
    return pipeline
