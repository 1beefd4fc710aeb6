"""A first recipe, from a look at the user's file."""

import os
import re
from collections.abc import Iterable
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
from .registry import Registry
from .schema import tokenizer_for

_ROWS = 2000
_LABEL_NAME = re.compile(
    r"label|categor|class|topic|tag|subject|section|etichett|argoment|sezion|tema|类|標籤|标签|類|栏目|主题"
)
_ID_NAME = re.compile(r"(^|[\W_])(id|uid|key|no|nr|codice)\b|编号|編號|序号")
_DATE = re.compile(r"\d{1,4}[-/.年]\d{1,2}[-/.月]\d{1,4}.*")
_WORD = re.compile(r"[\u4e00-\u9fff]{1,2}|\S+")


def draft(file: Path, folder: Path, encoding: str | None) -> str:
    """The text of a commented recipe, to be saved in `folder`."""
    sources = find_sources([file])
    columns = Columns(encoding=encoding).checked()
    rows = list(
        islice(
            (
                row
                for s in sources
                for rows in Corpus(sources, columns).rows(s)
                for row in rows.rows
            ),
            _ROWS,
        )
    )
    if not rows:
        raise TextmineError(f"{file}: there is no document in it. Check the export.")
    names = dict.fromkeys(name for row in rows for name in row)
    cells = {name: [_text(row.get(name)) for row in rows] for name in names}
    texts = _text_columns(cells)
    others = {name: values for name, values in cells.items() if name not in texts}
    candidates = _label_columns(others)
    labelled = bool(candidates) or (
        isinstance(rows[0], WholeFile) and any(s.label or s.subjects for s in sources)
    )
    ids = [
        n
        for n, v in others.items()
        if _ID_NAME.search(column_key(n)) and len(set(v)) == len(v) and n not in candidates[:1]
    ]
    language = guess_language(
        " ".join(parts) for parts in islice(zip(*map(cells.__getitem__, texts), strict=True), 300)
    )

    path = (
        Path(os.path.relpath(file, folder)).as_posix()
        if not file.is_absolute()
        else file.as_posix()
    )
    lines = [
        "# `textmine check` tests this recipe, and `textmine run` trains and measures it.",
        "data:",
    ]
    lines.append(
        _entry("train" if labelled else "unlabelled", path, "A file, a folder, a glob or a list")
    )
    if not isinstance(rows[0], WholeFile):
        lines.append(_entry("text", texts if len(texts) > 1 else texts[0], "What is read"))
    if candidates:
        instead = f"; or else {some(candidates[1:])}" if candidates[1:] else ""
        lines.append(_entry("labels", candidates[0], f"What is learned{instead}"))
    lines += [_entry("id", name, "Copied to the predictions") for name in ids[:1]]
    lines += [_entry("encoding", encoding, "As you named it")] if encoding else []
    lines.append("  # test: held-back.csv   # Without it, random splits are measured")
    doubt = (
        "The language found"
        if language
        else "The language was unclear: `textmine plugins` lists others"
    )
    lines.append(_entry("tokenizer", tokenizer_for(language or "en", Registry()), doubt).lstrip())
    if labelled:
        lines.append("# ontology: topics.xlsx   # Keywords help while labels are few")
    else:
        bundled = "en" if language not in ("it", "zh") else language
        lines.append(
            "# No labels were found, so it learns from keywords. Put your own sheet in place of "
            "this"
        )
        lines.append("# model-written one, with the columns label and keywords.")
        lines.append(f"ontology: {{path: news, depth: 1, language: {bundled}}}")
    lines.append("# decision: {min_precision: 0.95}   # Answer only where it is this sure")
    lines.append("# compare: [svm, llda, dcm]   # Other models to measure beside the default")
    return "\n".join(lines) + "\n"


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
