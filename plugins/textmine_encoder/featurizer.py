"""The encoder's options, what a model file records of it, and its block."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from textmine import Array, Documents, Featurizer, Lazy, Taxonomy, TextmineError, option

if TYPE_CHECKING:
    from .checkpoint import Checkpoint

np, checkpoints = Lazy("numpy"), Lazy("textmine_encoder.checkpoint")
network, store = Lazy("textmine_encoder.network"), Lazy("textmine_encoder.store")

_LIBRARIES = "ctranslate2", "huggingface_hub", "platformdirs", "safetensors", "tokenizers"
_WORD_OR_EMOJI = re.compile(r"[^\W\d_]|[\u2600-\u27bf\U0001f300-\U0001faff]")
_PLACEHOLDER = re.compile(r"\W*(n\W?[ad]|nan|null)\W*", re.I)


class Encoder(Featurizer):
    """A text's meaning, as the vector of a pretrained sentence encoder. See the key `encoder`."""

    name = "encoder"

    model: str = option("default", "A name on the Hugging Face hub, a folder, or `default`.")
    windows: int = option(3, "The most parts of a long text to read.", ge=1, le=100)
    prefix: str | None = option(None, "What goes before each text; by default the model's own.")

    source_: str
    """Its name on the hub, or its folder."""
    revision_: str | None
    """On the hub; None for a folder."""
    digest_: str
    prefix_: str

    def check(self) -> None:
        if not all(map(find_spec, _LIBRARIES)):
            raise ValueError(
                'an encoder needs the extra `encoder`. Install it with pip install ".[encoder]" '
                "in textmine's checkout."
            )

    def prepare(self, taxonomy: Taxonomy | None) -> None:
        folder = Path(self.model).absolute() if os.path.isdir(self.model) else None
        self.source_ = checkpoints.DEFAULT if self.model == "default" else str(folder or self.model)
        checkpoint = checkpoints.Checkpoint.of(
            self.source_, folder if self.model != "default" else None, None
        )
        self.revision_ = None if checkpoint.folder == folder else checkpoint.folder.name
        self.digest_ = checkpoint.digest
        self.prefix_ = checkpoint.prefix if self.prefix is None else self.prefix

    def extract(self, documents: Documents) -> Array:
        if not documents.blanked or not _has_meaning(documents.blanked.text):
            return self.embed(documents.texts)
        text, gaps = documents.blanked
        return self._network.without(text, gaps, self.prefix_, self.windows)

    def embed(self, texts: Sequence[str]) -> Array:
        """At length 1, or 0 for a text of only signs and numbers."""
        vectors = np.zeros((len(texts), self._checkpoint.config["hidden_size"]), np.float32)
        if filled := [place for place, text in enumerate(texts) if _has_meaning(text)]:
            settings = f"{self.digest_} {self.windows} {self.prefix_!r}"
            vectors[filled] = store.remembered(settings, [texts[i] for i in filled], self._encode)
        return vectors

    def _encode(self, texts: list[str]) -> Array:
        return self._network.vectors(texts, self.prefix_, self.windows)

    @property
    def _network(self) -> Any:
        """Loaded only when some text is new."""
        return network.Network.of(self._checkpoint)

    @cached_property
    def _checkpoint(self) -> Checkpoint:
        """The very one that was prepared, on this machine."""
        remedy = "Set TEXTMINE_ENCODER to a folder with its encoder, or train again."
        other = os.environ.get("TEXTMINE_ENCODER", "")
        if os.path.isdir(other):
            checkpoint = checkpoints.Checkpoint.of(self.source_, Path(other), None)
            if checkpoint.digest == self.digest_:
                return checkpoint
        folder = None if self.revision_ else Path(self.source_)
        if folder and not os.path.isdir(folder):
            also = f", and the one in {other} is not the same" if other else ""
            raise TextmineError(f"The model's encoder is not in {folder}{also}. {remedy}")
        checkpoint = checkpoints.Checkpoint.of(self.source_, folder, self.revision_)
        if checkpoint.digest != self.digest_:
            raise TextmineError(
                f"The encoder in {checkpoint.folder} has other weights than the model's. {remedy}"
            )
        return checkpoint


def _has_meaning(text: str) -> bool:
    """The encoder would place a dash or N/A near some concept."""
    return bool(_WORD_OR_EMOJI.search(text)) and not _PLACEHOLDER.fullmatch(text)
