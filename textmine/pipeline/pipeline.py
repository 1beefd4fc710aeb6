"""A trained classifier, as programs use it."""

from __future__ import annotations

import io
import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from ..base.arrays import Array
from ..base.errors import TextmineError, choices
from ..base.limits import DOCUMENT_CHARACTERS, TOO_LONG
from ..base.options import settings
from ..base.parallel import map_ordered
from ..corpus.account import Account
from ..corpus.corpus import Corpus
from ..corpus.documents import Batch, Columns
from ..corpus.files import locate, replacing, suffix
from ..corpus.markup import html_text
from ..corpus.reader import looks
from ..corpus.sources import Source, find_sources
from ..decision.rules import Decision
from ..features.featurizer import UnreadableDocument
from ..models.contracts import Metric
from ..recipe.builder import Builder
from ..recipe.loading import data_keys
from ..recipe.registry import Registry
from ..recipe.written import Written
from . import store
from .explanation import explain, in_markup, markup_of
from .prediction import SUBJECT, Prediction, by_subject, predictions, subject_predictions
from .scorer import Scorer

_SAMPLE_NAMES, _SAMPLE_TERMS = 5, 20
_MEANINGS = "text", "id", "labels", "html", "weight", "label_separator", "flags"
"""The keys of `data` that hold for other files too, as a file's layout does not."""
_DECIDED = "fingerprint", "subjects"
"""What is cached and depends on the decision."""


@dataclass(eq=False, repr=False, kw_only=True)
class Pipeline(Scorer):
    """Everything between a document and its labels. Safe to use from several threads."""

    registry: Registry
    notes: Sequence[str] = ()
    """What training had to remark, in English. Not saved."""
    accounts: Sequence[Account] = ()
    """Of the files that training read. Not saved."""

    def predict(
        self, texts: Iterable[Any], top: int | None = None, each_subject: bool = True
    ) -> list[Prediction]:
        """One prediction for each text, numbered from 1, or for each dict or row of a data frame.

        `top` gives that many best labels, whatever the decision's thresholds. If the focus has
        several subjects, a text gets a prediction for each that it mentions, unless `each_subject`
        is off.
        """

        def answer(batch: Batch) -> list[Prediction]:
            if each_subject and self.subjects:
                return subject_predictions(self, *by_subject(self, batch), top)
            return predictions(self, batch, top)

        if isinstance(texts, str | Mapping):
            raise TypeError("predict takes a list of documents; for one, write predict([text])")
        if type(texts) is list and len(texts) == 1 and type(texts[0]) is str:
            return answer(self._one(texts[0]))
        return list(chain.from_iterable(map_ordered(answer, self.batches(texts))))

    def explain(
        self,
        text: str | Mapping[str, Any],
        label: str | None = None,
        words: int = 10,
        subject: str | None = None,
    ) -> dict[str, Any]:
        """A document's prediction, and the words `for` and `against` its best label or that named.

        Each has its `word`, `weight` and `spans`. A topic model adds its `mixture` of labels.
        Of several subjects it is about the `subject`, or else the first that the text mentions.
        """
        if isinstance(text, str):
            batch, markup = self._one(text), text
        else:
            (batch,) = self.batches([dict(text)])
            markup = markup_of(batch.texts[0], batch.columns[0])
        if subject and subject not in self.subjects:
            raise TextmineError(
                f"no subject is named {subject!r}. {choices(subject, self.subjects)}"
            )
        about = {SUBJECT: subject or by_subject(self, batch)[1][0]} if self.subjects else {}
        reader = self.subjects.get(about.get(SUBJECT, ""), self)
        (prediction,) = predictions(reader, batch)
        if label is None:
            best = prediction["labels"] or predictions(reader, batch, top=1)[0]["labels"]
            label = next(iter(best), None)
        number = None if label is None else self.number(label)
        reasons = explain(reader, batch.texts[0], batch.columns[0], number, words)
        return {**prediction, **about, **in_markup(reasons, batch.texts[0], markup)}

    def with_decision(self, **options: Any) -> Pipeline:
        """A copy with some keys of the recipe's `decision` changed. It shares the model."""
        values = settings(self.decision_)
        if options.keys() & {"threshold", "min_precision"}:
            values |= {"threshold": None, "min_precision": None}
        decision = self._builder("decision").options(Decision, values | options)
        vars(decision).update(self.decision_.state())
        if "never" in options:
            decision.barred_ = list(map(self.number, decision.never))
        if "thresholds" in options:
            decision.place_thresholds(lambda name: [self.number(name)], len(self.labels_))
        if decision.problem:
            raise TextmineError(decision.problem)
        pipeline = copy(self)
        # A copy drops what is cached.
        vars(pipeline).update({k: v for k, v in vars(self).items() if k not in _DECIDED})
        pipeline.decision_ = decision
        pipeline.recipe_ = self.recipe_ | {"decision": settings(decision)}
        return pipeline

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one file that holds the whole pipeline."""
        with replacing(locate(path)) as file:
            if strays := self._write(file):
                self._check_saving(strays)

    @cached_property
    def fingerprint(self) -> str:
        """The start of the SHA-256 of the model's file."""
        self._write(file := io.BytesIO())
        return store.fingerprint(file)

    def corpus(self, inputs: Sequence[Path], settings: Iterable[str] = (), **given: Any) -> Corpus:
        """Documents, read as those that the model was trained on unless something else is given.

        `given` has keys of a recipe's `data`, and `settings` more of them as `--set` takes them.
        """
        columns = data_keys(self.registry, settings, self._inherited, given)
        readers = self.registry.components("reader")
        sources = find_sources(inputs, columns.label_folder)
        if not columns.reader:
            claimed = {extension for cls in readers for extension in cls.suffixes}
            sources = [self._with_own_reader(source, claimed) for source in sources]
        return Corpus(sources, columns, readers, self.tokenizer_.language)

    def batches(self, table: Any) -> Iterable[Batch]:
        """Of documents as `predict` takes them."""
        source = Source(Path("the texts"), table=table)
        return Corpus([source], Columns(**self._inherited), []).batches()

    def document(self, text: str, cells: Mapping[str, Any]) -> str | dict[str, Any]:
        """A text with other columns, for `predict` and `explain`. Alone, if none is read."""
        if not self.featurizers_.columns:
            return text
        first, *others = self.recipe_["data"]["text"]
        return {**dict.fromkeys(others, ""), **cells, first: text}

    def metric(self, value: Any) -> Metric:
        """A metric, named as in a recipe."""
        return self._builder("metric").component("metric", value, ())

    @property
    def sample(self) -> Batch:
        """A document that the model has something to say of."""
        focus = [self.passages.focus.words[0][0].text] if self.passages else []
        terms = self.featurizers_.terms.vocabulary_.terms_[-_SAMPLE_TERMS:]
        return self.bare([" ".join([*focus, *self.names_[:_SAMPLE_NAMES], *terms])])

    def rehearse(self) -> Array:
        """Use every part once, so that a fault shows now. Returns the scores of `sample`."""
        if not len(self.labels_) == len(self.names_) == self.pair_.width_:
            raise ValueError("the labels are not those of the model")
        with suppress(UnreadableDocument):  # A featurizer may refuse the sample's empty cells.
            features = self.features(self.read(self.sample))
            scores = self.scores(features)
            self.decision_.rank(scores, self.pair_, features)
            return scores
        return np.empty(0)

    def _one(self, text: str) -> Batch:
        """A text as a corpus would give it."""
        if len(text) > DOCUMENT_CHARACTERS:
            raise TextmineError(f"the text: {TOO_LONG}")
        plain = html_text(text) if self.recipe_["data"].get("html") else text
        return Batch(["1"], [plain], [()], [{}], [1.0])

    @property
    def _inherited(self) -> dict[str, Any]:
        data = self.recipe_["data"]
        return {key: data[key] for key in _MEANINGS if key in data}

    def _with_own_reader(self, source: Source, claimed: set[str]) -> Source:
        """A file like those of the training gets their reader, or an error if that has gone.

        A reader that the recipe named also gets the extensions that no other has `claimed`.
        """
        extension, named = suffix(source.path), self.recipe_["data"].get("reader")
        reader: Any = self.readers_.get(extension)
        tells = named and named["name"] in (
            r.name for r in self.registry.components("reader") if looks(r)
        )
        if named and not tells and (reader or extension not in claimed):
            reader = named
        if not reader:
            return source
        builder = self._builder(f"{source.path}: the model was trained on files like this")
        return source._replace(reader=builder.component("reader", reader, ()))

    def _builder(self, place: str) -> Builder:
        return Builder(Written(None, place), self.registry)

    def _write(self, file: BinaryIO) -> list[str]:
        state = {each.name: getattr(self, each.name) for each in fields(Scorer)}
        return store.write(state, file, self.registry)

    def _check_saving(self, strays: list[str]) -> None:
        """Refuse a file that would answer otherwise without the attributes that it leaves out."""
        self._write(file := io.BytesIO())
        expected = self.rehearse()
        with suppress(Exception):  # A missing attribute can surface as any error.
            state = store.read(file, "the saved model", self.registry).state
            saved = Pipeline(**state, registry=self.registry)
            if np.allclose(saved.rehearse(), expected, equal_nan=True):
                return
        raise TextmineError(
            f"The model would not work once saved, as it needs one of: {', '.join(strays)}. Only "
            "attributes whose names end with an underscore are saved, so the plugin must rename it."
        )


def load(
    path: str | os.PathLike[str],
    plugins: Iterable[str | Path] = (),
    registry: Registry | None = None,
) -> Pipeline:
    """Open a model file. `plugins` names the local plugin files that it was trained with."""
    registry, path = registry or Registry(plugins), locate(path)
    with store.opened(path) as file:
        stored = store.read(file, str(path), registry)
        pipeline = Pipeline(**stored.state, registry=registry)
        pipeline.fingerprint = store.fingerprint(file)
        pipeline.rehearse()
        store.warn_of_changes(path, stored.libraries, pipeline.tokenizer_.fingerprint())
    return pipeline
