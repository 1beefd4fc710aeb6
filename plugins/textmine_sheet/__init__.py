"""Keyword sheets: an ontology as a table with a row for each concept."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

from textmine import Concept, OntologyLoader, Taxonomy, TextmineError, hookimpl, read_lines
from textmine.toolkit import Layout, parse_keyword, read_rows, write_rows

_COLUMNS = {
    "label": ["label", "name", "concept", "labels"],
    "keywords": ["keywords", "keyword"],
    "id": ["id", "uri"],
    "parent": ["parent", "parents"],
    "exclude": ["exclude", "excludes", "exclusions"],
    "definition": ["definition"],
    "notation": ["notation"],
}
_ANNIF = re.compile(r"<\S+>\t")
_QUOTED = r'"[^"]*"|“[^”]*”'
_FORMULA_GUARD = re.compile(r"^'(?=\s*[=+@-])")
_PARENT_LIKENESS, _COLUMN_LIKENESS = 0.8, 0.75
"""A name this like a known one is a slip. Lower catches more slips, and refuses more new names."""


class _ParentCell(NamedTuple):
    child: Concept
    text: str
    place: str


class Sheet(OntologyLoader):
    """A table with the columns label and keywords, and optionally id, parent and exclude."""

    name = "sheet"
    suffixes = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods")

    def load(self, path: Path, language: str) -> list[Concept]:
        concepts: dict[str, Concept] = {}
        parents = []
        for line, cells in _rows(path, language):
            place = f"{path}, line {line}"
            row = _by_role(cells, place)
            if not (name := " ".join((row["label"] or row["id"]).split())):
                raise TextmineError(f"{place}: the label is empty. Fill it in, or remove the row.")
            # Rows with the same label are one concept, so a sheet may have a keyword on each.
            new = Concept(
                id=row["id"] or name,
                notation=row["notation"],
                names={"": name},
                keywords={"": []},
                excludes={"": []},
                definitions={"": row["definition"]},
            )
            concept = concepts.setdefault(row["id"] or name.casefold(), new)
            if concept.names[""].casefold() != name.casefold():
                raise TextmineError(
                    f"{place}: the id {concept.id!r} is also that of {concept.names['']!r}. Change "
                    "one."
                )
            concept.keywords[""] += _keywords(row["keywords"], place)
            concept.excludes[""] += _keywords(row["exclude"], place)
            parents.append(_ParentCell(concept, row["parent"], place))
        _link_parents(concepts, parents)
        return list(concepts.values())

    def save(self, taxonomy: Taxonomy, path: Path) -> None:
        # In lower case, a thesaurus's other label is neither a name nor a query.
        others = [
            k if k.syntax == "keyword" else k._replace(text=k.text.lower())
            for k in taxonomy.keywords
            if k.text != taxonomy.names[k.concept]
        ]
        keywords, excludes = taxonomy.texts(others), taxonomy.texts(taxonomy.excludes)
        rows = [
            {
                "id": taxonomy.ids[k],
                "label": name,
                "parent": "; ".join(taxonomy.ids[parent] for parent in taxonomy.parents[k]),
                "keywords": _cell(keywords[k]),
                "exclude": _cell(excludes[k]),
                "notation": taxonomy.notations[k],
                "definition": taxonomy.definitions[k],
            }
            for k, name in enumerate(taxonomy.names)
        ]
        write_rows([rows], path)


def _link_parents(concepts: dict[str, Concept], cells: list[_ParentCell]) -> None:
    """A parent is given by id or name. A new name becomes a heading, unless it is a slip."""
    ids = {concept.names[""].casefold(): concept.id for concept in concepts.values()}
    ids |= {concept.id.casefold(): concept.id for concept in concepts.values()}
    ids |= {concept.id: concept.id for concept in concepts.values()}
    for cell in cells:
        names = [cell.text] if cell.text.casefold() in ids else _items(cell.text + ";")
        for name in names:
            if name not in ids and name.casefold() not in ids:
                _refuse_slip(name, cell, ids)
                ids[name.casefold()] = name
                concepts[name] = Concept(name, names={"": name})
            cell.child.parents.append(ids.get(name) or ids[name.casefold()])


def _refuse_slip(name: str, cell: _ParentCell, ids: dict[str, str]) -> None:
    child = cell.child
    others = ids.keys() - {child.names[""].casefold(), child.id.casefold(), child.id}
    if near := get_close_matches(name.casefold(), others, n=1, cutoff=_PARENT_LIKENESS):
        raise TextmineError(
            f"{cell.place}: no row is the parent {name!r}. Did you mean {ids[near[0]]!r}? "
            "If not, give it a row."
        )


def _rows(path: Path, language: str) -> Iterable[tuple[int, dict[str, str]]]:
    if ".tsv" in path.name.lower() and _ANNIF.match(next(read_lines(path, language=language), "")):
        return _annif_rows(path, language)
    layout = Layout([*_COLUMNS["label"], "keywords"], None, language, whole_files=False)
    return read_rows(path, layout)


def _annif_rows(path: Path, language: str) -> Iterable[tuple[int, dict[str, str]]]:
    """Annif's vocabularies have no header: <URI>, label and perhaps a notation."""
    for number, line in enumerate(read_lines(path, language=language), 1):
        cells = line.strip().removeprefix("<").replace(">\t", "\t", 1).split("\t")
        if cells[0]:
            yield number, dict(zip(("id", "label", "notation"), cells, strict=False))


def _by_role(cells: dict[str, str], place: str) -> dict[str, str]:
    cells = {
        name.casefold(): _FORMULA_GUARD.sub("", value).strip() for name, value in cells.items()
    }
    columns = {role: next((n for n in names if n in cells), "") for role, names in _COLUMNS.items()}
    others = cells.keys() - columns.values()
    for role in ("label", "keywords", "parent", "exclude"):
        if columns[role]:
            continue
        if role == "label" or get_close_matches(role, others, cutoff=_COLUMN_LIKENESS):
            raise TextmineError(
                f"{place}: no column is named {role!r}. The columns: {', '.join(cells)}. Rename "
                "the right one."
            )
    return {role: cells.get(column, "") for role, column in columns.items()}


def _keywords(cell: str, place: str) -> list[str]:
    keywords = _items(cell)
    try:
        for keyword in keywords:
            parse_keyword(keyword)
    except ValueError as error:
        raise TextmineError(f"{place}: {error}") from None
    return keywords


def _items(cell: str) -> list[str]:
    """Separated by semicolons or line breaks; in a cell that has none, by commas."""
    separators = ";；|\n" if re.search("[;；|\n]", cell) else ",，、"
    parts = re.findall(f"(?:{_QUOTED}|[^{separators}])+", cell)
    return list(filter(None, map(str.strip, parts)))


def _cell(items: list[str]) -> str:
    text = "; ".join(items)
    return text if _items(text) == items else f"{text};"


@hookimpl
def textmine_ontology_loaders() -> list[type[OntologyLoader]]:
    return [Sheet]
