"""Helpers that the bundled plugins share. Provisional: any release may change them."""

from ..base import limits
from ..base.arrays import document_counts, indicator, row_sizes, softmax, sparse, with_data
from ..base.errors import choices
from ..base.parallel import map_ordered, workers
from ..corpus import likeness
from ..corpus.account import Account, Omission, short_name
from ..corpus.cells import restored
from ..corpus.dates import read_date
from ..corpus.documents import batched
from ..corpus.files import check_archive, open_bytes, packing
from ..corpus.headers import Sign, Start, find_start
from ..corpus.labels import NONE, flag, label_key
from ..corpus.layout import Ambiguous, Layout, UnclearLines, how_to_set
from ..corpus.lines import Block, Part, is_utf8
from ..corpus.markup import html_text
from ..corpus.memory import memory_rows
from ..corpus.reader import HEAD_LINES, Extent, Origin
from ..corpus.roles import Profile, Role, role_of
from ..corpus.rows import CELL_BYTES, ROWS, Row, Rows, Unread, cell_text, column_key
from ..corpus.tables import Table
from ..corpus.writers import write_rows
from ..decision.evidence import best_columns, evidence
from ..decision.logistic import Logistic
from ..features.distinctive import distinctive_terms
from ..features.embedding import (
    dense_product,
    k_means,
    product,
    side_by_side,
    singular_vectors,
    some_columns,
    unit,
)
from ..features.stack import RowStack
from ..keywords.syntax import parse as parse_keyword
from ..keywords.syntax import split_keywords
from ..models.contracts import Clustering
from ..models.scales import confidence
from ..recipe.sheets import read_rows
from ..taxonomy.taxonomy import levels
from ..text.characters import character_classes, decode, encode, plain_characters
from ..text.tokens import NEGATED

__all__ = [
    "CELL_BYTES",
    "HEAD_LINES",
    "NEGATED",
    "NONE",
    "ROWS",
    "Account",
    "Ambiguous",
    "Block",
    "Clustering",
    "Extent",
    "Layout",
    "Logistic",
    "Omission",
    "Origin",
    "Part",
    "Profile",
    "Role",
    "Row",
    "RowStack",
    "Rows",
    "Sign",
    "Start",
    "Table",
    "UnclearLines",
    "Unread",
    "batched",
    "best_columns",
    "cell_text",
    "character_classes",
    "check_archive",
    "choices",
    "column_key",
    "confidence",
    "decode",
    "dense_product",
    "distinctive_terms",
    "document_counts",
    "encode",
    "evidence",
    "find_start",
    "flag",
    "how_to_set",
    "html_text",
    "indicator",
    "is_utf8",
    "k_means",
    "label_key",
    "levels",
    "likeness",
    "limits",
    "map_ordered",
    "memory_rows",
    "open_bytes",
    "packing",
    "parse_keyword",
    "plain_characters",
    "product",
    "read_date",
    "read_rows",
    "restored",
    "role_of",
    "row_sizes",
    "short_name",
    "side_by_side",
    "singular_vectors",
    "softmax",
    "some_columns",
    "sparse",
    "split_keywords",
    "unit",
    "with_data",
    "workers",
    "write_rows",
]
