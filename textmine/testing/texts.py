"""The checks of what works on batches of text: tokenizers and featurizers."""

from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import numpy as np

from ..corpus.corpus import Corpus
from ..corpus.documents import Batch, Columns
from ..corpus.rows import Row
from ..corpus.sources import find_sources
from ..features.featurizers import Featurizers
from ..recipe.registry import Registry
from .assertions import attempt, require

AWKWARD = [
    "Hello, wide World",
    "",
    " \n",
    "città 😀 l'acqua",
    "２０２４年手机 ok",
    "one one\r\ntwo",
]


def check_tokenizer(tokenizer: Any) -> None:
    tokenizer.prepare()

    def alone(text: str) -> Any:
        return tokenizer.tokenize([text]).document(0)

    require(
        not attempt(lambda: alone(""), "empty documents"),
        "empty documents: they must have no token",
    )
    each = attempt(lambda: list(map(alone, AWKWARD)), "offsets")
    with ThreadPoolExecutor(4) as pool:
        require(
            list(pool.map(alone, AWKWARD * 3)) == each * 3,
            "determinism: a text gave other tokens the second time",
        )
    together = tokenizer.tokenize(AWKWARD)
    require(
        [together.document(i) for i in range(len(each))] == each,
        "batch independence: tokens depend on the other texts",
    )
    for text, tokens in zip(AWKWARD, each, strict=True):
        places = [0, *(place for token in tokens for place in (token.start, token.end)), len(text)]
        require(
            places == sorted(places), f"offsets: the tokens of {text!r} overlap or lie outside it"
        )
        spans = [text[token.start : token.end] for token in tokens]
        require(
            all(span == span.strip() for span in spans),
            f"offsets: the spans {spans} start or end with a space",
        )


def check_featurizer(featurizer: Any, registry: Registry, sample: Path | None) -> list[Row]:
    """Returns the cells that it was tried with: those of the `sample`, or small numbers."""
    cells = [dict.fromkeys(featurizer.columns, number) for number in "123"]
    if sample:
        corpus = Corpus(find_sources([sample]), Columns(), registry.components("reader"))
        cells = [document.columns for document in islice(corpus, len(AWKWARD))]
    batch = Batch.of_texts(AWKWARD)._replace(columns=list(islice(cycle(cells), len(AWKWARD))))
    tokenizer: Any = registry.find("tokenizer", "english").component()
    tokenizer.prepare()
    featurizer.prepare(None)

    def extracted(rows: slice) -> Any:
        part = Batch._make(column[rows] for column in batch)
        documents = Featurizers.of([featurizer]).documents(part, part.texts, tokenizer)
        return featurizer.gather(documents), documents

    def dense(blocks: dict[str, Any]) -> Any:
        block = blocks[featurizer.name]
        return block.toarray() if hasattr(block, "toarray") else block

    if featurizer.shelved:  # The core's own, whose piles only training can make.
        return cells
    before = deepcopy(featurizer.state())
    pile = featurizer.pile()
    pile.add(attempt(lambda: extracted(slice(None))[0], "shapes"))
    require(
        repr(featurizer.state()) == repr(before),
        "learning: extract changed the state. Learn in fit, which sees only training documents",
    )
    rows = np.arange(len(AWKWARD))
    attempt(lambda: featurizer.learn(pile.close(), rows), "fit")
    together = attempt(lambda: dense(featurizer.piled_blocks(pile, rows)), "shapes")
    for row in rows:
        _, documents = attempt(partial(extracted, slice(row, row + 1)), "empty documents")
        alone = dense(attempt(partial(featurizer.blocks, documents), "empty documents"))
        require(
            alone.shape == together[[row]].shape and np.allclose(alone, together[[row]], atol=1e-5),
            "batch independence: a document's row depends on the others, or on chance",
        )
    return cells
