"""The keys of a recipe."""

from __future__ import annotations

import math
import os
import re
from collections.abc import Iterable, Mapping
from copy import copy
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from ..base.component import Options, option, options_of, settings
from ..base.limits import SEARCH_CANDIDATES
from ..corpus.corpus import Corpus
from ..corpus.documents import Columns
from ..corpus.sources import Source as CorpusSource
from ..corpus.sources import find_sources
from ..decision.rules import Decision
from ..features.vocabulary import Vocabulary
from ..keywords.focus import Focus
from ..models.contracts import Classifier, Metric, Model
from ..models.pair import Pair
from ..taxonomy.ontology import Ontology
from ..taxonomy.taxonomy import Taxonomy
from ..text.languages import guess_language
from ..text.tokenizer import Tokenizer
from .builder import Builder
from .edits import Edits
from .registry import Registry
from .source import Key, Source

_FILE_NAME = re.compile(r"^\S+\.(csv|tsv|txt|jsonl?|xlsx?|ods|parquet|gz)$")


class Data(Columns):
    """The documents. Each part is a file, a folder, a glob, or a list of those."""

    train: list[Path] = option([], "Documents to learn from.")
    unlabelled: list[Path] = option([], "More text to learn from; any labels in it are ignored.")
    test: list[Path] = option([], "Labelled documents to evaluate on. Training never sees them.")


class Evaluate(Options):
    """How `run` measures."""

    rounds: int = option(5, "Random splits to average over, without `data.test`.", ge=1, le=1000)
    test_share: float = option(0.2, "The share of each split that is held out.", gt=0, lt=1)
    split_by: str | None = option(
        None, "A column of dates: train on the earlier documents, and test on the latest."
    )
    date_format: str | None = option(None, "Such as DD/MM/YYYY, where day and month are ambiguous.")
    sizes: list[int] = option([], "Numbers of documents at which to draw a learning curve.", ge=2)
    significance: float | None = option(
        None,
        "The share above which a topic counts for content complexity; by default 1/K.",
        gt=0,
        lt=1,
    )


class Recipe(Options):
    """Everything that makes a classifier."""

    data: Data = option({}, "The documents.")
    ontology: Ontology = option(None, "The concepts to classify into, with their keywords.")
    focus: Focus = option(None, "Read only the passages that mention one of these keywords.")
    tokenizer: Tokenizer = option(
        None, "Turns text into terms; by default, by the data's language."
    )
    vocabulary: Vocabulary = option({}, "Which terms are kept.")
    model: Model = option(None, "What learns; by default `auto`, or without documents `keywords`.")
    classifier: Classifier = option(
        None, "The rule that scores labels; by default the model's own."
    )
    decision: Decision = option({}, "Which of the scored labels are given.")
    compare: list[Pair] = option([], "Further pairs of model and classifier to evaluate.")
    evaluate: Evaluate = option({}, "How `run` measures.")
    metrics: list[Metric] = option([], "What `run` measures; by default, what suits the labels.")
    search: dict[str, list[Any]] = option(
        {}, "Keys such as `model.beta`, each with values to try on the training data."
    )
    seed: int = option(0, "The source of every random choice.", ge=0, lt=2**32)
    plugins: list[Path] = option([], "Local plugin files.")

    _builder: Builder
    _pair: Pair
    _source: Source
    edits = Edits(None)
    _tables: dict[str, Any]

    @classmethod
    def load(
        cls,
        recipe: str | os.PathLike[str] | Mapping[str, Any] | Source,
        overrides: Iterable[str] = (),
        registry: Registry | None = None,
    ) -> Recipe:
        """Read and check a YAML file or a mapping, and fill in what it leaves out."""
        source = (
            recipe
            if isinstance(recipe, Source)
            else Source(recipe)
            if isinstance(recipe, Mapping)
            else Source.read(Path(recipe))
        )
        for setting in overrides:
            source.override(setting)
        given = copy(source)
        tables = _take_tables(source) if isinstance(source.values, Mapping) else {}
        builder = Builder(source, registry or Registry())
        if (
            not registry
            and isinstance(source.values, Mapping)
            and (files := source.values.get("plugins"))
        ):
            builder.registry = Registry(
                builder.value(options_of(cls)["plugins"], files, ("plugins",))
            )
        built = builder.options(cls, source.values)
        built._builder, built._tables, built._source = builder, tables, given
        built.edits = Edits.beside(source.file) if source.file else Edits(None)
        built._complete()
        return built

    def with_values(self, values: Mapping[str, Any]) -> Recipe:
        """The same recipe without its search, and with other values at some `key.key`s."""
        source = copy(self._source)
        for dotted, value in {**values, "search": None}.items():
            source.set(dotted, value)
        return Recipe.load(source, registry=self.registry)

    @property
    def registry(self) -> Registry:
        return self._builder.registry

    @property
    def pairs(self) -> list[Pair]:
        return [self._pair, *self.compare]

    @property
    def inputs(self) -> list[Path]:
        """The files that must not be written over."""
        paths = (*self.data.train, *self.data.unlabelled, *self.data.test)
        files = [Path(self._builder.source.name), *([self.ontology.path] if self.ontology else [])]
        return [*files, *filter(None, [self.edits.path]), *(s.path for s in find_sources(paths))]

    def settings(self, portable: bool = False) -> dict[str, Any]:
        """The recipe with its defaults filled in; if `portable`, without the files' folders."""
        return settings(self, None if portable else self._builder.source.folder)

    def error(self, key: Key, message: str) -> Exception:
        return self._builder.source.error(key, message)

    def build(self, kind: str, value: Any) -> Any:
        """A component that the recipe leaves to a default."""
        return self._builder.component(kind, value, (kind,))

    def taxonomy(self) -> Taxonomy | None:
        """The ontology's concepts, with the workbench's edits."""
        return self.edits.applied(self.unedited)

    @cached_property
    def unedited(self) -> Taxonomy | None:
        return self.ontology.load(self.registry, self.tokenizer.language) if self.ontology else None

    def corpus(self, part: str) -> Corpus:
        """The documents of `train`, `unlabelled` or `test`."""
        language = self.tokenizer.language if self.tokenizer else ""
        paths = getattr(self.data, part)
        in_memory = part in self._tables
        sources = (
            [CorpusSource(Path(f"data.{part}"), table=self._tables[part])]
            if in_memory
            else find_sources(paths)
        )
        return Corpus(sources, self.data, language, labelled=part != "unlabelled")

    def _complete(self) -> None:
        if not 0 < math.prod(map(len, self.search.values())) <= SEARCH_CANDIDATES:
            raise self.error(
                ("search",),
                f"give each key a list of values, for at most {SEARCH_CANDIDATES} combinations.",
            )
        if not (self.data.train or self.ontology):
            raise self.error(
                ("data",), "name labelled documents with `train`, or give an `ontology`."
            )
        self.model = self.model or self.build(
            "model", "auto" if self.data.train or self.data.unlabelled else "keywords"
        )
        self._pair = Pair(model=self.model, classifier=self.classifier)
        for place, pair in enumerate(self.pairs):
            key = ("compare", place - 1) if place else ()
            pair.model = pair.model or self.model
            self._builder.pair_up(pair, key)
            for need, given, remedy in (
                (
                    "labels",
                    self.data.train or self.edits.labels,
                    "labelled documents. Name them with `train` under `data`",
                ),
                ("ontology", self.ontology, "concepts. Name them with `ontology`"),
                (
                    "terms",
                    self.data.train or self.data.unlabelled,
                    "text. Name it with `unlabelled` under `data`",
                ),
            ):
                if need in pair.model.needs and not given:
                    raise self.error((*key, "model"), f"{pair.model.name} needs {remedy}.")
        self.classifier = self._pair.classifier
        self.tokenizer = self.tokenizer or self._tokenizer_for_data()

    def _tokenizer_for_data(self) -> Tokenizer:
        documents = islice(self.corpus("train" if self.data.train else "unlabelled"), 200)
        language = guess_language(document.text for document in documents)
        if language is None and self.ontology and self.ontology.language:
            language = self.ontology.language.split("-")[0].lower()
        if language is None:
            names = ", ".join(tokenizer.name for tokenizer in self.registry.components("tokenizer"))
            raise self.error(
                (), f"the language of the data is unclear. Name a `tokenizer`: {names}."
            )
        return self.build("tokenizer", tokenizer_for(language, self.registry))


def tokenizer_for(language: str, registry: Registry) -> str | dict[str, str]:
    """The language's own tokenizer, or else Snowball, as a recipe would name it."""
    own = (cls.name for cls in registry.components("tokenizer") if cls.language == language)
    return next(own, None) or {"name": "snowball", "language": language}


def _take_tables(source: Source) -> dict[str, Any]:
    """The parts of a Python recipe's data that are in memory. A name takes the place of each."""

    def is_path(item: Any) -> bool:
        return isinstance(item, os.PathLike) or (
            isinstance(item, str) and (os.path.exists(item) or bool(_FILE_NAME.search(item)))
        )

    data = source.values.get("data")
    tables = {}
    for part in ("train", "unlabelled", "test") if isinstance(data, Mapping) else ():
        value = data.get(part)
        if isinstance(value, list | tuple):
            # Plain strings are texts only where texts make sense, and if none could be a path.
            texts = (
                part == "unlabelled"
                and not source.file
                and len(value) > 1
                and not any(map(is_path, value))
            )
            if texts or any(isinstance(item, dict | tuple | list) for item in value[:1]):
                tables[part] = value
        elif hasattr(value, "shape"):
            tables[part] = value
    if tables:
        source.values = {**source.values, "data": {**data, **dict.fromkeys(tables, "(in memory)")}}
    return tables
