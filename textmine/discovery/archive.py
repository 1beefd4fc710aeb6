"""An archive in, a keyword sheet out: `textmine discover`."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..base.arrays import Array
from ..base.errors import TextmineError, choices, excerpt
from ..base.parallel import map_ordered
from ..base.progress import track
from ..corpus.corpus import Corpus
from ..corpus.dates import days
from ..corpus.documents import Batch, Document
from ..corpus.files import locate
from ..corpus.layout import UnclearLines
from ..corpus.roles import Profile
from ..corpus.rows import Row, Rows, cell_text
from ..corpus.sources import Source, find_sources
from ..corpus.writers import write_rows
from ..pipeline.pipeline import Pipeline, load
from ..pipeline.prediction import Prediction, Silence, predictions, with_own_columns
from ..recipe.builder import Builder
from ..recipe.drafting import surveyed
from ..recipe.loading import data_keys, is_table, tokenizer_for
from ..recipe.registry import Registry
from ..recipe.schema import Recipe
from ..recipe.sheets import refuse_filled
from ..recipe.written import Written
from ..text.languages import guess_language
from .exploration import LEAST_TEXTS, Exploration, FoundTopic, TooFewTexts, Tools
from .sample import Sample

_LABELLED = -2
"""In place of a topic, for a document that the given model has a label for."""
_SURVEYED, _LANGUAGE_TEXTS = 500, 200
_EXAMPLES, _EXCERPT = 3, 280
_SAME_OPENING = 40
"""Typical documents that start with the same so many characters are shown once."""
_DIGITS = 4


class Typical(NamedTuple):
    id: str
    excerpt: str


class Discovery:
    """What `discover` found."""

    topics: list[FoundTopic]
    """The narrowest topics, largest first."""
    sizes: dict[str, int]
    """The number of documents in each topic, broad or narrow, by its name."""
    best: Array
    """For each document: its place in `topics`, or less than 0."""
    date_column: str | None
    days: list[str]
    """Each document's cell in that column."""

    def __init__(
        self,
        corpus: Corpus,
        tools: Tools,
        count: int | None = None,
        model: Pipeline | None = None,
        date_column: str | None = None,
    ) -> None:
        self.corpus, self._model, self.date_column = corpus, model, date_column
        keys, sample = self._read()
        self.account = corpus.account
        self._ids = [document.id for document in sample.values()]
        self._exploration = found = Exploration([d.text for d in sample.values()], tools, count)
        places: dict[bytes | None, int] = {key: place for place, key in enumerate(sample)}
        rows = np.array([places.get(key, -1) for key in keys])
        self.best, self._shares = found.best[rows], found.shares[rows]
        is_labelled = np.array([key is None for key in keys])
        self.best[is_labelled] = _LABELLED
        if (unseen := (rows < 0) & ~is_labelled).any():
            self._assign(unseen)
        sizes = np.bincount(self.best[self.best >= 0], minlength=len(found.topics))
        order = np.argsort(-sizes, kind="stable")
        self.best[self.best >= 0] = order.argsort()[self.best[self.best >= 0]]
        self.topics, self.sizes = [found.topics[k] for k in order], {}
        for topic, size in zip(self.topics, sizes[order].tolist(), strict=True):
            for name in filter(None, (topic.name, topic.parent)):
                self.sizes[name] = self.sizes.get(name, 0) + size

    @property
    def labelled(self) -> int:
        """How many documents were not explored, since the model has a label for them."""
        return int((self.best == _LABELLED).sum())

    @property
    def tree(self) -> dict[str, list[FoundTopic]]:
        """Each broad topic with those that it holds, or a narrow one with itself; largest first."""
        tree: dict[str, list[FoundTopic]] = {}
        for topic in self.topics:
            tree.setdefault(topic.parent or topic.name, []).append(topic)
        return dict(sorted(tree.items(), key=lambda item: -self.sizes[item[0]]))

    def typical(self, topic: FoundTopic, count: int) -> list[Typical]:
        shown: dict[str, Typical] = {}
        for row in topic.rows.tolist():
            opening = " ".join(self._exploration.texts[row][: 2 * _EXCERPT].split())
            shown.setdefault(
                opening[:_SAME_OPENING], Typical(self._ids[row], excerpt(opening, _EXCERPT))
            )
            if len(shown) == count:
                break
        return list(shown.values())

    def sheet(self) -> list[Row]:
        """The rows of a keyword sheet."""

        def row(name: str, parent: str, keywords: list[str], typical: list[Typical]) -> Row:
            return {
                "label": name,
                "parent": parent,
                "keywords": "; ".join(keywords),
                "documents": self.sizes[name],
                "examples": "\n".join(each.excerpt for each in typical),
            }

        rows = []
        for name, topics in self.tree.items():
            if len(topics) > 1:
                rows.append(row(name, "", [], []))
            rows += [row(t.name, t.parent, t.keywords, self.typical(t, _EXAMPLES)) for t in topics]
        return rows

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the sheet, unless that would replace one."""
        refuse_filled(locate(path))
        write_rows([self.sheet()], locate(path))

    def predictions(self) -> Iterator[list[Row]]:
        """In batches, a row for each document as `predict` writes them."""
        start = 0
        for batch in self.corpus.batches():
            answers = predictions(self._model, batch) if self._model else [None] * len(batch.ids)
            own = zip(batch.ids, batch.texts, answers, strict=True)
            rows = [self._answer(row, *each) for row, each in enumerate(own, start)]
            yield with_own_columns(rows, batch)
            start += len(rows)

    def _answer(self, row: int, name: str, text: str, by_model: Prediction | None) -> Prediction:
        if self.best[row] >= 0:
            names, score = [self.topics[self.best[row]].name], float(self._shares[row])
            scores = [round(score, _DIGITS)]
            return Prediction(id=name, labels=names, names=names, scores=scores, calibrated=False)
        note = (Silence.UNKNOWN_WORDS if text.strip() else Silence.EMPTY).value
        return by_model or Prediction(id=name, labels=[], names=[], scores=[], note=note)

    def _read(self) -> tuple[list[bytes | None], dict[bytes, Document]]:
        """Each document's key, or None if it is not to be explored, and a sample of them."""
        model, sample = self._model, Sample()

        def waiting(batch: Batch) -> tuple[Batch, list[bool]]:
            if not model:
                return batch, [True] * len(batch.ids)
            is_open = [not answer["labels"] for answer in predictions(model, batch)]
            return batch._replace(texts=model.focused(batch.texts)), is_open

        keys: list[bytes | None] = []
        self.days = []
        batches = map_ordered(waiting, self.corpus.batches())
        for batch, are_open in track(batches, "Drawing", lambda each: len(each[1])):
            rows = Rows([], batch.columns)
            if not keys:
                self.date_column = _date_column(rows, self.date_column)
            if self.date_column:
                self.days += days(rows.column(self.date_column))
            documents = zip(map(Document, *batch), are_open, strict=True)
            keys += [sample.add(document) if is_open else None for document, is_open in documents]
        if model and (left := len(set(filter(None, keys)))) < LEAST_TEXTS:
            raise TooFewTexts(
                f"The model gives no label to only {left} different texts of {len(keys):,}, which "
                "are too few to explore. Without the model, `discover` shows the topics of all."
            )
        return keys, sample.drawn()

    def _assign(self, wanted: Array) -> None:
        """The documents that the sample left out."""

        def numbered() -> Iterator[tuple[Array, list[str]]]:
            start = 0
            for batch in self.corpus.batches():
                places = np.flatnonzero(wanted[start : start + len(batch.ids)])
                if len(places):
                    yield start + places, [batch.texts[place] for place in places.tolist()]
                start += len(batch.ids)

        def assign(each: tuple[Array, list[str]]) -> tuple[Array, Array, Array]:
            rows, texts = each
            texts = self._model.focused(texts) if self._model else texts
            return rows, *self._exploration.assign(texts)

        assigned = map_ordered(assign, numbered())
        for rows, best, shares in track(assigned, "Sorting", lambda each: len(each[0])):
            self.best[rows], self._shares[rows] = best, shares


def discover(
    documents: Any,
    count: int | None = None,
    *,
    model: Pipeline | str | os.PathLike[str] | None = None,
    encoder: str | None = None,
    tokenizer: Any = None,
    date: str | None = None,
    seed: int = 0,
    settings: Iterable[str] = (),
    registry: Registry | None = None,
    **data: Any,
) -> Discovery:
    """The topics of some files, of a data frame, or of a list of texts or dicts.

    With a `model`, only of the documents that it gives no label. `data` has keys of a recipe's
    `data`, and `settings` more of them as `--set` takes them.
    """
    if count is not None and count < 2:
        raise ValueError("count must be 2 or more")
    if model is not None and not isinstance(model, Pipeline):
        model = load(model, registry=registry)
    registry = model.registry if model else registry or Registry()
    values = {"tokenizer": tokenizer, "encoder": encoder, "seed": seed}
    builder = Builder(Written(None, "discover"), registry)
    recipe = builder.options(Recipe, values)
    corpus = _corpus(documents, model, registry, list(settings), data)
    if model and not tokenizer:
        recipe.tokenizer = model.tokenizer_
    else:
        named = recipe.tokenizer or builder.component("tokenizer", _tokenizer(corpus, registry), ())
        recipe.tokenizer = named
        recipe.tokenizer.prepare()
    if recipe.encoder:
        recipe.encoder.prepare(None)
    corpus.language = recipe.tokenizer.language
    return Discovery(
        corpus, Tools(recipe.tokenizer, registry, recipe.encoder, seed), count, model, date
    )


def _corpus(
    documents: Any,
    model: Pipeline | None,
    registry: Registry,
    settings: Sequence[str],
    data: dict[str, Any],
) -> Corpus:
    """Its columns are the model's, or those that `init` would choose, unless they are given."""
    in_memory = is_table(documents, may_be_texts=True)
    several = documents if isinstance(documents, list | tuple) else [documents]
    paths = [] if in_memory else list(map(locate, several))
    table = [Source(Path("the texts"), table=documents)] if in_memory else []
    if model:
        corpus = model.corpus(paths, settings, **data)
        return replace(corpus, sources=table or corpus.sources)
    stated = data_keys(registry, settings, data)
    sources = table or find_sources(paths, stated.label_folder)
    corpus = Corpus(sources, stated, registry.components("reader"))
    try:
        found, _, _ = surveyed(corpus, _SURVEYED)
    except UnclearLines:  # A single document has no topics.
        return _corpus(documents, None, registry, [*settings, "data.reader=lines"], data)
    guessed = {key: found.get(key) for key in ("text", "id", "columns")}
    return replace(corpus, columns=data_keys(registry, settings, guessed, data))


def _tokenizer(corpus: Corpus, registry: Registry) -> Any:
    if language := guess_language(d.text for d in islice(corpus, _LANGUAGE_TEXTS)):
        return tokenizer_for(language, registry)
    names = ", ".join(cls.name for cls in registry.components("tokenizer"))
    raise TextmineError(f"The language of the data is unclear. Name a --tokenizer: {names}.")


def _date_column(rows: Rows, named: str | None) -> str | None:
    """The one that is named, or else the first that holds dates."""
    if named and not rows.has(named):
        raise TextmineError(f"No column is named {named!r}. {choices(named, rows.names)}")
    profiles = ((n, Profile(list(map(cell_text, rows.column(n)[:_SURVEYED])))) for n in rows.names)
    return named or next((name for name, profile in profiles if profile.dated), None)
