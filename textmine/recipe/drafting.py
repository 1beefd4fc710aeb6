"""A first recipe, from a look at the user's file."""

import os
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from statistics import mean

import yaml

from ..base.errors import TextmineError, printable, some
from ..corpus.corpus import Corpus
from ..corpus.documents import Columns
from ..corpus.layout import WholeFile, cell_text, column_key
from ..corpus.sources import find_sources
from ..text.languages import guess_language
from .loading import tokenizer_for
from .registry import Registry

_ROWS, _LANGUAGE_ROWS = 2000, 300
"""Those that are looked at, for the columns and for the language."""
_LABEL_NAME = re.compile(
    r"label|categor|class|topic|tag|subject|section|etichett|argoment|sezion|tema|类|標籤|标签|類|栏目|主题"
)
_ID_NAME = re.compile(r"(^|[\W_])(id|uid|key|no|nr|codice)\b|编号|編號|序号")
_DATE = re.compile(r"\d{1,4}[-/.年]\d{1,2}[-/.月]\d{1,4}.*")
_WORD = re.compile(r"[\u4e00-\u9fff]{1,2}|\S+")


def draft(file: Path, folder: Path, encoding: str | None) -> str:
    """The text of a commented recipe, to be saved in `folder`."""
    registry, sources = Registry(), find_sources([file])
    corpus = Corpus(sources, Columns(encoding=encoding).checked(), registry.components("reader"))
    every_row = (row for source in sources for rows in corpus.rows(source) for row in rows.rows)
    if not (rows := list(islice(every_row, _ROWS))):
        raise TextmineError(f"{file}: there is no document in it. Check the export.")
    names = dict.fromkeys(name for row in rows for name in row)
    cells = {name: [_text(row.get(name)) for row in rows] for name in names}
    texts = _text_columns(cells)
    others = {name: values for name, values in cells.items() if name not in texts}
    labels = _label_columns(others)
    ids = [name for name in others if _holds_ids(name, others[name]) and name not in labels[:1]]
    whole_files = isinstance(rows[0], WholeFile)
    labelled = bool(labels) or (whole_files and any(s.label or s.subjects for s in sources))
    documents = map(" ".join, zip(*(cells[name] for name in texts), strict=True))
    language = guess_language(islice(documents, _LANGUAGE_ROWS))
    path = file if file.is_absolute() else Path(os.path.relpath(file, folder))

    part = "train" if labelled else "unlabelled"
    lines = [
        "# `textmine check` tests this recipe, and `textmine run` trains and measures it.",
        "data:",
        _entry(part, path.as_posix(), "A file, a folder, a glob or a list"),
    ]
    if not whole_files:
        lines.append(_entry("text", texts if len(texts) > 1 else texts[0], "What is read"))
    if labels:
        instead = f"; or else {some(labels[1:])}" if labels[1:] else ""
        lines.append(_entry("labels", labels[0], f"What is learned{instead}"))
    if ids:
        lines.append(_entry("id", ids[0], "Copied to the predictions"))
    if encoding:
        lines.append(_entry("encoding", encoding, "As you named it"))
    lines.append("  # test: held-back.csv   # Without it, random splits are measured")
    return "\n".join([*lines, *_beyond_data(language, labelled, registry), ""])


def _beyond_data(language: str | None, labelled: bool, registry: Registry) -> Iterator[str]:
    comment = "The language found"
    if not language:
        comment = "The language was unclear: `textmine plugins` lists others"
    yield _entry("tokenizer", tokenizer_for(language or "en", registry), comment).lstrip()
    if labelled:
        yield "# ontology: topics.xlsx   # Keywords help while labels are few"
    else:
        bundled = language if language in ("it", "zh") else "en"
        yield "# No labels were found, so it learns from keywords. Put your own sheet in place of"
        yield "# this model-written one, with the columns label and keywords."
        yield f"ontology: {{path: news, depth: 1, language: {bundled}}}"
    yield "# decision: {min_precision: 0.95}   # Answer only where it is this sure"
    yield "# compare: [svm, llda, dcm]   # Other models to measure beside the default"


def _holds_ids(name: str, values: list[str]) -> bool:
    return bool(_ID_NAME.search(column_key(name))) and len(set(values)) == len(values)


def _text(value: object) -> str:
    return "; ".join(map(cell_text, value)) if isinstance(value, list) else cell_text(value).strip()


def _words(values: Iterable[str]) -> float:
    return mean(len(_WORD.findall(value[:2000])) for value in values)


def _text_columns(cells: dict[str, list[str]]) -> list[str]:
    """The wordiest column, and others with a different sentence in most rows, such as titles."""
    named = [name for name in cells if column_key(name) == "text"]
    varied = [
        n
        for n, v in cells.items()
        if len(set(v)) > 0.6 * sum(map(bool, v)) and not _LABEL_NAME.search(column_key(n))
    ]
    main = named[0] if named else max(varied or cells, key=lambda name: _words(cells[name]))
    return [name for name in cells if name == main or (name in varied and _words(cells[name]) >= 4)]


def _label_columns(cells: dict[str, list[str]]) -> list[str]:
    """The columns whose values repeat, likeliest first: by name, then by having few values."""
    merits = {}
    for name, values in cells.items():
        given = [value for value in values if value]
        named = bool(_LABEL_NAME.search(column_key(name)))
        distinct = len(set(given))
        if distinct > 1 and (
            named or (distinct <= len(given) / 2 and not all(map(_DATE.fullmatch, given)))
        ):
            numbers = all(value.lstrip("-").replace(".", "").isdecimal() for value in given)
            merits[name] = (
                column_key(name) not in ("labels", "label"),
                not named,
                numbers,
                distinct < 3,
                distinct,
            )
    return sorted(merits, key=merits.__getitem__)


def _entry(key: str, value: object, comment: str) -> str:
    written = yaml.safe_dump(
        [value], default_flow_style=True, allow_unicode=True, width=10**6, sort_keys=False
    )
    return f"  {key}: {written.strip()[1:-1]}   # {printable(comment)}"
