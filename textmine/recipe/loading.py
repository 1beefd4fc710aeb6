"""From a YAML file or a mapping to a project: checked, and with what it leaves out filled in."""

from __future__ import annotations

import math
import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from copy import copy
from itertools import islice
from pathlib import Path
from typing import Any

from ..base.errors import TextmineError, choices
from ..base.limits import SEARCH_CANDIDATES
from ..base.notes import Remark, listed
from ..base.options import options_of
from ..corpus.documents import Columns, Document
from ..corpus.numbers import cell_number
from ..corpus.rows import Rows, cell_text, column_key
from ..models.contracts import NEEDS, Model
from ..text.languages import guess_language
from .builder import Builder
from .edits import Edits
from .project import PARTS, Project
from .registry import Registry
from .schema import Recipe
from .written import Key, Written

_FILE_NAME = re.compile(r"^\S+\.(csv|tsv|txt|jsonl?|xlsx?|ods|parquet|gz)$")
_SAMPLE = 200
"""The first documents, by which the language and the kinds of column are judged."""


def load_project(
    recipe: str | os.PathLike[str] | Mapping[str, Any] | Written,
    overrides: Iterable[str] = (),
    registry: Registry | None = None,
) -> Project:
    if isinstance(recipe, Written):
        written = recipe
    elif isinstance(recipe, Mapping):
        written = Written(recipe)
    else:
        written = Written.read(Path(recipe))
    for setting in overrides:
        written.override(setting)
    given, tables = copy(written), {}
    builder = Builder(written, registry or Registry())
    if isinstance(written.values, Mapping):
        tables = _take_tables(written)
        if not registry and (files := written.values.get("plugins")):
            paths = builder.value(options_of(Recipe)["plugins"], files, ("plugins",))
            builder.registry = Registry(paths)
    built = builder.options(Recipe, written.values)
    edits = Edits.beside(written.file) if written.file else Edits(None)
    for file in edits.files:
        part = "train" if file.labelled else "unlabelled"
        setattr(built.data, part, [*getattr(built.data, part), written.folder / file.path])
    project = Project(built, builder, given, tables, edits)
    _complete(project)
    return project


def data_keys(registry: Registry, settings: Iterable[str], *given: Mapping[str, Any]) -> Columns:
    """For a command without a recipe. Later values win, `--set` over all, and None says nothing."""
    values = {key: v for each in given for key, v in each.items() if v is not None and v != []}
    if isinstance(values.get("reader"), str):  # A name, or a mapping of it and options.
        values["reader"] = Written.parse(values["reader"], "--reader").values
    written = Written({"data": values}, "the command")
    for setting in settings:
        written.override(setting)
    if others := sorted(written.values.keys() - {"data"}):
        raise TextmineError(f"--set {others[0]}: here it takes only keys such as data.separator.")
    return Builder(written, registry).options(Columns, written.values["data"] or {}, ("data",))


def with_values(project: Project, values: Mapping[str, Any]) -> Project:
    """The same without its search, and with other values at some `key.key`s."""
    written = copy(project.written)
    for dotted, value in {**values, "search": None}.items():
        written.set(dotted, value)
    return load_project(written, registry=project.registry)


def tokenizer_for(language: str, registry: Registry) -> str | dict[str, str]:
    """The language's own tokenizer, or else Snowball, as a recipe would name it."""
    own = (cls.name for cls in registry.components("tokenizer") if cls.language == language)
    return next(own, None) or {"name": "snowball", "language": language}


def _complete(project: Project) -> None:
    """Everything that needs no data is checked before any is read."""
    recipe, data = project.recipe, project.recipe.data
    if not 0 < math.prod(map(len, recipe.search.values())) <= SEARCH_CANDIDATES:
        raise project.error(
            ("search",),
            f"give each key a list of values, for at most {SEARCH_CANDIDATES} combinations.",
        )
    if not (data.train or recipe.ontology):
        raise project.error(
            ("data",), "name labelled documents with `train`, or give an `ontology`."
        )
    if encoder := recipe.encoder:
        folder = project.written.path(("encoder",), vars(encoder)["model"])
        if os.path.isdir(folder) and vars(encoder)["model"] != "default":
            vars(encoder)["model"] = str(folder)
    without_documents = "meaning" if recipe.encoder else "keywords"
    default = "auto" if data.train or data.unlabelled else without_documents
    recipe.model = recipe.model or project.build("model", default)
    pairs = recipe.pairs
    for place, pair in enumerate(pairs):
        key = ("compare", place - 1) if place else ()
        pair.model = pair.model or recipe.model
        project.builder.pair_up(pair, key)
        _check_needs(project, pair.model, (*key, "model"))
    recipe.classifier = pairs[0].classifier
    _check_features(project)
    for metric in recipe.metrics:
        if data.weight and not metric.weighted:
            raise project.error(("metrics",), f"{metric.title} cannot follow `data.weight`.")

    recipe.tokenizer = recipe.tokenizer or project.build("tokenizer", _tokenizer_for_data(project))
    numeric = _numeric_text_columns(project)
    data.text = [name for name in data.text if name not in numeric]
    data.features = list(dict.fromkeys([*data.features, *numeric]))
    unaware = [pair.title for pair in pairs if not _reads_features(pair.model, recipe)]
    project.notes = listed({Remark.NUMBERS_AS_FEATURES: numeric, Remark.FEATURES_UNUSED: unaware})


def _check_needs(project: Project, model: Model, key: Key) -> None:
    recipe, data = project.recipe, project.recipe.data
    known = {*NEEDS, *project.registry.entries["featurizer"]}
    if unknown := sorted(set(model.needs) - known):
        raise project.error(
            key,
            f"{model.name} needs {unknown[0]!r}, which is neither a need nor an installed "
            f"featurizer. {choices(unknown[0], known)}",
        )
    if "labels" in model.needs and not (data.train or project.edits.labels):
        lacking = "labelled documents. Name them with `train` under `data`"
    elif "ontology" in model.needs and not recipe.ontology:
        lacking = "concepts. Name them with `ontology`"
    elif "encoder" in model.needs and "encoder" not in (f.name for f in recipe.featurizers):
        lacking = "an encoder. Add `encoder: default`"
    elif "terms" in model.needs and not (data.train or data.unlabelled):
        lacking = "text. Name it with `unlabelled` under `data`"
    else:
        lacking = ""
    if lacking:
        raise project.error(key, f"{model.name} needs {lacking}.")
    if data.weight and not model.weighted:
        raise project.error(
            key, f"{model.name} cannot use weights. Remove `data.weight`, or choose another model."
        )


def _check_features(project: Project) -> None:
    recipe, data = project.recipe, project.recipe.data
    key: Key = ("features",) if recipe.features else ("data", "features")
    if not (recipe.features or data.features):
        key = ("encoder",)
    names = Counter(featurizer.name for featurizer in recipe.featurizers)
    if twice := [name for name, count in names.items() if count > 1]:
        raise project.error(key, f"the featurizer {twice[0]} is given twice. Keep one.")
    if not _reads_features(recipe.model, recipe):
        raise project.error(
            key,
            f"{recipe.model.name} learns from the text alone, by its words. Remove this, or "
            "choose a model that reads more, such as auto or svm.",
        )
    reserved = {column_key(data.labels): "the labels", column_key(data.id): "the ids"}
    for name in (name for featurizer in recipe.featurizers for name in featurizer.columns):
        if holds := reserved.get(column_key(name)):
            raise project.error(key, f"{name!r} holds {holds}, which are not to be learned from.")


def _reads_features(model: Model, recipe: Recipe) -> bool:
    names = {featurizer.name for featurizer in recipe.featurizers}
    return "features" in model.needs or names <= {need.removeprefix("any ") for need in model.needs}


def _sample(project: Project) -> list[Document]:
    part = "train" if project.recipe.data.train else "unlabelled"
    return list(islice(project.corpus(part), _SAMPLE))


def _tokenizer_for_data(project: Project) -> str | dict[str, str]:
    ontology = project.recipe.ontology
    language = guess_language(document.text for document in _sample(project))
    if language is None and ontology and ontology.language:
        language = ontology.language.split("-")[0].lower()
    if language is None:
        names = ", ".join(cls.name for cls in project.registry.components("tokenizer"))
        data = project.recipe.data
        cause = (
            "the language of the data is unclear"
            if data.train or data.unlabelled
            else "no documents show the language"
        )
        raise project.error((), f"{cause}. Name a `tokenizer`: {names}.")
    return tokenizer_for(language, project.registry)


def _numeric_text_columns(project: Project) -> list[str]:
    """Those of several that hold only numbers, which the tokenizer would drop."""
    names = project.recipe.data.text
    if len(names) < 2 or project.recipe.tokenizer.numbers:
        return []
    numeric = []
    with suppress(TextmineError):  # Reading the data will say what is wrong with it.
        rows = Rows([], [document.columns for document in _sample(project)])
        for name in names:
            cells = [text for cell in rows.column(name) if (text := cell_text(cell).strip())]
            if cells and None not in map(cell_number, cells):
                numeric.append(name)
    return numeric if len(numeric) < len(names) else []


def _take_tables(written: Written) -> dict[str, Any]:
    """The parts of a Python recipe's data that are in memory. A name takes the place of each."""
    data = written.values.get("data")
    if not isinstance(data, Mapping):
        return {}
    tables = {}
    for part in PARTS:
        # Plain strings are texts only where texts make sense.
        may_be_texts = part == "unlabelled" and not written.file
        if is_table(data.get(part), may_be_texts):
            tables[part] = data[part]
    if tables:
        data = {**data, **dict.fromkeys(tables, "(in memory)")}
        written.values = {**written.values, "data": data}
    return tables


def is_table(value: Any, may_be_texts: bool) -> bool:
    """Whether it is documents in memory, and not the names of files."""
    if not isinstance(value, list | tuple):
        return hasattr(value, "shape")
    if value and isinstance(value[0], dict | tuple | list):
        return True
    return may_be_texts and len(value) > 1 and not any(map(_is_path, value))


def _is_path(item: Any) -> bool:
    if isinstance(item, str):
        return os.path.exists(item) or bool(_FILE_NAME.search(item))
    return isinstance(item, os.PathLike)
