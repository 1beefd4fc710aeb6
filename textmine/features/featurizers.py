"""The one way from documents to features: for training, prediction, explanation and the cluster."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence, Set
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from ..base.arrays import Array
from ..base.component import Component
from ..base.errors import TextmineError, some
from ..base.lazy import Lazy
from ..corpus.documents import Batch
from ..corpus.rows import Rows, Unread, cell_text
from .blocks import OWN_BLOCKS, Block, Features
from .characters import Characters, Opening, Pairs
from .columns import OtherColumns
from .featurizer import Documents, Featurizer
from .matches import KeywordMatches
from .terms import Terms

if TYPE_CHECKING:
    from ..text.tokenizer import Tokenizer

shelf = Lazy("textmine.features.shelf")

BUNDLED = Terms, Characters, Opening, Pairs, KeywordMatches, OtherColumns
"""The core's own, since it and most models read their blocks by name."""


class Featurizers(Component):
    """Those that one model reads."""

    name = "featurizers"

    members_: dict[str, Featurizer]
    listed_: list[str]
    """The names of those that the recipe's `features` added."""

    @classmethod
    def of(cls, members: Iterable[Featurizer], listed: Sequence[str] = ()) -> Featurizers:
        featurizers = cls()
        featurizers.members_ = {member.name: member for member in members}
        featurizers.listed_ = list(listed)
        return featurizers

    @property
    def terms(self) -> Terms:
        return cast(Terms, self.members_["terms"])

    @property
    def keywords(self) -> KeywordMatches | None:
        return cast(KeywordMatches | None, self.members_.get("keywords"))

    @cached_property
    def columns(self) -> list[str]:
        """The columns that every document must have, beside its text."""
        return list(dict.fromkeys(n for member in self.members_.values() for n in member.columns))

    def only(self, needs: Set[str]) -> Featurizers:
        """Those that a model with these needs reads. Every pipeline counts terms."""
        names = {"terms", *needs}
        if "characters" in needs:
            names.add("opening")
        if "any encoder" in needs:
            names.add("encoder")
        if "features" in needs:
            names.update(self.listed_)
        members = [member for name, member in self.members_.items() if name in names]
        return Featurizers.of(members, self.listed_ if "features" in needs else ())

    def documents(self, batch: Batch, texts: list[str], tokenizer: Tokenizer) -> Documents:
        """What the featurizers see of a batch, of which `texts` is what is read."""
        columns = {name: _cells(batch, name) for name in self.columns}
        return Documents(texts, tokenizer, tokenizer.tokenize(texts), columns)

    def features(self, documents: Documents) -> Features:
        """Of new documents."""
        blocks: dict[str, Block] = {}
        for member in self.members_.values():
            blocks |= member.blocks(documents)
        return Features(
            **self._fields(blocks, blank_texts(documents.texts) if self._added else None)
        )

    def piled(self, piles: Mapping[str, Any], rows: Array, blank: Array, lazily: bool) -> Features:
        """Of some rows of a corpus. With `lazily`, large blocks stay on their shelves."""
        blocks: dict[str, Block] = {}
        selections = {}
        for name, member in self.members_.items():
            if lazily and isinstance(member, Terms | Characters) and name not in self._added:
                selections[name] = member.selection(piles[name], rows)
                if selections[name].shelf.large:
                    continue
                del selections[name]
            blocks |= member.piled_blocks(piles[name], rows)
        fields = self._fields(blocks, blank[rows] if self._added else None)
        return shelf.Shelved.of(selections, **fields) if selections else Features(**fields)

    @cached_property
    def _added(self) -> list[str]:
        """The blocks that go into `Features.added`."""
        return [name for name in self.members_ if name in self.listed_ or name not in OWN_BLOCKS]

    def _fields(self, blocks: dict[str, Block], blank: Array | None) -> dict[str, Any]:
        if not self._added:
            return blocks
        own = {name: block for name, block in blocks.items() if name in OWN_BLOCKS}
        return own | {"added": {name: blocks[name] for name in self._added}, "blank": blank}


def blank_texts(texts: list[str]) -> Array:
    return np.array([not text or text.isspace() for text in texts], bool)


def _cells(batch: Batch, name: str) -> list[str]:
    rows = Rows([], batch.columns)
    spellings = rows.keys(name) or rows.keys(name.partition(".")[0])
    for document, row in zip(batch.ids, batch.columns, strict=True):
        if row.keys().isdisjoint(spellings) and not isinstance(row, Unread):
            raise TextmineError(
                f"Document {document} has no column {name!r}, which the model learns from. "
                f"It has: {some(row) or 'only its text'}. Check the name, and give every document "
                "that column, if only as an empty cell (for `explain`, with --column NAME=VALUE)."
            )
    return list(map(_text, rows.column(name)))


def _text(cell: Any) -> str:
    return "; ".join(map(cell_text, cell)) if isinstance(cell, list) else cell_text(cell).strip()
