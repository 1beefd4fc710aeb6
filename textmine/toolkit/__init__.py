"""Helpers that the bundled plugins share. Provisional: any release may change them."""

from ..base import limits
from ..base.arrays import document_counts, indicator, row_sizes, softmax, sparse, with_data
from ..base.parallel import map_ordered
from ..corpus.documents import batched
from ..corpus.files import check_archive, open_bytes, packing
from ..corpus.labels import NONE
from ..corpus.layout import (
    ROWS,
    TITLE_LINES,
    Header,
    Layout,
    Rows,
    Sign,
    WholeFile,
    cell_text,
    named_rows,
)
from ..corpus.lines import Block, Part, is_utf8
from ..corpus.memory import memory_rows
from ..corpus.reader import Extent
from ..corpus.writers import write_rows
from ..decision.evidence import best_columns, evidence
from ..decision.logistic import Logistic
from ..features.embedding import k_means, product, side_by_side, singular_vectors, unit
from ..keywords.syntax import parse as parse_keyword
from ..models.scales import confidence
from ..recipe.project import read_rows
from ..taxonomy.taxonomy import levels
from ..text.characters import character_classes, decode, encode, plain_characters
from ..text.tokens import NEGATED

__all__ = [
    "NEGATED",
    "NONE",
    "ROWS",
    "TITLE_LINES",
    "Block",
    "Extent",
    "Header",
    "Layout",
    "Logistic",
    "Part",
    "Rows",
    "Sign",
    "WholeFile",
    "batched",
    "best_columns",
    "cell_text",
    "character_classes",
    "check_archive",
    "confidence",
    "decode",
    "document_counts",
    "encode",
    "evidence",
    "indicator",
    "is_utf8",
    "k_means",
    "levels",
    "limits",
    "map_ordered",
    "memory_rows",
    "named_rows",
    "open_bytes",
    "packing",
    "parse_keyword",
    "plain_characters",
    "product",
    "read_rows",
    "row_sizes",
    "side_by_side",
    "singular_vectors",
    "softmax",
    "sparse",
    "unit",
    "with_data",
    "write_rows",
]
