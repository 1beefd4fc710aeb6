"""The rows of a keyword sheet, with each column's meaning taken from its heading."""

import re
from collections import defaultdict
from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

from textmine import TextmineError
from textmine.toolkit import Account, Layout, Omission, Row, cell_text, read_rows

_HEADINGS = {
    "label": "label, name, concept, labels, topic, category, subject, class, theme, "
    "etichetta, nome, concetto, argomento, tema, categoria, classe, "
    "标签, 標籤, 名称, 名稱, 概念, 主题, 主題, 类别, 類別, 分类, 分類, 一级分类, 一级标签, 大类",
    "child": "subcategory, sub category, subtopic, sottocategoria, sottotema, sottoargomento, "
    "二级分类, 二级标签, 子类, 子類, 小类",
    "keywords": "keywords, keyword, key words, synonyms, synonym, terms, search terms, words, "
    "query, parole chiave, parola chiave, parole, sinonimi, sinonimo, termini, "
    "关键词, 關鍵詞, 关键字, 關鍵字, 同义词, 同義詞",
    "id": "id, uri, 编号, 編號",
    "parent": "parent, parents, broader, genitore, padre, categoria padre, categoria superiore, "
    "macrocategoria, 上级, 上級, 父类, 父類, 父级, 上位词, 上级类别",
    "exclude": "exclude, excludes, exclusions, escludi, esclusioni, da escludere, parole escluse, "
    "parole da escludere, 排除, 排除词, 排除詞",
    "definition": "definition, description, definizione, descrizione, 定义, 定義, 描述, 说明",
    "examples": "examples, example, esempi, esempio, 示例, 例句, 例子",
    "notation": "notation, notazione",
    "name_is_keyword": "name is keyword",
    "replaced_by": "replaced by",
}
"""Where two columns could have a meaning, the earlier name has it."""
_NAMES = {meaning: names.split(", ") for meaning, names in _HEADINGS.items()}
_LISTS = "keywords", "exclude", "examples"
"""These may take several columns, with numbers or remarks after their names or with no name."""
_ENDING = re.compile(r"[\s#.]*\d+$|\s*[(（].*[)）]$|\s*[:：]$")
_UNNAMED = re.compile(r"column \d+")
_COLUMN_LIKENESS = 0.75
"""A name this like a known one is a slip. Lower catches more slips, and refuses more new names."""


class Entry(NamedTuple):
    place: str
    label: str
    id: str
    parent: str
    definition: str
    notation: str
    name_is_keyword: str
    replaced_by: str
    keywords: list[str]
    exclude: list[str]
    examples: list[str]
    """Those three by cell."""


def entries(path: Path, language: str, account: Account) -> Iterator[Entry]:
    unused: dict[str, None] = {}
    meanings: dict[tuple[str, ...], dict[str, list[str]]] = {}
    for line, row in _rows(path, language, account):
        place = f"{path}, line {line}"
        cells = {name: cell_text(cell).strip() for name, cell in row.items()}
        if (names := tuple(cells)) not in meanings:
            meanings[names] = _meanings(list(names), str(path))
        columns = meanings[names]
        unused |= dict.fromkeys(name for name in columns[""] if cells[name])
        values = {meaning: [cells[name] for name in columns.get(meaning, ())] for meaning in _NAMES}
        own = {meaning: "".join(values[meaning]) for meaning in _NAMES if meaning not in _LISTS}
        if child := own.pop("child"):  # A column for each level.
            own["label"], own["parent"] = child, own["label"] or own["parent"]
        own["label"] = " ".join((own["label"] or own["id"]).split())
        if not own["label"]:
            raise TextmineError(f"{place}: the label is empty. Fill it in, or remove the row.")
        keywords, exclude, examples = (values[meaning] for meaning in _LISTS)
        yield Entry(place, keywords=keywords, exclude=exclude, examples=examples, **own)
    for name in unused:
        account.leave_out(Omission.COLUMN, name)


def _rows(path: Path, language: str, account: Account) -> Iterator[tuple[int, Row]]:
    names = [*_NAMES["label"], *_NAMES["keywords"]]
    return read_rows(path, Layout(names, None, language, ragged=True, keyword_sheet=True), account)


def _meanings(names: list[str], place: str) -> dict[str, list[str]]:
    """The columns with each meaning, and under "" those with none."""
    plain = {name: " ".join(re.sub("[_-]", " ", name).casefold().split()) for name in names}
    single: dict[str, str] = {}
    for meaning in _NAMES.keys() - _LISTS:
        found = [n for known in _NAMES[meaning] for n in names if plain[n].rstrip(":：") == known]
        single |= dict.fromkeys(found[:1], meaning)
    columns: dict[str, list[str]] = defaultdict(list)
    meaning = ""
    for name in names:
        if not (_UNNAMED.fullmatch(name) and meaning in _LISTS):
            stem = _ENDING.sub("", plain[name])
            meaning = single.get(name) or next((m for m in _LISTS if stem in _NAMES[m]), "")
        columns[meaning].append(name)
    others = [plain[name] for name in columns[""]]
    for meaning in ("label", "keywords", "parent", "exclude"):
        is_slip = not columns[meaning] and get_close_matches(
            meaning, others, cutoff=_COLUMN_LIKENESS
        )
        if is_slip or not columns["label"]:
            raise TextmineError(
                f"{place}: no column is named {meaning!r}. The columns: "
                f"{', '.join(plain.values())}. Rename the right one."
            )
    return columns
