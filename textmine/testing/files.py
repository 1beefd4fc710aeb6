"""The checks of what reads files: readers and ontology loaders."""

import gzip
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ..base.errors import TextmineError
from ..corpus.corpus import Corpus
from ..corpus.documents import Columns, Document
from ..corpus.sources import Source
from ..taxonomy.concepts import Concept
from ..taxonomy.selection import select
from .assertions import attempt, require


def check_reader(reader: Any, sample: Path) -> None:
    """The sample's text must come out in the column `text`."""
    _check_suffixes(reader)

    def documents(path: Path) -> list[Document]:
        return list(Corpus([Source(path, sample.name)], Columns(reader=reader), []))

    first = attempt(lambda: documents(sample), "read")
    require(any(document.text for document in first), "read: no document has any text")
    require(documents(sample) == first, "determinism: a second reading gave other rows")
    with TemporaryDirectory() as folder:
        packed, empty = Path(folder, f"{sample.name}.gz"), Path(folder, sample.name)
        packed.write_bytes(gzip.compress(sample.read_bytes()))
        fault = "packed files (read through file.lines() or file.open(), not file.path)"
        require(attempt(lambda: documents(packed), fault) == first, f"{fault}: the rows changed")
        empty.touch()

        def refuses_empty() -> None:
            with suppress(TextmineError):
                documents(empty)

        attempt(refuses_empty, "bad files (raise ValueError, saying what is wrong)")


def _check_suffixes(component: Any) -> None:
    suffixes = component.suffixes
    require(
        not isinstance(suffixes, str)
        and all(s == s.lower() and s.startswith(".") for s in suffixes),
        "suffixes: give them like ('.txt',)",
    )


def check_loader(loader: Any, sample: Path) -> None:
    require(loader.suffixes, "suffixes: name at least one")
    _check_suffixes(loader)
    concepts = attempt(lambda: loader.load(sample, ""), "load")
    require(
        isinstance(concepts, list) and all(isinstance(c, Concept) for c in concepts),
        "shapes: load must return a list of Concept",
    )
    lists = (
        words for concept in concepts for words in (*concept.keywords.values(), concept.parents)
    )
    require(
        all(isinstance(words, list) for words in lists),
        "shapes: parents, and each language's keywords, are lists",
    )
    require(
        len({concept.id for concept in concepts}) == len(concepts),
        "ids: two concepts have the same",
    )
    first = attempt(lambda: select(concepts), "shapes")
    require(
        select(loader.load(sample, "")) == first, "determinism: a second load gave other concepts"
    )
