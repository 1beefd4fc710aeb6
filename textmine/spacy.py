"""A spaCy component that fills `doc.cats`: `nlp.add_pipe("textmine", config={"path": MODEL})`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from spacy.language import Language
from spacy.scorer import Scorer
from spacy.util import minibatch

if TYPE_CHECKING:
    from .pipeline.pipeline import Pipeline

_FILE = "model.textmine"


class Categorizer:
    """Every label gets its score. `nlp.to_disk` saves the model along with the pipeline."""

    def __init__(self, path: str) -> None:
        self.path = Path(path)
        self._pipeline: Pipeline | None = None

    @property
    def pipeline(self) -> Pipeline:
        # Not before it is used: a saved spaCy pipeline brings its own copy.
        if self._pipeline is None:
            from .pipeline.pipeline import load

            self._pipeline = load(self.path)
        return self._pipeline

    @property
    def labels(self) -> tuple[str, ...]:
        # spaCy asks for them while it builds a saved pipeline, before that has its model.
        return tuple(self.pipeline.labels_) if self._pipeline or self.path.is_file() else ()

    def score(self, examples: Iterable[Any], **_: Any) -> dict[str, Any]:
        """For `nlp.evaluate`."""
        several = self.pipeline.decision_.multilabel_
        return Scorer.score_cats(examples, "cats", labels=self.labels, multi_label=several)

    def __call__(self, document: Any) -> Any:
        return next(self.pipe([document]))

    def pipe(self, documents: Iterable[Any], batch_size: int = 1000) -> Iterator[Any]:
        labels = self.pipeline.labels_
        for batch in minibatch(documents, batch_size):
            predictions = self.pipeline.predict(
                [document.text for document in batch], top=len(labels), each_subject=False
            )
            for document, found in zip(batch, predictions, strict=True):
                document.cats.update(
                    dict.fromkeys(labels, 0.0)
                    | dict(zip(found["labels"], found["scores"], strict=True))
                )
                yield document

    def to_disk(self, path: Path, exclude: Any = ()) -> None:
        self.pipeline.save(Path(path) / _FILE)

    def to_bytes(self, exclude: Any = ()) -> bytes:
        with TemporaryDirectory() as folder:
            self.to_disk(Path(folder))
            return Path(folder, _FILE).read_bytes()

    def from_bytes(self, content: bytes, exclude: Any = ()) -> Categorizer:
        from .pipeline.pipeline import load

        with TemporaryDirectory() as folder:
            (path := Path(folder, _FILE)).write_bytes(content)
            self._pipeline = load(path)
        return self

    def from_disk(self, path: Path, exclude: Any = ()) -> Categorizer:
        self.path, self._pipeline = Path(path) / _FILE, None
        return self


@Language.factory("textmine", default_config={"path": _FILE}, assigns=["doc.cats"])  # type: ignore[untyped-decorator]
def make_categorizer(nlp: Any, name: str, path: str) -> Categorizer:
    return Categorizer(path)
