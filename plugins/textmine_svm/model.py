"""One linear classifier for each label against the rest, on TF-IDF.

Each minimises |w|²/2 + Σ_d C_d max(0, 1 - y_d w·x_d)², with the intercept as one more weight.
That is scikit-learn's LinearSVC, which the tests hold it to.
"""

from functools import cached_property, reduce
from typing import Any

import numpy as np

from textmine import Array, Features, Model, Sparse, Tfidf, Training, option
from textmine.toolkit import map_ordered, product, side_by_side, some_columns

from .scaling import Scaling
from .usage import Usage

_COUNTS = {"terms": 1, "characters": 1, "opening": 0.5, "pairs": 1}
"""The blocks that get TF-IDF, each with its length beside the others."""
_FEW_DOCUMENTS, _LENGTH_WITH_FEW = 200, 2
"""Few documents share few words, so their characters count for more."""
_ADDED_LENGTH = 0.7
"""That of any other block. A longer one fits a strong column sooner, and a weak one's noise too."""
_USUAL_TERMS = 60
"""The distinct terms of a document for which the default cost is 1."""
_LEAST_COST, _MOST_COST = 0.5, 2
_DENSE_WEIGHTS = 1 << 23
_NEGLIGIBLE = 0.005
"""With more weights than `_DENSE_WEIGHTS`, those nearer to zero than this are not kept."""
_TOLERANCE, _ROUGH = 0.05, 0.6
"""Of the worst violation. Among many documents, a few that are unsettled change no answer."""
_LARGE = 2_000_000
"""The entries from which `lean` acts."""
_SLICE_ENTRIES, _PROBED = 1_000_000, 256
"""The entries that are worked on together, as judged from so many documents."""


class Svm(Model):
    """A linear SVM on TF-IDF: one label against the rest, with the squared hinge loss."""

    name = "svm"
    state_version = 3
    weighted = True

    c: float | None = option(
        None, "The cost of an error; by default 0.5 to 2, by text length.", gt=0
    )
    balanced: bool = option(True, "Weigh each label inversely to its number of documents.")
    top_terms: int | None = option(
        None, "Use only this many terms, those of highest total TF-IDF.", ge=1
    )

    characters: bool = option(False, "Use character n-grams beside the terms.")
    pairs: bool = option(False, "In short texts, use pairs of words and function words too.")
    encoder: bool = option(
        False, "Insist on the recipe's `encoder`. In `auto`, only such a member gets it."
    )
    emphasis: float = option(
        0.0, "Weigh each feature by this power of what it says about the labels.", ge=0, le=1
    )
    lean: bool = option(
        False, "On a large corpus, drop rare and uninformative features, and solve more roughly."
    )

    kept_: dict[str, Array]
    """For each block that `lean` has cut: which of its columns are used."""
    tfidf_: dict[str, Tfidf]
    lengths_: list[float]
    """Of those blocks."""
    scaling_: dict[str, Scaling]
    """For each block that is not of counts."""
    weights_: Array | Sparse
    intercepts_: Array

    @classmethod
    def migrate(cls, version: int, options: dict[str, Any], state: dict[str, Any]) -> None:
        if version == 1:
            options |= {"pairs": False, "encoder": False}
            state |= {"scaling_": {}, "lengths_": [_COUNTS[name] for name in state["tfidf_"]]}
        else:
            options["lean"], state["kept_"] = False, {}

    @property
    def needs(self) -> set[str]:  # type: ignore[override]
        blocks = {"terms": True, "characters": self.characters, "pairs": self.pairs}
        blocks["encoder"] = self.encoder
        if hasattr(self, "tfidf_"):
            blocks["pairs"] = "pairs" in self.tfidf_
        return {"features", "labels", *(name for name, wanted in blocks.items() if wanted)}

    def fit(self, training: Training) -> None:
        self.fit_holding_out(training, np.empty(0, int))

    def fit_holding_out(self, training: Training, rows: Array) -> Array:
        from scipy.sparse import csc_array, hstack

        from .parts import Parts
        from .solver import LANES, Descent

        features, labels = training.features, training.labels.tocsc()
        slices = self._slices(features)
        entries, tolerance = self._fit_blocks(training.hiding(rows), slices)
        costs, held_out = self._costs(training, entries["terms"]), self._vectors(features[rows])
        is_dense = held_out.shape[1] * labels.shape[1] <= _DENSE_WEIGHTS
        everyone = np.ones(len(features), bool)

        def solve(start: int) -> tuple[Array, Array | Sparse, Array]:
            block = slice(start, start + LANES)
            descent = Descent(
                parts, labels[:, block], costs[:, block], training.weights, training.seed
            )
            scores = np.empty((0, len(costs[0, block])), np.float32)
            if len(rows):
                weights = descent.run(~np.isin(np.arange(len(features)), rows), tolerance)
                scores = product(held_out, weights[:-1]) + weights[-1]
            weights = descent.run(everyone, tolerance)
            terms = weights[:-1]
            if not is_dense:
                places = np.nonzero(abs(terms) >= _NEGLIGIBLE)
                terms = csc_array((terms[places], np.array(places, np.int32)), terms.shape)
            return scores, terms, weights[-1].copy()

        vectors = map_ordered(lambda own: self._vectors(_sliced(features, own)), slices)
        with Parts(vectors, entries["all"], held_out.shape[1]) as parts:
            solved = map_ordered(solve, range(0, labels.shape[1], LANES))
            scores, weights, intercepts = zip(*solved, strict=True)
        self.weights_ = np.hstack(weights) if is_dense else hstack(weights).tocsr()
        if self.kept_ and is_dense:  # It halves the file, and moves a score by under a thousandth.
            self.weights_ = self.weights_.astype(np.float16)
        self.intercepts_ = np.concatenate(intercepts)
        return np.hstack(scores)

    def score(self, features: Features) -> Array:
        return product(self._vectors(features), self._table) + self.intercepts_

    @cached_property
    def _table(self) -> Array | Sparse:
        return self.weights_.astype(np.float32, copy=False)

    @cached_property
    def _places(self) -> dict[str, Array]:
        """For each column of a block that was cut: its place among those kept, or -1."""
        return {
            name: np.where(kept, kept.cumsum() - 1, -1).astype(np.int32)
            for name, kept in self.kept_.items()
        }

    def _counted(self, features: Features) -> list[str]:
        """The blocks of counts that it may use."""
        names = ["terms", *(name for name in features.added if name in _COUNTS)]
        names += ["characters", "opening"] if self.characters else []
        return list(dict.fromkeys([*names, *(["pairs"] if self.pairs else [])]))

    def _slices(self, features: Features) -> list[slice]:
        """Parts of the documents, so that no block is ever needed whole."""
        probe = features[:: len(features) // _PROBED + 1]
        entries = sum(getattr(probe, name).nnz for name in self._counted(features))
        size = max(_SLICE_ENTRIES * len(probe) // max(entries, 1), 1)
        return [slice(start, start + size) for start in range(0, len(features), size)]

    def _usage(self, training: Training, slices: list[slice]) -> dict[str, Usage]:
        labels = (training.labels * training.weights[:, None]).tocsr().astype(np.float32)
        labels = labels if self.emphasis or self.lean else labels[:, :0]
        names = self._counted(training.features)

        def count(rows: slice) -> dict[str, Usage]:
            features, own = _sliced(training.features, rows), labels[rows].T.tocsr()
            return {name: Usage.of(getattr(features, name), own) for name in names}

        return reduce(lambda a, b: {n: a[n].plus(b[n]) for n in names}, map_ordered(count, slices))

    def _fit_blocks(self, training: Training, slices: list[slice]) -> tuple[dict[str, int], float]:
        """Returns the entries of the terms and of all the vectors, and the solver's tolerance."""
        features, usage = training.features, self._usage(training, slices)
        sizes = {name: int(own.documents.sum()) for name, own in usage.items()}
        unused = set()
        if self.characters and sizes["characters"] <= 2 * sizes["opening"]:  # Texts like titles.
            unused.add("opening")
        if self.pairs and sizes["terms"] >= _USUAL_TERMS * len(features):
            unused.add("pairs")
        usage = {n: own for n, own in usage.items() if n not in unused or n in features.added}
        is_lean = self.lean and sum(sizes[name] for name in usage) > _LARGE

        self.tfidf_, self.kept_, entries = {}, {}, 0
        for name, own in usage.items():
            tfidf, documents = Tfidf().fit_frequencies(own.documents, len(features)), own.documents
            information = own.information(training.support) if self.emphasis or is_lean else None
            if name == "terms" and self.top_terms:
                totals = tfidf.transform(features.terms).sum(axis=0)
                tfidf.idf_[np.argsort(-totals, kind="stable")[self.top_terms :]] = 0
            if information is not None:
                tfidf.idf_ *= information**self.emphasis
            if is_lean:
                kept = own.worthwhile(information if name == "characters" else None)
                self.kept_[name], tfidf.idf_, documents = kept, tfidf.idf_[kept], documents[kept]
            self.tfidf_[name], entries = tfidf, entries + int(documents.sum())

        lengths = dict(_COUNTS)
        if "pairs" in usage:  # That block holds the words too.
            lengths["terms"] /= 2
        if training.labelled.sum() < _FEW_DOCUMENTS:
            lengths["characters"] = _LENGTH_WITH_FEW
        self.lengths_ = [lengths[name] for name in self.tfidf_]
        others = {name: block for name, block in features.added.items() if name not in _COUNTS}
        self.scaling_ = {name: Scaling().fit(block) for name, block in others.items()}
        entries += sum(block.size for block in others.values())
        return {"terms": sizes["terms"], "all": entries}, _ROUGH if is_lean else _TOLERANCE

    def _vectors(self, features: Features) -> Sparse:
        blocks = []
        for name, tfidf in self.tfidf_.items():
            counts = getattr(features, name)
            if name in self.kept_:
                counts = some_columns(counts, self._places[name], len(tfidf.idf_))
            blocks.append(tfidf.transform(counts))
        blocks += [scaling.transform(features.added[n]) for n, scaling in self.scaling_.items()]
        return side_by_side(blocks, self._lengths) if len(blocks) > 1 else blocks[0]

    @cached_property
    def _lengths(self) -> Array:
        counted = np.array(self.lengths_, np.float32)
        added = np.full(len(self.scaling_), _ADDED_LENGTH, np.float32)
        return np.append(counted / np.linalg.norm(counted), added)

    def _costs(self, training: Training, entries: int) -> Array:
        """Two rows over the labels: the cost of a document without the label, and with it.

        `entries` are those of the terms.
        """
        documents, labels = training.labels.shape
        # A short text is fitted by one rare word, so short texts need the smoother fit.
        length = entries / documents
        least = 1 if "pairs" in self.tfidf_ else _LEAST_COST  # Its many columns share the blame.
        cost = self.c or np.clip(np.sqrt(length / _USUAL_TERMS), least, _MOST_COST)
        costs = np.full((2, labels), cost, float)
        if not self.balanced:
            return costs
        # By numbers of documents: balancing their weights would undo what the user asked for.
        sizes = training.labels.sum(axis=0)
        if training.multilabel or labels <= 2:
            costs *= documents / (2 * np.maximum([documents - sizes, sizes], 1))
        else:
            costs[1] *= documents / (labels * np.maximum(sizes, 1))
        return costs


def _sliced(features: Features, rows: slice) -> Features:
    """Without a copy, if they are all."""
    return features if rows.stop - rows.start >= len(features) else features[rows]
