"""The contract of a featurizer, and what it is given."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Protocol, cast, runtime_checkable

import numpy as np

from ..base.arrays import Array
from ..base.component import Component
from ..base.errors import TextmineError
from .blocks import Block

if TYPE_CHECKING:
    from ..taxonomy.taxonomy import Taxonomy
    from ..text.tokenizer import Tokenizer
    from ..text.tokens import Tokens


class UnreadableDocument(TextmineError):
    """A featurizer refused what a document holds."""


class Blanked(NamedTuple):
    """How an explanation made its documents from one text."""

    text: str
    gaps: Sequence[Sequence[tuple[int, int]]]
    """For each document, the spans that it lacks."""


@runtime_checkable
class Embeds(Protocol):
    """The capability of a featurizer that can place any text, such as a concept's definition."""

    def embed(self, texts: Sequence[str]) -> Array:
        """A vector of length 1 for each."""


@dataclass(frozen=True)
class Documents:
    """A batch, as featurizers see it."""

    texts: list[str]
    """With a `focus`, only the passages about the subject."""
    tokenizer: Tokenizer
    tokens: Tokens
    columns: Mapping[str, list[str]]
    """The cells of each column that a featurizer asked for, as text. An empty cell is ""."""
    blanked: Blanked | None = None
    """In an explanation. A slow featurizer may read the one text in place of all its copies."""

    def __len__(self) -> int:
        return len(self.texts)

    @cached_property
    def terms(self) -> list[list[str]]:
        """Each document's terms, in order and without stop words."""
        documents = map(self.tokens.document, range(len(self)))
        return [[token.term for token in tokens if not token.stop] for tokens in documents]


class Pile:
    """What a featurizer extracted from a whole corpus, batch by batch."""

    def __init__(self) -> None:
        self._parts: list[Any] = []

    def add(self, part: Any) -> None:
        self._parts.append(part)

    def close(self) -> Pile:
        """Nothing more will be added."""
        from scipy.sparse import issparse, vstack

        parts = self._parts
        if not parts:
            self._whole: Any = []
        elif issparse(parts[0]):
            self._whole = vstack(parts, format="csr")
        elif isinstance(parts[0], np.ndarray):
            self._whole = np.concatenate(parts)
        else:
            self._whole = list(chain.from_iterable(parts))
        self._parts = []
        return self

    def take(self, rows: Array) -> Any:
        whole = self._whole
        return [whole[row] for row in rows.tolist()] if isinstance(whole, list) else whole[rows]


class Featurizer(Component):
    """Turns documents into one named block. A subclass needs only `extract`.

    A corpus is read once, but a model is fitted on many parts of it. So `extract` learns nothing,
    and whatever is learned is in `fit`, which sees only the training part.
    """

    kind = "featurizer"
    columns = cast(Sequence[str], ())
    """The names of the other columns that it reads. A subclass may make this an option."""
    shelved: ClassVar[bool] = False
    """Whether its pile is a `Shelf`, whose parts may stay on a cluster's workers."""

    def prepare(self, taxonomy: Taxonomy | None) -> None:
        """Put into the state what options name and files hold. A saved featurizer skips this."""

    def extract(self, documents: Documents) -> Any:
        """A row for each document: an array or sparse matrix of a fixed width, or a list."""
        raise NotImplementedError

    def fit(self, extracted: Any) -> None:
        """Learn from the rows that `extract` gave for the training documents."""

    def transform(self, extracted: Any) -> Block:
        """Some rows from `extract`, as the block."""
        return extracted

    # The core calls only the methods below. The bundled featurizers replace some, for speed.

    def gather(self, documents: Documents) -> Any:
        """One batch's part of the pile."""
        try:
            extracted = self.extract(documents)
        except ValueError as error:
            raise UnreadableDocument(f"The featurizer {self.name} stopped: {error}") from error
        size = extracted.shape[0] if hasattr(extracted, "shape") else len(extracted)
        if size != len(documents):
            raise TextmineError(
                f"The featurizer {self.name} gave {size} rows for {len(documents)} documents."
            )
        return extracted

    def pile(self) -> Any:
        return Pile()

    def learn(self, pile: Any, rows: Array) -> None:
        self.fit(pile.take(rows))

    def piled_blocks(self, pile: Any, rows: Array) -> dict[str, Block]:
        """For some rows of the corpus."""
        return self._blocks(pile.take(rows))

    def blocks(self, documents: Documents) -> dict[str, Block]:
        """For new documents."""
        return self._blocks(self.gather(documents))

    def _blocks(self, extracted: Any) -> dict[str, Block]:
        from scipy.sparse import csr_array, issparse

        block = self.transform(extracted)
        try:
            block = csr_array(block) if issparse(block) else np.asarray(block)
            block = block.astype(np.float32).reshape(
                block.shape[0], -1 if block.size or issparse(block) else 0
            )
        except (TypeError, ValueError) as error:
            raise TextmineError(
                f"The featurizer {self.name} must give equally long rows of numbers ({error})."
            ) from None
        if not np.isfinite(block.data if issparse(block) else block).all():
            raise UnreadableDocument(f"The featurizer {self.name} gave NaN or an infinite value.")
        return {self.name: block}
