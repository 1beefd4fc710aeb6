"""A first recipe, from a look at the user's file."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from ..base.errors import TextmineError, printable, some
from ..base.options import settings
from ..corpus.corpus import Corpus
from ..corpus.files import suffix
from ..corpus.label_style import LabelStyle
from ..corpus.labels import label_ids
from ..corpus.layout import UnclearLines
from ..corpus.overview import Overview, examples
from ..corpus.remote import whole_address
from ..corpus.sources import find_sources, splits
from ..text.languages import guess_language
from .loading import data_keys, tokenizer_for
from .registry import Registry
from .survey import Survey

_LANGUAGE_ROWS = 300
_KEYWORDS = re.compile("keywords|parole.chiave|关键[词字]|關鍵[詞字]", re.I)
_COMMENTS = {
    "train": "A file, a folder, a glob or a list",
    "unlabelled": "A file, a folder, a glob or a list",
    "test": "What it is measured on",
    "text": "What is read",
    "labels": "What is learned",
    "flags": "What is learned, from a 0 or a 1 for each",
    "id": "Copied to the predictions",
    "reader": "What reads the files",
    "encoding": "Of the text",
    "separator": "Between the cells",
    "header": "The line that names the columns",
    "columns": "In their order, as no line names them",
    "sheets": "Those that are read",
    "label_separator": "Between several labels",
}
"""In the order in which the keys are written."""


class Wishes(NamedTuple):
    """What is not to be guessed."""

    data: Mapping[str, Any] = {}
    settings: Sequence[str] = ()
    """More keys of `data`, as `--set` takes them."""
    ontology: Path | None = None
    language: str | None = None
    unlabelled: bool = False
    """Whatever the columns look like."""
    pin_layout: bool = True
    """If not, a file that is added later gets a look of its own."""


class Draft(NamedTuple):
    text: str
    """Of a commented recipe."""
    overview: Overview
    labelled: bool
    data: dict[str, Any]
    """Its keys under `data`."""
    language: str | None


def draft(file: Path, folder: Path, wishes: Wishes) -> Draft:
    """For a recipe that is to be saved in `folder`."""
    registry = Registry()
    stated = data_keys(registry, wishes.settings, wishes.data)
    given = {key: value for key, value in settings(stated).items() if key in stated.given}
    if stated.reader and not stated.reader.given:
        given["reader"] = stated.reader.name
    parts = _parts(file)
    sources = find_sources(parts["train"], stated.label_folder)
    corpus = Corpus(sources, stated, registry.components("reader"), labelled=True)
    try:
        found, others, language = surveyed(corpus)
    except UnclearLines:  # Nothing could be learned from a single document.
        return draft(file, folder, wishes._replace(data={**wishes.data, "reader": "lines"}))

    data, language = found | given, wishes.language or language
    if "labels" in given and "flags" not in given:
        data.pop("flags", None)
    labelled = any(map(data.get, ("labels", "flags"))) or any(
        s.label or s.subjects for s in sources if not found
    )
    if wishes.unlabelled:
        data, labelled = {k: v for k, v in data.items() if k not in ("labels", "flags")}, False
    columns = data_keys(registry, (), data)
    corpus = replace(corpus, columns=columns, language=language or "", labelled=labelled)
    overview, style = _overview(corpus)
    data = _layout(corpus, style, wishes.pin_layout) | data

    if not labelled:
        parts = {"unlabelled": [file]}
    for part, paths in parts.items():
        names = [_seen_from(folder, path) for path in paths]
        data[part] = names if len(names) > 1 else names[0]
    lines = ["# `textmine check` tests this recipe, and `textmine run` trains and measures it."]
    lines += ["data:", *_data_lines(data, given, others)]
    if "test" not in data:
        lines.append("  # test: held-back.csv   # Without it, random splits are measured")
    named = None
    if ontology := wishes.ontology:
        named = _seen_from(folder, ontology) if ontology.is_file() else str(ontology)
    lines += _beyond_data(language, labelled, named, registry)
    return Draft("\n".join([*lines, ""]), overview, labelled, data, language)


def _seen_from(folder: Path, path: Path) -> str:
    """An absolute path stays so, unless it lies within an absolute folder."""
    if not isinstance(path, Path):
        return whole_address(path)
    if path.is_absolute() and not path.is_relative_to(folder):
        return path.as_posix()
    return Path(os.path.relpath(path, folder)).as_posix()


def _parts(file: Path) -> dict[str, list[Path]]:
    """A folder may have a corpus's splits as its subfolders."""
    folders = splits(find_sources([file])) if file.is_dir() else {}
    tested = [file / name for name, split in folders.items() if split == "test"]
    trained = [file / name for name, split in folders.items() if split != "test"]
    return {"train": trained, "test": tested} if trained and tested else {"train": [file]}


def surveyed(
    corpus: Corpus, most: int | None = None
) -> tuple[dict[str, Any], list[str], str | None]:
    """The keys that name columns, the other columns that could be the labels, and the language.

    With `most`, only from the first so many documents.
    """
    documents: list[str] = []

    def table_rows() -> Iterator[dict[str, Any]]:
        for read in corpus.rows():
            if read.whole_files:
                texts = (row["text"] for row in read.rows.rows)
                documents.extend(islice(texts, _LANGUAGE_ROWS - len(documents)))
                if most and len(documents) >= min(most, _LANGUAGE_ROWS):
                    return
            else:
                yield from read.rows.rows

    survey = Survey(islice(table_rows(), most))
    if not survey.cells:
        return {}, [], guess_language(documents)
    choice, stated = survey.choice(), corpus.columns
    if "text" not in stated.given and all(map(_KEYWORDS.fullmatch, choice.text)):
        raise TextmineError(
            f"{corpus.sources[0].path} looks like a keyword sheet. Give your documents here, "
            "and then name the sheet in the recipe with `ontology:`."
        )
    found: dict[str, Any] = {"text": choice.text if len(choice.text) > 1 else choice.text[0]}
    if choice.flags and "labels" not in stated.given:
        found["flags"] = choice.flags
    elif choice.labels:
        found["labels"] = choice.labels[0]
    if choice.id:
        found["id"] = choice.id
    # Names that the look gave depend on the keys, so they are settled before the keys change.
    if len(names := corpus.account.layout.get("columns", [])) == 1:
        found["columns"] = names[0]
    texts = map(" ".join, zip(*(survey.cells[name] for name in choice.text), strict=True))
    others = [name for name in choice.labels if name != found.get("labels")]
    return found, others, guess_language(chain(islice(texts, _LANGUAGE_ROWS), documents))


def _overview(corpus: Corpus) -> tuple[Overview, LabelStyle]:
    """From reading all of it, as the recipe will."""
    cells = Counter(tuple(document.labels) for document in corpus)
    account = corpus.account
    try:
        style = LabelStyle(cells, corpus.columns)
    except ValueError as error:
        raise TextmineError(f"{corpus.sources[0].path}: {error}") from None
    written: Counter[str] = Counter()
    for cell, count in cells.items():
        written.update(dict.fromkeys(style(cell), count))
    sizes: Counter[str] = Counter()
    for spelling, label in label_ids(written, Counter()).items():
        sizes[label] += written[spelling]
    shown = examples(replace(corpus), lambda _, document: style(document.labels))
    unlabelled = sum(count for cell, count in cells.items() if not style(cell))
    return Overview({"train": account}, sizes.most_common(), unlabelled, shown), style


def _layout(corpus: Corpus, style: LabelStyle, pinned: bool) -> dict[str, Any]:
    """What the look found in all the files alike. The usual goes without saying."""
    layout = corpus.account.layout if pinned else {}
    keys = {key: values[0] for key, values in layout.items() if len(values) == 1}
    if len(corpus.sources) > 1:  # Another file of the folder may be plain ASCII, or added later.
        keys.pop("encoding", None)
    usual = {
        "header": (0, 1),
        "separator": ["\t" if suffix(corpus.sources[0].path) == ".tsv" else ","],
    }
    keys = {key: value for key, value in keys.items() if value not in usual.get(key, ())}
    # Readers recognise their files, and a named one would also get any that are added.
    keys.pop("reader", None)
    keys.pop("sheets", None)  # Next month's sheet is to be read too.
    if style.flags:
        keys["flags"] = list(style.flags)
    if style.separator and style.always_separates:
        keys["label_separator"] = style.separator
    return keys


def _data_lines(data: dict[str, Any], given: dict[str, Any], others: list[str]) -> Iterator[str]:
    comments = _COMMENTS | {key: "As it was given" for key in given if key not in _COMMENTS}
    if others and ("labels" in data or "flags" in data):
        comments["flags" if "labels" not in data else "labels"] += f"; or else {some(others)}"
    if "flags" in data and "labels" in data and "flags" not in given:
        comments["flags"] = "The places in each list: put their names here"
    for key, comment in comments.items():
        if key in data:
            value = "tab" if (key, data[key]) == ("separator", "\t") else data[key]
            yield _entry(key, value, comment)


def _beyond_data(
    language: str | None, labelled: bool, ontology: str | None, registry: Registry
) -> Iterator[str]:
    comment = "The language found"
    if not language:
        comment = "The language was unclear: `textmine plugins` lists others"
    yield _entry("tokenizer", tokenizer_for(language or "en", registry), comment).lstrip()
    if ontology:
        yield _entry("ontology", ontology, "The concepts, with their keywords").lstrip()
    elif labelled:
        yield "# ontology: topics.xlsx   # Keywords help while labels are few"
    else:
        bundled = language if language in ("it", "zh") else "en"
        yield "# No labels were found, so it learns from keywords. Put your own sheet in place of"
        yield "# this model-written one: `textmine discover` makes one from your documents."
        yield f"ontology: {{path: news, depth: 1, language: {bundled}}}"
    yield "# encoder: default   # Better with few labels; needs the extra and a 480 MB download"
    yield "# decision: {min_precision: 0.95}   # Answer only where it is this sure"
    yield "# compare: [svm, llda, dcm]   # Other models to measure beside the default"


def _entry(key: str, value: object, comment: str) -> str:
    written = yaml.safe_dump(
        [value], default_flow_style=True, allow_unicode=True, width=10**6, sort_keys=False
    )
    return f"  {key}: {written.strip()[1:-1]}   # {printable(comment)}"
