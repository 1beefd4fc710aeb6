"""Helpers that the bundled plugins share. Provisional: any release may change them."""

from ..base.arrays import document_counts, indicator, sparse, with_data
from ..base.parallel import map_ordered
from ..corpus.files import open_bytes, packing
from ..corpus.layout import Layout
from ..corpus.tables import read_rows
from ..corpus.writers import write_rows
from ..decision.logistic import Logistic
from ..decision.scales import best_columns, evidence
from ..features.embedding import k_means, product, side_by_side, singular_vectors, unit
from ..taxonomy.taxonomy import levels
from ..text.characters import character_classes, decode, encode, plain_characters

__all__ = [
    "Layout",
    "Logistic",
    "best_columns",
    "character_classes",
    "decode",
    "document_counts",
    "encode",
    "evidence",
    "indicator",
    "k_means",
    "levels",
    "map_ordered",
    "open_bytes",
    "packing",
    "plain_characters",
    "product",
    "read_rows",
    "side_by_side",
    "singular_vectors",
    "sparse",
    "unit",
    "with_data",
    "write_rows",
]
